"""`python -m texwarp.zarr IN OUT` resamples a Zarr or OME-Zarr store. It needs `texwarp[zarr]`."""

import contextlib
import itertools
import math
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

try:
    import zarr
    from tqdm import tqdm
except ImportError as error:
    _advice = "texwarp.zarr needs Zarr and tqdm: pip install 'texwarp[zarr]'"
    raise (SystemExit if __name__ == "__main__" else ImportError)(_advice) from error

from . import _core, _zarr_flags, _zarr_paths
from . import _zarr_grids as grids
from . import _zarr_output as stores
from ._errors import ArgumentError, Error
from ._one_call import resample
from ._options import Options
from ._view import Floats
from ._zarr_draft import Draft
from ._zarr_input import Grid, Image, open_image
from ._zarr_run import check_chunk, local_blocks, workers_at
from ._zarr_stage import Stage

__all__ = ["main"]
__dir__ = __all__.copy

# These may change when a job is resumed.
_FLAGS_OF_A_RUN = {"input", "output", "overwrite", "scheduler", "threads", "device", "quiet"}


def _per_axis(values: list[Any], rank: int, flag: str) -> list[Any]:
    if len(values) not in (1, rank):
        raise ArgumentError(f"{flag} has {len(values)} numbers, but IN has {rank} axes in space")
    return values * (rank // len(values))


def _output_grid(image: Image, flags: Namespace) -> tuple[Grid, Floats]:
    """Also the matrix from its points to the source's."""
    source, rank = image.grid, image.rank
    if not (source.spacing > 0).all() or not np.isfinite([image.scale, image.translation]).all():
        raise ArgumentError(
            f"IN has the spacing {image.scale.tolist()} and the origin "
            f"{image.translation.tolist()}; both must be finite, and the spacing positive"
        )
    grid, to_source = source, np.eye(rank + 1)
    if flags.deskew:
        if rank != 3:
            raise ArgumentError(f"--deskew needs 3 axes in space, but IN has {rank}")
        if any(
            name in ("x", "y", "z") and name != due
            for name, due in zip(image.names, "zyx", strict=True)
        ):
            raise ArgumentError(f"--deskew needs the axes z, y, x, but IN has {image.names}")
        grid, to_source = grids.deskewed(source, flags.deskew, 2 if flags.deskew_axis == "x" else 1)
    if flags.affine:
        last_row, count = [0] * rank + [1], rank * (rank + 1)
        if len(flags.affine) < count or flags.affine[count:] not in ([], last_row):
            raise ArgumentError(
                f"--affine has {len(flags.affine)} numbers, but {rank} axes need {count}, "
                f"which only the row {last_row} may follow"
            )
        to_source = to_source @ np.reshape(flags.affine[:count] + last_row, (rank + 1, rank + 1))
    if flags.deskew or flags.fit:
        grid = grids.fitted(source, to_source, grid.spacing)
    if flags.spacing:
        grid = grids.respaced(grid, np.array(_per_axis(flags.spacing, rank, "--spacing")))
    return grid, to_source


def _options(image: Image, flags: Namespace) -> tuple[Options, Options]:
    """For the first level, as `texwarp resample` has them, and for the others."""
    kernel = _core.kernel_name(flags.kernel or ("label" if image.holds_labels else "bspline3"))
    shared: Options = {"device": flags.device}
    if flags.threads and not flags.scheduler:
        shared["threads"] = max(flags.threads // local_blocks(flags.threads), 1)
    first: Options = {
        "kernel": kernel,
        "boundary": "mirror" if kernel.startswith("bspline") else "clamp",
        "outside": "fill",
        "fill": flags.fill,
        "antialias": flags.antialias,
    }
    coarser: Options = {"kernel": "linear", "boundary": "reflect", "antialias": True}
    if kernel == "nearest" or "label" in kernel:
        coarser = {"kernel": "nearest" if kernel == "nearest" else "label", "boundary": "clamp"}
    return first | shared, coarser | shared


def _open(flags: Namespace, output: Path) -> tuple[str, Image, list[int]]:
    """The input's location, the input, and when it last changed."""
    source = _zarr_paths.local_path(flags.input)
    location = flags.input if source is None or "::" in flags.input else str(source.resolve())
    image = open_image(location)
    if source is None:
        return location, image, []
    _zarr_paths.check_apart(source, image.array_paths, output, flags.overwrite)
    return location, image, _zarr_paths.last_changes(source, image.array_paths[0])


def _run(flags: Namespace) -> None:
    output = _zarr_paths.output_path(flags.output)
    location, image, changed = _open(flags, output)
    rank = image.rank
    if flags.input_spacing:
        image = image.with_spacing(
            np.array(_per_axis(flags.input_spacing, rank, "--input-spacing"))
        )
    grid, to_source = _output_grid(image, flags)
    chunks = flags.chunks and tuple(_per_axis(flags.chunks, rank, "--chunks"))
    levels = [grid]
    if flags.pyramid is not None:
        levels = grids.pyramid(grid, flags.pyramid or None, chunks or image.array.chunks[-rank:])
    matrices = [grids.index_matrix(image.grid, to_source, grid)]
    matrices += [grids.index_matrix(a, np.eye(rank + 1), b) for a, b in itertools.pairwise(levels)]
    is_ome = bool(image.ome) or flags.pyramid is not None
    names = [axis["name"] for axis in stores.output_axes(image)] if is_ome else None
    dtype = np.dtype(flags.type or image.array.dtype).newbyteorder("=")
    if not stores.can_hold(dtype, flags.fill):
        raise ArgumentError(f"--fill: {dtype} cannot hold {flags.fill}; choose a type with -u")
    first, coarser = _options(image, flags)
    shape = (*image.array.shape[:-rank], *grid.shape)
    _zarr_paths.check_room(output, shape, dtype)
    if not flags.scheduler:
        layout = stores.chunk_layout(image, grid, chunks)
        check_chunk("IN", image.array.chunks, image.array.dtype)
        check_chunk("OUT", layout.get("shards") or layout["chunks"], dtype)
    # Whatever the library would refuse, it refuses before anything is written.
    device = "cpu" if flags.scheduler else flags.device
    resample(
        np.zeros((1,) * rank, image.array.dtype), None, dtype=dtype, **(first | {"device": device})
    )
    if image.ome and (Path(location) / "labels").exists():
        print(
            f"note: {location}/labels is left out; give each of its images as IN", file=sys.stderr
        )
    fill_value = image.array.fill_value
    if not stores.can_hold(dtype, fill_value):
        print(
            f"note: {dtype} cannot hold IN's fill_value {fill_value}; OUT's is 0", file=sys.stderr
        )
        fill_value = 0

    job = {key: value for key, value in vars(flags).items() if key not in _FLAGS_OF_A_RUN}
    job |= {"input": location, "changed": changed, "array": repr(image.array)}
    with (
        workers_at(flags.scheduler, flags.threads) as workers,
        Draft(output, job, flags.overwrite) as draft,
    ):
        paths = [str(draft.store / str(n) if is_ome else draft.store) for n in range(len(levels))]
        if not draft.resumes:
            for path, level in zip(paths, levels, strict=True):
                stores.create_like(image, path, level, dtype, fill_value, chunks, names)
            draft.begin(flags.task_memory * 1e6 if flags.task_memory else workers.task_bytes)
        source = image.array
        for number, (path, matrix) in enumerate(zip(paths, matrices, strict=True)):
            target = zarr.open_array(path, mode="r+")
            options = coarser if number else first
            stage = Stage(source, target, matrix, options, draft.task_bytes).in_blocks()
            total = math.prod(stage.counts)
            with (
                contextlib.closing(draft.record(number, total)) as record,
                tqdm(
                    desc=f"level {number}",
                    total=total,
                    initial=record.done,
                    unit="block",
                    disable=flags.quiet,
                ) as progress,
            ):
                workers.run(stage, record, progress.update)
            source = target
        if is_ome:
            group = zarr.open_group(
                str(draft.store), mode="a", zarr_format=image.array.metadata.zarr_format
            )
            group.attrs.update(stores.ome_attributes(image, levels, str(coarser["kernel"])))
        else:
            source.attrs.update(stores.plain_attributes(grid))
        draft.finish()


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status is 0, 1 for a failed job, 2 for bad usage, or 130 if it was interrupted."""
    flags = _zarr_flags.parse(sys.argv[1:] if arguments is None else arguments)
    try:
        # Grids that overflow are refused once they are known.
        with np.errstate(all="ignore"):
            _run(flags)
    except KeyboardInterrupt:
        print("interrupted; the same command will resume", file=sys.stderr)
        return 130
    except Exception as error:
        # Codecs, file systems and clusters each have errors of their own.
        kind = "" if isinstance(error, Error) else f"{type(error).__name__}: "
        print(f"error: {kind}{error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
