"""What `python -m texwarp.zarr` says on the terminal."""

import sys


def printable(text: str) -> str:
    """Escapes control characters, so that names from a store or the command line cannot send escape
    sequences to the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(kind: str, text: object) -> None:
    print(f"{kind}: {printable(str(text))}", file=sys.stderr)
