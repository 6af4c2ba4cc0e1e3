"""What `python -m texwarp.zarr` says on the terminal."""

import sys


def printable(text: str) -> str:
    """Names come from stores and from the command line, and must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(kind: str, text: object) -> None:
    print(f"{kind}: {printable(str(text))}", file=sys.stderr)
