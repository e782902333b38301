"""A picture of a report: every p-value, and for many streams the proportions and uniformity."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sigmote.sp800_22.assessment import ALPHA, MIN_UNIFORMITY, Report, Verdict, min_passes

_COLOURS = {
    Verdict.PASS: "#2166ac",
    Verdict.WEAK: "#b8860b",
    Verdict.FAIL: "#c1121f",
    Verdict.NOT_APPLICABLE: "#777777",
}
_FLOOR = 1e-6
_MOST_DOTS = 600


def _dots(axes: Axes, row: int, values: list[float], verdict: Verdict) -> None:
    """A test's values across its row. Of very many, an even share that keeps the lowest."""
    shown = np.sort(values)[:: len(values) // _MOST_DOTS + 1]
    spread = (np.arange(len(shown)) * 0.618 + 0.5) % 1 - 0.5
    size, alpha = (30, 1.0) if len(shown) < 5 else (9, 0.6)
    axes.scatter(shown, row + 0.55 * spread, size, _COLOURS[verdict], alpha=alpha, linewidths=0)


def _on_log_scale(
    axes: Axes, title: str, limit: float, values: list[list[float]], report: Report
) -> None:
    for row, (test, own) in enumerate(zip(report.tests, values, strict=True)):
        _dots(axes, row, [max(value, _FLOOR) for value in own], test.verdict)
    axes.axvline(limit, color="black", linestyle="--", linewidth=0.8)
    axes.set(xscale="log", xlim=(_FLOOR / 2, 1.6), title=title)
    axes.set_xticks([_FLOOR, 1e-4, 1e-2, 1], ["≤ 0.000001", "0.0001", "0.01", "1"])
    axes.minorticks_off()
    axes.set_xlabel(f"dashed: the limit, {limit}")


def _proportions(axes: Axes, report: Report) -> None:
    for row, test in enumerate(report.tests):
        if count := len(test.streams):
            _dots(axes, row, [100 * each.passes / count for each in test.statistics], test.verdict)
            limit = 100 * min_passes(count) / count
            axes.vlines(limit, row - 0.5, row + 0.5, "black", "--", linewidth=0.8)
    axes.set(title="Streams that pass, %", xlabel="dashed: the least allowed")


def draw(report: Report, path: Path, title: str) -> None:
    """The suffix of `path` picks the format, such as .png, .svg or .pdf."""
    uniformities = [
        [u for s in test.statistics if (u := s.uniformity) is not None] for test in report.tests
    ]
    count = 1 + (report.streams > 1) + any(uniformities)
    figure = Figure((4 + 3.2 * count, 6), dpi=130, layout="constrained")
    panels = figure.subplots(1, count, sharey=True, squeeze=False)[0]
    _on_log_scale(panels[0], "p-values", ALPHA, [test.p_values for test in report.tests], report)
    if count > 1:
        _proportions(panels[1], report)
    if count > 2:
        _on_log_scale(panels[2], "Uniformity of the p-values", MIN_UNIFORMITY, uniformities, report)
    labels = [f"{test.name}: {test.verdict}" for test in report.tests]
    panels[0].set_yticks(range(len(labels)), labels)
    panels[0].set_ylim(len(labels) - 0.5, -0.5)
    for label, test in zip(panels[0].get_yticklabels(), report.tests, strict=True):
        label.set_color(_COLOURS[test.verdict])
    for axes in panels:
        axes.tick_params(axis="y", length=0)
        for row in range(0, len(labels), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f2f2f2", zorder=0)
    shape = f"{report.streams:,} x {report.bits:,} bits"
    figure.suptitle(f"{title}: SP 800-22 on {shape}", parse_math=False)
    figure.savefig(path)
