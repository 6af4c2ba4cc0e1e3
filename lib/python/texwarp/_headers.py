"""The C++ headers that come with the package, for users' own CUDA kernels."""

import re
from pathlib import Path

from . import _core

_INCLUDE = re.compile(r"^#include <(texwarp/.+)>$", re.MULTILINE)


def get_include() -> str:
    """The include folder for compiling your own kernels with `#include <texwarp/device.cuh>`.

    >>> (Path(get_include()) / "texwarp/device.cuh").is_file()
    True
    """
    # The headers are beside the compiled module, which an editable install keeps apart from the
    # Python sources.
    # CuPy's kernel cache notices a new path but not new headers, so the path names the version.
    return str(Path(_core.__file__).parent / f"include-{_core.version}")


def device_source() -> str:
    """The text of `texwarp/device.cuh` with texwarp's other headers pasted in, for a compiler that
    takes no include path."""
    seen: set[str] = set()

    def text_of(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        text = Path(get_include(), name).read_text(encoding="utf-8").replace("#pragma once", "")
        return _INCLUDE.sub(lambda line: text_of(line[1]), text)

    return text_of("texwarp/device.cuh")
