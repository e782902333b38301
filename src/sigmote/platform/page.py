"""A sweep's report, as one HTML file that needs nothing else."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #d5dbe3; }
figure { margin: 1.2rem 0; overflow-x: auto; }
img { max-width: 100%; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
caption { text-align: left; font-weight: 600; padding-bottom: .3rem; }
th, td { padding: .25rem .7rem; text-align: left; border-bottom: 1px solid #e4e8ee; }
th { background: #f2f5f9; }
"""
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=[nµm][sJ]\b|s\b|[KM]i?B\b|B\b)")
_MARKERS = "osD^vP*X"
_LONG_NAME = 30
_LABEL_PIXELS = 20


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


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
    """One that would cover an earlier one is left out."""


Part = Heading | Paragraph | Table | Curves


@dataclass(frozen=True)
class Report:
    title: str
    parts: Sequence[Part]
    data: dict[str, Any] = field(default_factory=dict)
    """For `--json`."""


def write(report: Report, path: Path) -> None:
    title = escape(report.title)
    path.write_text(
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}</style>\n<h1>{title}</h1>\n"
        + "\n".join(map(_html, report.parts))
        + "\n</html>\n",
        encoding="utf-8",
    )


def _html(part: Part) -> str:
    match part:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Paragraph(text):
            return f"<p>{escape(text)}</p>"
        case Table(caption, headings, rows):
            body = _row("th", headings) + "".join(_row("td", row) for row in rows)
            return f"<figure><table><caption>{escape(caption)}</caption>{body}</table></figure>"
        case Curves():
            source = f"data:image/svg+xml;base64,{base64.b64encode(_plot(part)).decode()}"
            return f'<figure><img alt="{escape(part.title)}" src="{source}"></figure>'


def _row(tag: str, cells: Sequence[object]) -> str:
    texts = (escape("" if cell is None else str(cell)) for cell in cells)
    texts = (_BEFORE_UNIT.sub("&nbsp;", text) for text in texts)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>\n"


def _plot(curves: Curves) -> bytes:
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
        placed: list[Any] = []
        for x, y, text in curves.labels:
            at = axes.transData.transform((x, y))
            if all(abs(at - other).max() > _LABEL_PIXELS for other in placed):
                placed.append(at)
                axes.annotate(text, (x, y), xytext=(0, 7), textcoords="offset points", ha="center")
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return image.getvalue()
