"""Small stores in the working folder, and the command on them."""

import numpy as np
import zarr

from texwarp.zarr import main

AXES = [{"name": "c", "type": "channel"}] + [
    {"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"
]


def run(*flags, source="in.zarr"):
    return main([source, "out.zarr", "-q", *map(str, flags)])


def write_plain(data, chunks=20, **options):
    return zarr.create_array("in.zarr", data=data, chunks=(chunks,) * data.ndim, **options)


def write_ome(data, scale, zarr_format=3, **more):
    group = zarr.open_group("in.zarr", mode="w", zarr_format=zarr_format)
    group.create_array("s0", data=data, chunks=(1, 12, 24, 24))
    steps = [
        {"type": "scale", "scale": [1, *np.divide(scale, 2)]},
        {"type": "translation", "translation": [0, 5, 10, 15]},
    ]
    multiscale = {
        "axes": AXES,
        "datasets": [{"path": "s0", "coordinateTransformations": steps}],
        "coordinateTransformations": [{"type": "scale", "scale": [1, 2, 2, 2]}],
    }
    ome = {"multiscales": [multiscale], **more}
    group.attrs.update({"ome": ome | {"version": "0.5"}} if zarr_format == 3 else ome)
