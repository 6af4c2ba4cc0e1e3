#!/usr/bin/env python3
"""Times texwarp and each peer that is present in one run, and prints the table as Markdown."""

import argparse
import dataclasses
import importlib
import json
import re
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import copies
from results import Result, Timing, as_json, as_markdown, draw_chart, from_json
from targets import TARGETS

PROGRAMS = ["bench_rows", "bench_npp", "bench_opencv", "bench_itk"]
MAIN_ROWS = r"^(beside_itk/)?([GUCDA][0-9]|affine_and_field)"


def result_of(row: dict[str, Any]) -> Result:
    """From Google Benchmark's JSON. A program that times a peer names it first in the label."""
    result = Result(row["name"].split("/iterations")[0].removeprefix("beside_itk/"))
    if message := row.get("error_message"):
        skipped = message.startswith("skipped")
        return dataclasses.replace(result, **{"skipped" if skipped else "fault": message})
    peer, _, result.path = row.get("label", "").rpartition(" | ")
    result.ours = Timing("texwarp", row["real_time"], row.get("spread"), row["error"])
    if "first_ms" in row:
        result.notes.append(f"the first call takes {row['first_ms']:.0f}")
    if "peer_ms" in row:
        result.peer = Timing(peer, row["peer_ms"], row.get("peer_spread"), row.get("peer_error"))
    return result


def run_program(program: Path, pattern: str) -> list[Result]:
    if not program.exists():
        print(f"{program} has not been built, so its rows are left out", file=sys.stderr)
        return []
    command = [str(program), f"--benchmark_filter={pattern}", "--benchmark_format=json"]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = json.loads(report)["benchmarks"] if report.lstrip().startswith("{") else []
    return [result_of(row) for row in rows]


def load(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        print(f"{name} is left out: {error}", file=sys.stderr)
        return None


def measure(programs: Path, pattern: str, *, with_peers: bool, small: bool) -> list[Result]:
    results = {r.row: r for name in PROGRAMS for r in run_program(programs / name, pattern)}
    on_gpu = [row for row, result in results.items() if result.path.startswith("cuda")]
    if on_gpu and with_peers and (peers := load("peers")):
        for row, timing in peers.measure(on_gpu):
            # Of two peers, the quicker counts.
            other = results[row].peer
            results[row].peer = timing if other is None or timing.ms < other.ms else other
    wanted = re.compile(pattern).search
    for module in filter(None, map(load, ["python_rows", "cpu_jobs", "antialias_jobs", "devices"])):
        results |= {r.row: r for r in module.measure(wanted)}
    if jobs := load("user_jobs"):
        results |= {r.row: r for r in jobs.measure(wanted, with_peers=with_peers, small=small)}
    if jobs := load("gradient_jobs"):
        results |= {r.row: r for r in jobs.measure(wanted, small=small)}
    if wanted("C4") and (command := load("command")):
        results["C4"] = command.measure(programs / "texwarp")

    used = {target.memory for row, target in TARGETS.items() if row in results and target.moved}
    rates = {m: copies.rate(m) for m in copies.memories(with_gpu=bool(on_gpu)) if m in used}
    for row, target in TARGETS.items():
        if wanted(row):
            result = results.setdefault(row, Result(row, skipped="did not run"))
            result.what, result.target = target.what, target.ratio
            if target.beside in results and (own := results[target.beside].ours):
                result.peer = dataclasses.replace(own, name=f"texwarp, {target.beside}")
            if result.ours and target.moved and target.memory in rates:
                result.copy_share = target.moved / rates[target.memory] / result.ours.ms
    order = {row: place for place, row in enumerate(TARGETS)}
    return sorted(results.values(), key=lambda result: order.get(result.row, len(order)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[1] / "build/bin")
    parser.add_argument(
        "--rows",
        default=MAIN_ROWS,
        help="a regular expression, such as ^U, ^cliffs, ^P, ^corners, ^gradients, ^paths or ^auto",
    )
    parser.add_argument(
        "--no-peers", action="store_true", help="leave out the peers that are timed apart from us"
    )
    parser.add_argument(
        "--small", action="store_true", help="try ^U, ^D and ^cliffs at a small size, with no GPU"
    )
    parser.add_argument("--json", type=Path, help="also write the table here")
    parser.add_argument("--chart", type=Path, help="draw the ratios here, with matplotlib")
    parser.add_argument("--show", type=Path, nargs="+", help="earlier JSON, in place of a run")
    arguments = parser.parse_args()

    if arguments.show:
        results = [result for path in arguments.show for result in from_json(path.read_text())]
    else:
        results = measure(
            arguments.programs,
            arguments.rows,
            with_peers=not arguments.no_peers,
            small=arguments.small,
        )
    print(as_markdown(results))
    if arguments.json:
        arguments.json.write_text(as_json(results))
    if arguments.chart:
        draw_chart(results, arguments.chart)
    return int(any(result.fault for result in results))


if __name__ == "__main__":
    sys.exit(main())
