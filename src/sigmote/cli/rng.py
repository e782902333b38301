"""`sigmote rng`: tests of a random number generator's output."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sigmote._core import extras
from sigmote.cli import output, plots
from sigmote.errors import InputError

if TYPE_CHECKING:
    from sigmote.sp800_22 import Report, Result

app = typer.Typer(no_args_is_help=True)

_FORMATS = {"packed": "packed bits", "ascii": "ASCII 0 and 1", "hex": "hex"}


@app.callback()
def rng() -> None:
    """Test the output of a random number generator.

    Example: sigmote rng test capture.bin
    """


def _line(test: "Result", streams: int) -> list[str]:
    p_values = test.p_values
    passes = f"{sum(each.passes for each in test.statistics)}/{len(p_values)}" if p_values else ""
    if streams > 1:
        figure = "" if test.uniformity is None else f"{test.uniformity:.6f}"
    elif len(p_values) > 2:
        figure = f"{min(p_values):.6f} (lowest)"
    else:
        figure = " ".join(f"{p:.6f}" for p in p_values)
    return [test.name, passes, figure, test.verdict]


def _show(report: "Report") -> None:
    from sigmote.sp800_22 import Verdict

    headings = ["test", "passes", "uniformity" if report.streams > 1 else "p-value", "verdict"]
    output.table(headings, (_line(test, report.streams) for test in report.tests))
    output.say("")
    for note in dict.fromkeys(test.note for test in report.tests if test.note):
        output.say(f"{', '.join(t.name for t in report.tests if t.note == note)}: {note}", "dim")
    applied = len(report.tests) - len(report.named(Verdict.NOT_APPLICABLE))
    if weak := report.named(Verdict.WEAK):
        output.say(f"Weak: {', '.join(weak)}. Chance can explain that; test a fresh sample.")
    if failed := report.named(Verdict.FAIL):
        output.say(f"The source fails: {', '.join(failed)}.", "bold red")
    elif applied:
        output.say(f"The source fails none of the {applied} tests that apply.", "bold green")


@app.command()
def test(
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="Packed bits, ASCII 0 and 1, or hex; - for a pipe."),
    ],
    bits: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="The bits in a stream. By default all, or 1000000 in a long file.",
        ),
    ] = None,
    streams: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="How many streams to test; as many as fit by default."
        ),
    ] = None,
    form: Annotated[
        Literal["packed", "ascii", "hex"] | None,
        typer.Option("--format", help="How the bits are written. By default the file shows it."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the result: .png, .svg or .pdf.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Run the 15 tests of NIST SP 800-22 rev. 1a. Exits with 1 if the source fails.

    Example: sigmote rng test capture.bin --bits 500000 --streams 32 --plot rng.png
    """
    from sigmote import sp800_22

    if plot:
        plots.check(plot)
    if plot:
        extras.require("plots", "--plot")
    name = "standard input" if file == "-" else file
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
        data = sp800_22.load(source, name, bits, streams, form)
    unused = f"; the last {data.unused:,} bits are not used" if data.unused else ""
    output.note(
        f"{name}: {data.count:,} x {data.bits:,} bits, read as {_FORMATS[data.format]}{unused}"
    )
    with output.progress("Testing streams", data.count) as advance:
        report = sp800_22.assess(data, advance)
    if as_json:
        output.print_json(report.to_json())
    else:
        _show(report)
    if plot:
        from sigmote.sp800_22.plot import draw

        draw(report, plot, Path(name).name)
    if report.passed is None:
        raise InputError("no test applies to so few bits; give at least 100, and 1000000 for all")
    raise typer.Exit(0 if report.passed else 1)
