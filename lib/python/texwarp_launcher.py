"""The `texwarp` command of a wheel. It is outside the package, so that it starts without NumPy."""

import os
import signal
import sys


def main() -> int:
    if sys.argv[1:2] == ["zarr"]:
        program, words = sys.executable, ["-P", "-m", "texwarp.zarr", *sys.argv[2:]]
    else:
        program, words = os.path.join(os.path.dirname(__file__), "texwarp", "texwarp"), sys.argv[1:]
    if not os.path.exists(program):
        sys.exit(
            "texwarp: error: this package was built without the libraries of the file formats or "
            "without libcli11-dev; install those that scripts/common.sh lists, and build it again"
        )
    # Python ignores these two signals, and the program would inherit that setting.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [program, *words])
