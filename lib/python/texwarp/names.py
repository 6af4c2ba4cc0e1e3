"""The names that options take, as types. A type checker then finds a misspelt one."""

from typing import Literal, NewType, TypeAlias

__all__ = ["Boundary", "Kernel", "KernelText", "Outside", "Precision", "Rounding"]

# Wrap a kernel name in this if it has a suffix, as "keys(-0.6)" does, or is known only at run time.
KernelText = NewType("KernelText", str)

Kernel: TypeAlias = KernelText | Literal[
    "nearest", "linear", "cubic", "bspline0", "bspline1", "bspline2", "bspline3", "bspline4",
    "bspline5", "keys", "bicubic", "catmull-rom", "mitchell", "gaussian", "label",
    "label-smallest", "multi-label", "multi-label-smallest", "lanczos", "lanczos2", "lanczos3",
    "lanczos4", "lanczos5", "hamming", "hamming2", "hamming3", "hamming4", "hamming5", "cosine",
    "cosine2", "cosine3", "cosine4", "cosine5", "welch", "welch2", "welch3", "welch4", "welch5",
    "blackman", "blackman2", "blackman3", "blackman4", "blackman5",
]  # fmt: skip
Boundary: TypeAlias = Literal["mirror", "reflect", "clamp", "wrap", "constant"]
Outside: TypeAlias = Literal["extend", "fill", "fill-centres", "nearest", "keep"]
Precision: TypeAlias = Literal["exact", "hardware", "fast"]
Rounding: TypeAlias = Literal["nearest", "half-away", "truncate"]
