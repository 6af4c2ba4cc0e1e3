#!/usr/bin/env python3
"""The resampling around a segmentation network: a CT and its label map go to isotropic voxels, and
the class scores come back as labels on the CT's own grid."""

import argparse
from typing import Any

import nibabel
import numpy as np

import texwarp


def stand_in_for_a_network(ct: Any, labels: Any, classes: Any) -> Any:
    """Scores of the shape (classes, ...). A real network would need only the CT."""
    print(f"the network sees {ct.shape} voxels, from {ct.min():.0f} to {ct.max():.0f}")
    return np.stack([labels == each for each in classes]).astype(np.float16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ct", help="a NIfTI volume")
    parser.add_argument("labels", help="a NIfTI label map, on any grid")
    parser.add_argument("output", help="where to write the labels that come back")
    parser.add_argument("--spacing", type=float, default=1.5, help="in millimetres")
    arguments = parser.parse_args()

    ct, atlas = nibabel.load(arguments.ct), nibabel.load(arguments.labels)
    ct_grid = texwarp.Geometry.from_affine(ct.shape, ct.affine)
    atlas_grid = texwarp.Geometry.from_affine(atlas.shape, atlas.affine)

    # The same field of view, in voxels as near to the spacing as whole numbers of them allow.
    shape = np.maximum(np.round(ct_grid.spacing * ct.shape / arguments.spacing), 1).astype(int)
    step = np.divide(ct.shape, shape)
    grid = texwarp.Geometry(
        shape, ct_grid.spacing * step, ct_grid.point_at((step - 1) / 2), ct_grid.direction
    )

    voxels = texwarp.resize(ct.get_fdata(dtype=np.float32), shape, antialias=True, clip=True)
    labels = texwarp.resample(
        np.asarray(atlas.dataobj), None, grid, geometry=atlas_grid, kernel="label", outside="fill"
    )

    classes = np.unique(labels)
    scores = stand_in_for_a_network(voxels, labels, classes)
    best = texwarp.resize(scores, ct.shape, kernel="linear", channel_axis=0, argmax=True)
    nibabel.save(
        nibabel.Nifti1Image(classes[best], ct.affine, dtype=classes.dtype), arguments.output
    )
    print(f"{len(classes)} classes came back to {best.shape} by {texwarp.path()}")


if __name__ == "__main__":
    main()
