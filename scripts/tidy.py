"""Runs clang-tidy on every C++ and CUDA source file of the repository, on all cores."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ITK_AS_GCC = Path(__file__).resolve().with_name("itk_as_gcc.h")
# Sources that belong to other builds, each with one whose flags suit it.
FLAGS_FROM = {
    "lib/cuda/absent.cpp": "lib/platform/gpu_driver.cpp",
    "lib/splines/kernel_absent.cpp": "lib/splines/cpu.cpp",
    "tests/install/consumer/convert.cpp": "samples/quick_start.cpp",
    "samples/itk_registration/register_scans.cpp": "apps/itk_plugin/plugin.cpp",
}
EXTRA_ARGUMENTS = [
    # Highway otherwise includes a file again for each instruction set.
    "-DHWY_COMPILE_ONLY_STATIC",
    # Clang's own warnings differ from those of the compiler that builds the code.
    "-w",
]


def cuda_flags(command: str) -> list[str]:
    """Clang cannot take nvcc's command line, so it gets one of its own."""
    nvcc = next(word for word in command.split() if word.endswith("nvcc"))
    root = Path(nvcc).resolve().parents[1]
    return [
        *("-xcuda", "-std=c++20", "--cuda-host-only", f"--cuda-path={root}"),
        *("-D__CUDA_ARCH_LIST__=900", "-isystem", str(root / "include/cccl")),
    ]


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
    tidy = ["clang-tidy", "--quiet", "--config-file=.clang-tidy"]
    result = []
    for path in [*units, *sorted(sources)]:
        name = os.path.relpath(path)
        model = Path(FLAGS_FROM.get(name, name)).resolve()
        if model in flags:
            own = re.findall(r"(?<= )(?:-[ID]|-isystem |-std=)\S+", flags[model])
            itk = [f"-include{ITK_AS_GCC}"] if "/ITK" in flags[model] else []
            cuda = cuda_flags(flags[model]) if path.suffix == ".cu" else []
            arguments = [*shlex.split(" ".join(own)), *EXTRA_ARGUMENTS, *itk, *cuda]
            result.append([*tidy, name, "--", *arguments])
        else:
            print(f"clang-tidy: {name} is not part of this build")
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
