"""A picture of the advice: a row for each hash, in rank order, and a panel for each figure."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sigmote.hashes.advisor import Advice, Candidate
from sigmote.hashes.facts import PAPER_MACHINE, PAPER_SIZES

_COLOURS = {
    "the choice": "#1b7837",
    "fits": "#2166ac",
    "over the flash budget": "#b8860b",
    "too weak": "#b0b0b0",
}
_ATTACKS = {"collision": "o", "preimage": "|", "second_preimage": "x"}


def _verdict(advice: Advice, each: Candidate) -> str:
    if each.fits:
        return "the choice" if each == advice.choice else "fits"
    return "too weak" if each.too_weak else "over the flash budget"


def _bars(axes: Axes, title: str, values: list[float], colours: list[str]) -> None:
    bars = axes.barh(range(len(values)), values, 0.7, color=colours)
    axes.bar_label(bars, [f"{v:,.0f}" if v else "" for v in values], padding=2, fontsize=7)
    axes.set(title=title, xlim=(0, 1.3 * max(*values, 1)))


def _limit(axes: Axes, value: int, label: str) -> None:
    axes.axvline(value, color="#c1121f", linestyle="--", linewidth=0.9)
    axes.set_xlabel(f"dashed: {label}")


def _strengths(axes: Axes, advice: Advice) -> None:
    for attack, marker in _ATTACKS.items():
        bits = [getattr(each.strength, attack) for each in advice.ranking]
        label = attack.replace("_", " ")
        axes.plot(bits, range(len(bits)), marker, color="black", fillstyle="none", label=label)
    axes.set(title="Strength, bits", xlim=(0, 540), xticks=range(0, 513, 128))
    _limit(axes, advice.needs.security, f"needed, {advice.needs.attack}")


def _paper(axes: Axes, advice: Advice) -> None:
    rows = {each.name: row for row, each in enumerate(advice.ranking)}
    for side, label, colour in (("ours", "ours", "#762a83"), ("paper", "Alfrhan 2021", "#e08214")):
        for size, marker, shift in zip(PAPER_SIZES, "^v", (-0.2, 0.2), strict=True):
            points = [point for point in advice.beside_paper() if point["bytes"] == size]
            cycles, heights = [p[side] for p in points], [rows[p["name"]] + shift for p in points]
            axes.scatter(cycles, heights, 20, colour, marker=marker, label=f"{label}, {size} bytes")
    axes.set(
        title="Cycles beside the paper's",
        xscale="log",
        xlabel=f"theirs: {PAPER_MACHINE.split(',')[0]}",
    )


def draw(advice: Advice, path: Path) -> None:
    """The suffix of `path` picks the format, such as .png, .svg or .pdf."""
    needs, ranking = advice.needs, advice.ranking
    figure = Figure((14, 7.5), dpi=120, layout="constrained")
    panels = time, code, ram, strength, paper = figure.subplots(1, 5, sharey=True)
    verdicts = [_verdict(advice, each) for each in ranking]
    colours = [_COLOURS[verdict] for verdict in verdicts]
    times = [each.nanoseconds for each in ranking]
    _bars(time, "Time, ns", times, colours)
    time.set(xscale="log", xlim=(min(times) / 3, max(times) * 20))
    _bars(code, "Code, bytes", [each.code_bytes or 0 for each in ranking], colours)
    if needs.flash is not None:
        _limit(code, needs.flash, f"the budget, {needs.flash:,}")
    _bars(ram, "RAM, bytes", [each.ram_bytes for each in ranking], colours)
    _strengths(strength, advice)
    _paper(paper, advice)
    names = [f"{each.name} (dictated)" if each.dictated else each.name for each in ranking]
    time.set_yticks(range(len(names)), names)
    time.set_ylim(len(names) - 0.5, -0.5)
    for axes in panels:
        axes.tick_params(axis="y", length=0)
        for row in range(0, len(names), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f2f2f2", zorder=0)
    keys = [Patch(color=colour, label=v) for v, colour in _COLOURS.items() if v in verdicts]
    marks = [*strength.lines[: len(_ATTACKS)], *paper.collections]
    figure.legend(handles=[*keys, *marks], loc="outside lower center", ncols=5, frameon=False)
    figure.suptitle(f"Hashes of a {needs.size:,}-byte message on {advice.measured.machine}")
    figure.savefig(path)
