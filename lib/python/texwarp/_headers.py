"""The C++ headers that come with the package, for users' own CUDA kernels."""

import re
from pathlib import Path

from . import _core

_INCLUDE = re.compile(r"^#include <(texwarp/.+)>$", re.MULTILINE)


def get_include() -> str:
    """The folder to compile a kernel with, so that `#include <texwarp/device.cuh>` is found.

    >>> (Path(get_include()) / "texwarp/device.cuh").is_file()
    True
    """
    # Beside the compiled module, which in an editable install is apart from the sources.
    return str(Path(_core.__file__).parent / "include")


def device_source() -> str:
    """`texwarp/device.cuh` with all that it includes, for a compiler that takes no folders."""
    seen: set[str] = set()

    def text_of(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        text = Path(get_include(), name).read_text(encoding="utf-8").replace("#pragma once", "")
        return _INCLUDE.sub(lambda line: text_of(line[1]), text)

    return text_of("texwarp/device.cuh")
