"""What a benchmark row measured, and the table, the JSON and the chart of all rows."""

import dataclasses
import importlib
import json
import statistics
from dataclasses import dataclass
from pathlib import Path

MOST_SPREAD = 0.1


@dataclass
class Timing:
    name: str
    ms: float
    # (slowest - quickest) / median
    spread: float | None = None
    # The largest at the probes, as a share of the range.
    error: float | None = None

    @classmethod
    def of(cls, name: str, times: list[float], error: float | None = None) -> "Timing":
        median = statistics.median(times)
        return cls(name, median, (max(times) - min(times)) / median, error)

    @property
    def is_settled(self) -> bool:
        return (self.spread or 0) < MOST_SPREAD


@dataclass
class Result:
    row: str
    ours: Timing | None = None
    peer: Timing | None = None
    path: str = ""
    # Why the row did not run, or what was wrong with its output.
    skipped: str = ""
    fault: str = ""
    what: str = ""
    target: float | None = None
    # The time of a plain copy of the row's input and output, over ours.
    copy_share: float | None = None
    # Such as the peers that were slower or absent.
    notes: list[str] = dataclasses.field(default_factory=list)

    @property
    def ratio(self) -> float | None:
        return self.peer.ms / self.ours.ms if self.ours and self.peer else None


def _shown(value: float | None, form: str) -> str:
    return "" if value is None else form.format(value)


def _cells(timing: Timing | None) -> list[str]:
    if timing is None:
        return ["", ""]
    ms = f"{timing.ms:.3g}" if timing.ms < 1000 else f"{timing.ms:.0f}"
    return [ms + _shown(timing.spread, " ({:.0%})"), _shown(timing.error, "{:.0e}")]


def as_markdown(results: list[Result]) -> str:
    lines = [
        "| Row | Job | ms (spread) | Error | Peer | ms (spread) | Error | Ratio | Target"
        " | Of a copy | Path |",
        "|---" * 11 + "|",
    ]
    for r in results:
        peer = r.peer.name if r.peer else ("absent" if r.target and r.ours else "")
        cells = [r.row, r.what, *_cells(r.ours), peer, *_cells(r.peer), _shown(r.ratio, "{:.3g}x")]
        cells += [_shown(r.target, "{:g}x"), _shown(r.copy_share, "{:.0%}")]
        cells.append("; ".join(filter(None, [r.fault, r.skipped, r.path, *r.notes])))
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


def as_json(results: list[Result]) -> str:
    return json.dumps([dataclasses.asdict(r) | {"ratio": r.ratio} for r in results], indent=1)


def from_json(text: str) -> list[Result]:
    results = []
    for fields in json.loads(text):
        del fields["ratio"]
        timings = {side: Timing(**fields[side]) for side in ("ours", "peer") if fields[side]}
        results.append(Result(**fields | timings))
    return results


def draw_chart(results: list[Result], path: Path) -> None:
    """A bar for each row that has a target."""
    figures = importlib.import_module("matplotlib.figure")
    rows = [(r, r.ratio, r.peer) for r in reversed(results) if r.target and r.ratio and r.peer]
    figure = figures.Figure((9, 0.8 + 0.27 * len(rows)), layout="constrained")
    axes = figure.subplots()
    names = [f"{r.row}  {r.what}" for r, _, _ in rows]
    axes.barh(names, [ratio - 1 for _, ratio, _ in rows], left=1, color="#3b7dbb")
    for y, (_, ratio, peer) in enumerate(rows):
        axes.text(max(ratio, 1) * 1.08, y, f"{ratio:.3g}x {peer.name}", va="center", fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="Times the peer's speed", xlim=(0.3, 10_000))
    axes.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1000"])
    axes.tick_params(axis="y", labelsize=8, length=0)
    axes.margins(y=0.01)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(path, dpi=100)
