"""The job of resampling one image, the main one or a label image, with its pyramid."""

import itertools
import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import zarr

from .._arrays.view import DType, Floats
from .._errors import ArgumentError
from .._options import Settings
from . import _grids as grids
from . import _kernels as kernels
from . import _output as stores
from ._blocks import low_passes, resample_block, without_low_pass
from ._messages import say
from ._paths import check_room
from ._placing import Placement
from ._run import check_chunk
from ._sources import Checked, Deskewed, range_of
from ._stage import Stage


@dataclass(frozen=True)
class Job:
    placement: Placement
    # The path of its group in the output, or None for a plain array.
    path: str | None
    source: Checked
    settings: Settings
    dtype: DType

    @classmethod
    def for_image(cls, placement: Placement, flags: Namespace) -> "Job":
        array = placement.image.array
        if not flags.scheduler:
            check_chunk("IN", array.chunks, array.dtype)
        settings = kernels.for_image(placement.image, flags)
        dtype = np.dtype(flags.type or array.dtype).newbyteorder("=")
        if not stores.can_hold(dtype, flags.fill):
            raise ArgumentError(f"--fill: {dtype} cannot hold {flags.fill}; choose a type with -u")
        source = Checked(array, "IN")
        if flags.type and not flags.saturate and dtype != array.dtype:
            source.narrow = dtype, *range_of(dtype, settings, array.dtype)
        is_ome = bool(placement.image.ome) or flags.pyramid is not None
        return cls(placement, "" if is_ome else None, source, settings, dtype)

    @classmethod
    def for_label(cls, placement: Placement, path: str, flags: Namespace) -> "Job":
        source, settings = Checked(placement.image.array, path), kernels.for_labels(flags)
        return cls(placement, path, source, settings, source.dtype.newbyteorder("="))

    def _first_pass(self) -> tuple[Checked | Deskewed, Floats, Settings]:
        """Returns the source of the finest level, the matrix to its indices, and the settings."""
        placement = self.placement
        stored, grid = placement.image.grid, placement.levels[0]
        upright = grids.upright(stored, placement.skew, grid)
        slide = grids.index_matrix(stored, placement.skew, upright)
        direct, same = self._direct_matrix(), np.eye(len(slide))
        if (slide[:, :-1] == same).all():
            return self.source, direct, self.settings
        rest = grids.index_matrix(upright, placement.affine, grid)
        if (rest[:, :-1] == same).all() and (rest == rest.round()).all():
            # The outputs lie in the scan's planes, so one pass is enough. A shear shrinks nothing,
            # so it needs no low-pass.
            return self.source, direct, without_low_pass(self.settings)
        return Deskewed(self.source, slide, upright.shape, self.settings), rest, self.settings

    def _direct_matrix(self) -> Floats:
        placement = self.placement
        return grids.index_matrix(
            placement.image.grid, placement.skew @ placement.affine, placement.levels[0]
        )

    def check(self, output: Path, flags: Namespace) -> None:
        """Raises the errors that can be found before anything is written, and prints notes on what
        may surprise the user."""
        image, grid, name = self.placement.image, self.placement.levels[0], self.source.name
        _, matrix, settings = self._first_pass()
        self._axis_names()
        layout = stores.layout_of(image, grid, self.placement.chunks)
        check_room(output, layout["shape"], self.dtype)
        if not flags.scheduler:
            check_chunk(name, image.array.chunks, image.array.dtype)
            check_chunk("OUT", layout.get("shards") or layout["chunks"], self.dtype)
        sample, value = (np.zeros((1,) * image.rank, t) for t in (image.array.dtype, self.dtype))
        trial = self.settings | {"device": "cpu"} if flags.scheduler else self.settings
        resample_block(sample, np.eye(image.rank, image.rank + 1), value, trial)

        if not stores.can_hold(self.dtype, fill_value := image.array.fill_value):
            say("note", f"{self.dtype} cannot hold IN's fill_value {fill_value}; OUT's is 0")
        steps = np.linalg.norm(matrix[:, :-1], axis=1)
        if low_passes(settings, steps.max()) and not settings.get("antialias"):
            shrinks = ", ".join(f"{step:.3g}" for step in steps)
            say("note", f"the axes shrink by {shrinks}; those past 1.5 are low-passed")
        if grids.misses(image.grid.shape, self._direct_matrix(), grid.shape):
            say("warning", f"OUT does not overlap {name}, so it holds only the fill value")

    def form(self) -> str:
        """A fingerprint of all that the output depends on, besides the flags and the input's
        samples. A draft is resumed only if it is unchanged."""
        placement = self.placement
        placing = [each.to_point() for each in (placement.image.grid, *placement.levels)]
        numbers = np.array([*placing, placement.skew, placement.affine]).tolist()
        metadata = placement.image.array.metadata.to_dict()
        facts = self.path, self.settings["kernel"], self._axis_names(), numbers, metadata
        return json.dumps(facts, default=str)

    def _axis_names(self) -> list[str] | None:
        if self.path is None:
            return None
        return [axis["name"] for axis in stores.output_axes(self.placement.image)]

    def _folder(self, store: Path, level: int) -> Path:
        return store if self.path is None else store / self.path / str(level)

    def create_arrays(self, store: Path) -> None:
        image, chunks, names = self.placement.image, self.placement.chunks, self._axis_names()
        for level, grid in enumerate(self.placement.levels):
            stores.create_like(image, self._folder(store, level), grid, self.dtype, chunks, names)

    def stages(self, store: Path, task_bytes: float) -> Iterator[tuple[str, Stage]]:
        """Yields the name and the stage of each level. A level is computed from the one before."""
        (source, first, settings), same = self._first_pass(), np.eye(self.placement.image.rank + 1)
        others = [
            grids.index_matrix(a, same, b) for a, b in itertools.pairwise(self.placement.levels)
        ]
        for level, matrix in enumerate([first, *others]):
            target = zarr.open_array(self._folder(store, level), mode="r+")
            name = f"{self.path or ''} level {level}".lstrip()
            yield name, Stage(source, target, matrix, settings, task_bytes).in_blocks()
            source, settings = Checked(target, "OUT"), kernels.for_coarser_levels(self.settings)

    def describe(self, store: Path) -> None:
        image, levels = self.placement.image, self.placement.levels
        if self.path is None:
            array = zarr.open_array(store, mode="r+")
            array.attrs.update(stores.plain_attributes(image, levels[0]))
            return
        method = str(kernels.for_coarser_levels(self.settings)["kernel"])
        ome = stores.image_metadata(image, levels, method)
        zarr_format = image.array.metadata.zarr_format
        stores.write_group(store, self.path, zarr_format, ome, image.others)
