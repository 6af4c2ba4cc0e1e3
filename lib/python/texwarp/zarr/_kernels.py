"""Chooses how the values of an image are interpolated."""

import contextlib
import math
from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from .. import _core
from .._arrays.view import Samples
from .._errors import ArgumentError
from .._one_call import LARGEST_UNFILTERED_SHRINK
from .._options import Settings
from ..names import Boundary, Kernel, KernelText
from ._blocks import carries_values
from ._grids import FLOAT32_ROUNDING
from ._image import StoredImage
from ._messages import say
from ._run import local_blocks
from ._sources import Checked

MOST_BOXES = 64
SAMPLES_IN_A_BOX = 1 << 18


def _boxes(image: StoredImage) -> Iterator[Samples]:
    """Yields boxes of samples from all over the array. A box that cannot be read is skipped, since
    the job itself will report it."""
    array, rank = Checked(image.array, "IN"), image.rank
    side = round(SAMPLES_IN_A_BOX ** (1 / rank))
    size = [1] * (len(array.shape) - rank) + [min(side, 4 * n) for n in array.chunks[-rank:]]
    counts = [-(-n // step) for n, step in zip(array.shape, size, strict=True)]
    total = math.prod(counts)
    stride = int(0.618 * total) + 1
    while math.gcd(stride, total) != 1:
        stride += 1
    for visit in range(min(total, MOST_BOXES)):
        start = np.multiply(np.unravel_index((total // 2 + visit * stride) % total, counts), size)
        with contextlib.suppress(ArgumentError):
            box = array[tuple(map(slice, start.tolist(), (start + size).tolist()))]
            yield np.nan_to_num(box.reshape(box.shape[-rank:]))


def _looks_like_labels(image: StoredImage) -> bool:
    """Guesses from its values whether the image is a label map, as `texwarp resample` does."""
    if image.array.dtype.kind in "bc":
        return bool(image.array.dtype.kind == "b")
    seen = _core.LabelCensus()
    for box in _boxes(image):
        # Label ids are integers and may be negative, but -1024 to -1000 is air in a CT.
        if (box != box.round()).any() or (np.abs(box + 1012.0) <= 12).any():
            return False
        seen.add(np.ascontiguousarray(box, float))
        if seen.is_settled():
            break
    spacing = image.grid.spacing[::-1].tolist()
    return seen.are_regions((spacing + spacing[-1:] * 2)[:3])


def _settings(kernel: Kernel, flags: Namespace) -> Settings:
    threads = 0
    if flags.threads and not flags.scheduler:
        threads = max(flags.threads // local_blocks(flags.threads), 1)
    boundary: Boundary = "mirror" if kernel.startswith("bspline") else "clamp"
    where = Settings(device=flags.device, threads=threads)
    return where | {"kernel": kernel, "boundary": boundary, "outside": "fill", "fill": 0.0}


def for_labels(flags: Namespace) -> Settings:
    return _settings("label", flags)


def _why_labels(image: StoredImage, flags: Namespace) -> str:
    if "image-label" in image.ome:
        return "is marked as labels"
    if not flags.antialias and _looks_like_labels(image):
        return "looks like a label map"
    return ""


def for_image(image: StoredImage, flags: Namespace) -> Settings:
    """Chooses the kernel and the low-pass by the same rules as `texwarp resample`."""
    if flags.kernel:
        settings = _settings(KernelText(_core.kernel_name(flags.kernel)), flags)
    elif reason := _why_labels(image, flags):
        say("note", f"IN {reason}, so the kernel is label; -n names another")
        settings = for_labels(flags)
    else:
        settings = _settings("bspline3", flags)
        if not flags.no_antialias:
            settings["antialias_above"] = LARGEST_UNFILTERED_SHRINK * (1 + FLOAT32_ROUNDING)
    return settings | Settings(fill=flags.fill, antialias=flags.antialias)


def for_coarser_levels(first: Settings) -> Settings:
    shared = Settings(outside="extend", device=first["device"], threads=first["threads"])
    if not carries_values(first):
        return shared | {"kernel": "linear", "boundary": "reflect", "antialias": True}
    kernel: Kernel = "nearest" if first["kernel"] == "nearest" else "label"
    return shared | {"kernel": kernel, "boundary": "clamp"}
