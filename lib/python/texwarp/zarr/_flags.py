"""The command line of `python -m texwarp.zarr`."""

import argparse
import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from .. import _core
from .._arrays.view import ELEMENT_TYPES
from .._errors import Error
from ._messages import printable

DESCRIPTION = """Resamples a Zarr array or an OME-Zarr image of any size. Lists of numbers are for
the axes in space, in the store's order (z,y,x), and in its units. After an interruption, the same
command goes on where it stopped."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def numbers(kind: type, above: float = -math.inf) -> Callable[[str], list[Any]]:
    def parse(text: str) -> list[Any]:
        try:
            values = [kind(word) for word in text.replace(",", " ").split()]
        except ValueError:
            values = []
        if not values or not all(above < value < math.inf for value in values):
            what = "whole numbers" if kind is int else "finite numbers"
            bound = f" above {above:g}" if above > -math.inf else ""
            raise argparse.ArgumentTypeError(f"expected {what}{bound}, not '{text}'")
        return values

    return parse


def number(kind: type, above: float, below: float = math.inf) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        values = numbers(kind, above)(text)
        if len(values) > 1 or values[0] >= below:
            bound = f" below {below:g}" if below < math.inf else ""
            raise argparse.ArgumentTypeError(f"expected one number{bound}, not '{text}'")
        return values[0]

    return parse


def sizes(text: str) -> list[int]:
    """Parses --size. "auto", for an axis that keeps the aspect ratio, becomes 0."""
    words = text.replace(",", " ").split()
    given = iter(numbers(int, 0)(",".join(word for word in words if word != "auto") or text))
    return [0 if word == "auto" else next(given) for word in words]


def checked(check: Callable[[str], object]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        try:
            check(text.encode(errors="replace").decode())
        except Error as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return text

    return parse


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    words: list[str] = []
    # argparse would take a value such as -1,0 or -1e3 for a flag.
    for word in arguments:
        if words[-1:] in (["--affine"], ["--fill"], ["-f"]):
            words[-1] += f"={word}"
        else:
            words.append(word)
    reader = parser()
    flags = reader.parse_args(words)
    if flags.deskew_axis and not flags.deskew:
        reader.error("--deskew-axis needs --deskew")
    if "" in (flags.input, flags.output, flags.scheduler):
        reader.error("IN, OUT and --scheduler must not be empty")
    return flags


def parser() -> argparse.ArgumentParser:
    flags = Parser(prog="python -m texwarp.zarr", description=DESCRIPTION, allow_abbrev=False)
    flags.add_argument("input", metavar="IN", help="a path or a URL")
    flags.add_argument("output", metavar="OUT", help="a path, which all workers must see")

    grid = flags.add_argument_group("grid")
    add, either = grid.add_argument, grid.add_mutually_exclusive_group().add_argument
    lengths = numbers(float, above=0)
    either("--spacing", type=lengths, metavar="S[,S,S]", help="of the output; keeps the centre")
    either("--size", type=sizes, metavar="N[,N,N]", help="of the output; auto keeps the aspect")
    add("--input-spacing", type=lengths, metavar="S[,S,S]", help="in place of what IN says")
    add(
        "--affine",
        type=numbers(float),
        metavar="M",
        help="the rows of the matrix from output points to input points, each with its offset last",
    )
    add("--fit", action="store_true", help="make the output hold all of the moved input")
    add(
        "--deskew",
        type=number(float, 0, 180),
        metavar="DEGREES",
        help="the angle between the planes and the stage's travel; the z spacing of IN is its step",
    )
    add("--deskew-axis", choices=["y", "x"], help="along which the planes slide (y)")

    values = flags.add_argument_group("values")
    add = values.add_argument
    add(
        "-n",
        "--kernel",
        type=checked(_core.kernel_name),
        help="used as named; by default label for a label map, and otherwise bspline3, with a "
        "low-pass of the axes that shrink by more than 1.5",
    )
    either = values.add_mutually_exclusive_group().add_argument
    either("--antialias", action="store_true", help="low-pass every axis that shrinks")
    either("--no-antialias", action="store_true", help="low-pass none")
    add("-f", "--fill", type=float, default=0.0, help="the value outside the input (0)")
    add(
        "-u",
        "--type",
        choices=[each.name for each in ELEMENT_TYPES],
        metavar="TYPE",
        help="of the output, such as float32; by default the input's",
    )
    add("--saturate", action="store_true", help="let -u cut off values that its type cannot hold")

    add = flags.add_argument_group("store").add_argument
    add("--chunks", type=numbers(int, 0), metavar="N[,N,N]", help="by default the input's")
    add(
        "--pyramid",
        type=number(int, 0),
        nargs="?",
        const=0,
        metavar="LEVELS",
        help="in place of the input's: so many levels, or by default until one fits a chunk",
    )
    add("--overwrite", action="store_true", help="replace OUT, or an unfinished run of another job")

    add = flags.add_argument_group("work").add_argument
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster; by default local threads work")
    add("--threads", type=number(int, -1), default=0, help="the most local threads; 0 is all")
    add(
        "--device",
        type=checked(lambda name: _core.Options(1, {"device": name})),
        default="auto",
        help="auto, cpu or cuda[:N]",
    )
    add(
        "--task-memory",
        type=number(float, 0),
        metavar="MB",
        help="roughly what a block may take; by default a share of each worker's memory",
    )
    add("-q", "--quiet", action="store_true", help="show no progress")
    return flags
