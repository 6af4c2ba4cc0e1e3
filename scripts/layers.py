"""Checks what the headers and sources of lib include. A folder or header that is missing fails."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIB = Path(__file__).resolve().parent.parent / "lib"

ENGINE = ["platform", "core", "plan", "cpu", "cuda", "api"]
# Each folder may include the public headers, itself, and these.
MAY_INCLUDE = {
    "include": [],
    "platform": [],
    "core": ENGINE[:1],
    "plan": ENGINE[:2],
    "cpu": ENGINE[:3],
    "cuda": ENGINE[:3],
    "api": ENGINE,
    "compat": ENGINE,
    "splines": ENGINE,
    "python": [*ENGINE, "io"],
    "io": ENGINE,
    "io/base": ENGINE,
    "io/files": [*ENGINE, "io/base"],
}

# Those that the manual tells users to include.
DOCUMENTED = ["texwarp.hpp", "texwarp.h", "io.hpp", "itk.hpp", "opencv.hpp", "device.cuh"]

MAY_USE_THE_SYSTEM = ["platform", "io"]
# Outside them, a header whose name ends in .h must be of one of these libraries.
PORTABLE = re.compile(r"(hwy|nanobind|texwarp)/|(cuda\w*|driver_types|itk\w+|stddef|stdint)\.h")


def sources(folder: str) -> list[Path]:
    suffixes = {".cpp", ".hpp", ".cu", ".cuh", ".h"}
    found = sorted(path for path in (LIB / folder).rglob("*") if path.suffix in suffixes)
    if not found:
        sys.exit(f"lib/{folder} has no sources to check")
    return found


def includes(path: Path, opener: str) -> list[str]:
    return re.findall(rf"^\s*#\s*include\s*{opener}([^\">]+)", path.read_text(), re.MULTILINE)


def wrong_way() -> Iterator[str]:
    for folder in LIB.iterdir():
        if folder.is_dir() and folder.name not in MAY_INCLUDE:
            yield f"lib/{folder.name} has no place among the layers"
    for layer, lower in MAY_INCLUDE.items():
        allowed = tuple(f"{name}/" for name in [layer, *lower])
        for path in sources(layer):
            for header in includes(path, '"'):
                if "/" in header and not header.startswith(allowed):
                    yield f"{path} includes {header}, which is not in or below {layer}"
    # NVRTC compiles these, and has no standard library.
    for path in sources("include/texwarp/math"):
        for header in includes(path, '[<"]'):
            if not header.startswith("texwarp/math/"):
                yield f"{path} includes {header}, which is not in math"


def system_headers() -> Iterator[str]:
    for path in sources("."):
        if path.relative_to(LIB).parts[0] not in MAY_USE_THE_SYSTEM:
            for header in includes(path, "<"):
                if header.endswith(".h") and not PORTABLE.match(header):
                    yield f"{path} includes {header}, which belongs in lib/platform"


def out_of_reach() -> Iterator[str]:
    reached: set[Path] = set()
    pending = [f"texwarp/{name}" for name in DOCUMENTED]
    while pending:
        path = LIB / "include" / pending.pop()
        if path not in reached:
            reached.add(path)
            pending += [name for name in includes(path, "<") if name.startswith("texwarp/")]
    for path in sources("include"):
        if path not in reached:
            yield f"{path} is installed, but no documented header includes it"


if __name__ == "__main__":
    sys.exit("\n".join([*wrong_way(), *system_headers(), *out_of_reach()]) or 0)
