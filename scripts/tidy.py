"""Runs clang-tidy on every C++ and CUDA source file of the repository, on all cores."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def cuda_flags(build: Path) -> list[str] | None:
    """Clang cannot take nvcc's command line, so it gets one of its own. None without CUDA."""
    for line in (build / "CMakeCache.txt").read_text().splitlines():
        if line.startswith("CUDAToolkit_BIN_DIR:"):
            root = Path(line.split("=", 1)[1]).parent
            return [
                *("-xcuda", "-std=c++20", "--cuda-host-only", f"--cuda-path={root}"),
                *("-Wno-unknown-cuda-version", "-Ilib", "-Ilib/include"),
                *("-isystem", str(root / "include/cccl")),
            ]
    return None


def commands(build: Path) -> list[list[str]]:
    listed = subprocess.check_output(["git", "ls-files", "*.cpp", "*.cu"], text=True).splitlines()
    database = json.loads((build / "compile_commands.json").read_text())
    built = {Path(entry["file"]).resolve() for entry in database}
    cuda = cuda_flags(build)
    result = []
    for name in listed:
        if name.endswith(".cu") and cuda is not None:
            result.append(["clang-tidy", "--quiet", name, "--", *cuda])
        elif name.endswith(".cpp") and (cuda is not None or Path(name).resolve() in built):
            # Highway otherwise includes a file again for each instruction set.
            once = "--extra-arg=-DHWY_COMPILE_ONLY_STATIC"
            result.append(["clang-tidy", "--quiet", "-p", str(build), once, name])
    return result


def passes(command: list[str]) -> bool:
    run = subprocess.run(command, check=False, capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout, run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, commands(Path(sys.argv[1]))))
    print(f"clang-tidy: findings in {results.count(False)} of {len(results)} files")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
