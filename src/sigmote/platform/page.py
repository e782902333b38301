"""A sweep's report, as one HTML file that needs nothing else."""

import base64
import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sigmote._core import pages

_BEFORE_UNIT = re.compile(r"(?<=\d) (?=[nµm]?[sJWA]\b|years|days|[KM]i?B\b|B\b)")
_MARKERS = "osD^vP*X"
_LONG_NAME = 30
_LABEL_PIXELS = 30


@dataclass(frozen=True)
class Heading:
    text: str
    page_only: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    page_only: bool = False


@dataclass(frozen=True)
class Table:
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    page_only: bool = False
    """Too long for a terminal."""


@dataclass(frozen=True)
class Curves:
    title: str
    x_label: str
    y_label: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    log: bool = True
    joined: bool = True
    labels: Sequence[tuple[float, float, str]] = ()
    """One that would cover an earlier one joins it, up to three in a place."""


Part = Heading | Paragraph | Table | Curves


@dataclass(frozen=True)
class Report:
    title: str
    parts: Sequence[Part]
    data: dict[str, Any] = field(default_factory=dict)
    """For `--json`."""


def write(report: Report, path: Path) -> None:
    parts = [(type(part).__name__, part) for part in report.parts]
    pieces = pages.render("platform/page.html", report=report, parts=parts, cell=_cell, plot=_plot)
    path.write_text("".join(pieces), encoding="utf-8")


def _cell(value: object) -> str:
    return _BEFORE_UNIT.sub("\u00a0", "" if value is None else str(value))


def _gathered(
    labels: Sequence[tuple[float, float, str]], pixels: Callable[[tuple[float, float]], Any]
) -> dict[tuple[float, float], str]:
    placed: dict[tuple[float, float], list[str]] = {}
    for x, y, text in dict.fromkeys(labels):
        near = (each for each in placed if math.dist(pixels(each), pixels((x, y))) < _LABEL_PIXELS)
        placed.setdefault(next(near, (x, y)), []).append(text)
    return {at: " ".join(texts[:3]) + "…" * (len(texts) > 3) for at, texts in placed.items()}


def _plot(curves: Curves) -> str:
    """As SVG, in base64."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    with matplotlib.rc_context({"text.parse_math": False, "svg.hashsalt": "", "font.size": 9}):
        figure = Figure(figsize=(7.5, 4.5), layout="constrained")
        axes = figure.subplots()
        for index, (name, points) in enumerate(curves.series.items()):
            axes.plot(
                [x for x, _ in points],
                [y for _, y in points],
                label=name,
                marker=_MARKERS[index % len(_MARKERS)],
                markersize=4 if curves.joined else 6,
                linestyle="-" if curves.joined else "",
            )
        everything = [point for points in curves.series.values() for point in points]
        for index, (axis, scale) in enumerate(
            ((axes.xaxis, axes.set_xscale), (axes.yaxis, axes.set_yscale))
        ):
            values = [point[index] for point in everything]
            if curves.log and values and max(values) >= 10 * min(values) > 0:
                scale("log")
                if max(values) < 200 * min(values):
                    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
                axis.set_minor_formatter(NullFormatter())
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        axes.set(title=curves.title, xlabel=curves.x_label, ylabel=curves.y_label)
        axes.grid(color="#e4e8ee")
        wide = max(map(len, curves.series), default=0) > _LONG_NAME
        figure.legend(loc="outside lower center", frameon=False, ncols=1 if wide else 3)
        axes.margins(0.08)
        axes.autoscale_view()
        for point, text in _gathered(curves.labels, axes.transData.transform).items():
            axes.annotate(text, point, xytext=(0, 7), textcoords="offset points", ha="center")
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return base64.b64encode(image.getvalue()).decode()
