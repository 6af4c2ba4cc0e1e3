"""Runs clang-tidy on every C++ and CUDA source file of the repository, on all cores."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ITK_AS_GCC = Path(__file__).resolve().with_name("itk_as_gcc.h")
EXTRA_ARGUMENTS = [
    # Highway otherwise includes a file again for each instruction set.
    "-DHWY_COMPILE_ONLY_STATIC",
    # Clang's own warnings differ from those of the compiler that builds the code.
    "-w",
]


def cuda_flags(build: Path) -> list[str] | None:
    """Clang cannot take nvcc's command line, so it gets one of its own. None without CUDA."""
    for line in (build / "CMakeCache.txt").read_text().splitlines():
        if line.startswith("CUDAToolkit_BIN_DIR:"):
            root = Path(line.split("=", 1)[1]).parent
            return [
                *("-xcuda", "-std=c++20", "--cuda-host-only", f"--cuda-path={root}", "-w"),
                *("-D__CUDA_ARCH_LIST__=900", "-Ilib", "-Ilib/include", "-Itests"),
                *("-isystem", str(root / "include/cccl")),
            ]
    return None


def members_of(unit: Path) -> set[Path]:
    """The sources that a unity file of CMake's includes."""
    return {Path(name).resolve() for name in re.findall(r'#include "(.+)"', unit.read_text())}


def commands(build: Path) -> list[list[str]]:
    """Sources that are compiled as one unit are checked as one, which parses ITK far less often."""
    names = subprocess.check_output(["git", "ls-files", "*.cpp", "*.cu"], text=True).splitlines()
    database = json.loads((build / "compile_commands.json").read_text())
    flags = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
    units = [path for path in flags if path.parent.name == "Unity"]
    sources = {Path(name).resolve() for name in names}.difference(*map(members_of, units))
    cuda = cuda_flags(build)
    tidy = ["clang-tidy", "--quiet", "--config-file=.clang-tidy"]
    result = []
    for path in [*units, *sorted(sources)]:
        if path.suffix == ".cu":
            result += [[*tidy, str(path), "--", *cuda]] if cuda else []
        elif path in flags:
            itk = [f"-include{ITK_AS_GCC}"] if "/ITK" in flags[path] else []
            extra = [f"--extra-arg={argument}" for argument in EXTRA_ARGUMENTS + itk]
            result.append([*tidy, "-p", str(build), *extra, str(path)])
        else:
            print(f"clang-tidy: {path.relative_to(Path.cwd())} is not part of this build")
    return result


def passes(command: list[str]) -> bool:
    run = subprocess.run(command, check=False, capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout, run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    """The arguments are the build folder, and optionally a regular expression for the files."""
    pattern = sys.argv[2] if len(sys.argv) > 2 else ""
    chosen = [c for c in commands(Path(sys.argv[1])) if re.search(pattern, " ".join(c))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, chosen))
    print(f"clang-tidy: findings in {results.count(False)} of {len(results)} files")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
