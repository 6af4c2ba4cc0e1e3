"""The jobs that users bring, timed from Python: the rows U1 to U17, and their neighbours."""

import functools
import math
from collections.abc import Callable, Iterator

import torch
from results import Result, Timing

import texwarp

from .cliffs import NEIGHBOURS
from .data import Data
from .rows import ROWS, Maker
from .timing import Rivals, in_words, ours

SMALL_DIVISOR = 8


def guarded(row: str, run: Callable[..., Result], *arguments: object) -> Result:
    """A row that throws does not stop the others."""
    try:
        result = run(row, *arguments)
    except Exception as error:
        return Result(row, fault=in_words(error))
    if any(each and not each.is_settled for each in (result.ours, result.peer)):
        result.notes.append("the time did not settle")
    return result


def main_rows(names: list[str], data: Data, *, with_peers: bool) -> Iterator[Result]:
    @functools.cache
    def rivals_at(name: str) -> Rivals:
        libraries = list(ROWS[name].peers) if with_peers else []
        return Rivals.at(ROWS[name].job(data), libraries) if libraries else Rivals()

    def run(name: str) -> Result:
        rivals = rivals_at(ROWS[name].peers_of or name)
        peer, array_of = rivals.timed[0] if rivals.timed else (None, lambda tensor: tensor)
        result = ours(name, ROWS[name].job(data), array_of)
        result.peer, result.notes = peer, list(rivals.notes)
        return result

    return (guarded(name, run) for name in names)


def cliff_rows(base: str, makers: dict[str, Maker], data: Data) -> Iterator[Result]:
    """The peer is the base row at as many outputs, so the ratio is one of rates."""
    ms_an_output: dict[str, float] = {}

    def run(row: str, maker: Maker) -> Result:
        job = maker(data)
        result = ours(row, job)
        outputs = math.prod([*job.planar(job.array).shape[:2], *job.output_grid])
        if result.ours:
            ms_an_output[row] = result.ours.ms / outputs
            rate = (outputs + job.array.numel()) * job.array.element_size() / result.ours.ms / 1e6
            result.what = f"{1e9 * ms_an_output[row]:.1f} ps an output, {rate:.0f} GB/s"
        if row != first and first in ms_an_output:
            result.peer = Timing(base, ms_an_output[first] * outputs)
        return result

    first = f"cliffs/{base}"
    for row, maker in ({first: ROWS[base].job} | makers).items():
        yield guarded(row, run, maker)


def measure(wanted: Callable[[str], object], *, with_peers: bool, small: bool) -> Iterator[Result]:
    """A `small` run tries the rows out at a fraction of their size, on the CPU if need be."""
    on_gpu = torch.cuda.is_available() and not texwarp.why_no_gpu()
    if not on_gpu and not small:
        return
    data = Data("cuda" if on_gpu else "cpu", SMALL_DIVISOR if small else 1)
    yield from main_rows(list(filter(wanted, ROWS)), data, with_peers=with_peers)
    for base, neighbours in NEIGHBOURS.items():
        rows = {f"cliffs/{base}/{name}": maker for name, maker in neighbours.items()}
        if makers := {row: maker for row, maker in rows.items() if wanted(row)}:
            yield from cliff_rows(base, makers, data)
