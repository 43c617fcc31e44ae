"""The benchmark's results as a Markdown table, with the notes needed to read it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tests.benchmarks.measure import Measurement, Row

HEADINGS = ["Row", "Baseline", "Ours", "Ratio", "Target", "Peak GB*", "Share of product rate*"]
MEMORY = {
    "cpu": "Peak memory is the resident size of a process that runs one side alone, imports included.",
    "cuda": "Peak memory is what PyTorch allocated on the GPU for one side, with all its stacked seeds.",
}
FLOPS = {
    "cpu": "FLOPs are those of the plain model's linear layers, forward and backward, so any that our"
    " transformer skips count as done. Our FFN counts its one-hot product as the 4 additions per unit that"
    " it makes. Optimisers, attention scores and elementwise work are not counted.",
    "cuda": "FLOPs are those of the plain model's linear layers in training, forward and backward.",
}


@dataclass(frozen=True)
class Result:
    row: Row
    ours: Measurement
    baseline: Measurement | None = None


def report(results: Sequence[Result], rates: Mapping[str, float], device: str) -> str:
    table = [HEADINGS, *(_cells(result, max(rates.values())) for result in results)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.ljust, cells, widths)) + " |" for cells in table]
    measured = ", ".join(f"{name} {rate / 1e9:,.0f}" for name, rate in rates.items())
    notes = [
        f"{result.row.title}, {side}: {measurement.note}."
        for result in results
        for side, measurement in (("baseline", result.baseline), ("ours", result.ours))
        if measurement and measurement.note
    ]
    notes += [MEMORY[device], f"The product rate is the best of: {measured} GFLOP/s.", FLOPS[device]]
    return "\n".join([*lines, "", "*baseline / ours", "", *(f"- {note}" for note in notes)])


def _cells(result: Result, rate: float) -> list[str]:
    row, ours, baseline = result.row, result.ours, result.baseline
    ratio = baseline.seconds / ours.seconds if baseline else None

    def both(show: Callable[[Measurement], str]) -> str:
        return " / ".join(show(side) if side else "-" for side in (baseline, ours))

    targets = {}
    if ratio and row.target:
        targets[f"{row.target:g}x"] = ratio >= row.target
    if row.memory_limit:
        targets[f"under {row.memory_limit / 1e9:g} GB"] = ours.peak_bytes < row.memory_limit
    return [
        row.title,
        _duration(baseline.seconds) if baseline else "-",
        _duration(ours.seconds),
        f"{ratio:.{2 if ratio < 10 else 1}f}x" if ratio else "-",
        ", ".join(f"{target} {'met' if met else 'MISSED'}" for target, met in targets.items()) or "-",
        both(lambda side: f"{side.peak_bytes / 1e9:.2f}"),
        both(lambda side: f"{side.flops / side.seconds / rate:.0%}" if side.flops else "-"),
    ]


def _duration(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{1000 * seconds:.1f} ms"
