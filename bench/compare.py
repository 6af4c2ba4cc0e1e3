#!/usr/bin/env python3
"""Times texwarp and each peer that is present in one run, and prints the ratios as Markdown."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def run_rows(program: Path, pattern: str) -> dict[str, Row]:
    """The rows of a Google Benchmark program that match, by name."""
    if not program.exists():
        print(f"{program} has not been built, so its rows are left out", file=sys.stderr)
        return {}
    command = [str(program), f"--benchmark_filter={pattern}", "--benchmark_format=json"]
    report = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    rows = json.loads(report)["benchmarks"] if report.lstrip().startswith("{") else []
    return {row["name"].split("/iterations")[0].removeprefix("beside_itk/"): row for row in rows}


def time_peers() -> dict[str, tuple[str, float]]:
    try:
        import peers
    except ImportError as error:
        print(f"the GPU peers are absent: {error}", file=sys.stderr)
        return {}
    return peers.measure()


def describe(name: str, row: Row, peer: tuple[str, float] | None) -> str:
    if row.get("error_occurred"):
        return f"| {name} | {row['error_message']} | | | | | |"
    ours = row["real_time"]
    beside = f"{peer[0]} | {peer[1]:.2f} | {peer[1] / ours:.1f}x" if peer else "none | |"
    return f"| {name} | {ours:.3f} | {beside} | {row['error']:.1e} | {row.get('label', '')} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[1] / "build/bin")
    parser.add_argument("--rows", default="^G|^beside_itk", help="a regular expression")
    arguments = parser.parse_args()

    rows = run_rows(arguments.programs / "bench_rows", arguments.rows)
    on_gpu = any(n.startswith("G") and "cuda" in r.get("label", "") for n, r in rows.items())
    beside = time_peers() if on_gpu else {}
    for name, row in run_rows(arguments.programs / "bench_itk", arguments.rows).items():
        rows[name] = row
        if "itk_ms" in row:
            beside[name] = (f"ITK, {row['threads']:.0f} threads", row["itk_ms"])

    print("| Row | texwarp, ms | Peer | Peer, ms | Ratio | Error | Path |")
    print("|---|---|---|---|---|---|---|")
    for name, row in rows.items():
        print(describe(name, row, beside.get(name) or beside.get(name.split("_")[0])))
    failures = [row["error_message"] for row in rows.values() if row.get("error_occurred")]
    return int(any(not message.startswith("skipped") for message in failures))


if __name__ == "__main__":
    sys.exit(main())
