"""`sigmote hash`: a file's digest, and advice on which hash to use."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from sigmote import hashes
from sigmote._core import extras
from sigmote._core.amounts import parse_size
from sigmote.cli import output, plots
from sigmote.hashes import advisor, facts, survey

_PLOT = Path("hashes.png")

_CHUNK = 1 << 18


class _DigestByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, "--help"):
            args = ["digest", *args]
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_DigestByDefault,
    no_args_is_help=True,
    subcommand_metavar="ALG FILE | choose",
    epilog=f"ALG is one of {', '.join(hashes.NAMES)}.",
)


@app.callback()
def hash_() -> None:
    """Print a file's digest, or compare the hashes for a target.

    Example: sigmote hash keccak256 readings.csv
    """


@app.command()
def digest(
    name: Annotated[str, typer.Argument(metavar="ALG", help=", ".join(hashes.NAMES))],
    file: Annotated[str, typer.Argument(metavar="FILE", help="Any file; - for a pipe.")],
    length: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="BYTES", help="Output length, for SHAKE and the small Keccaks."
        ),
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Print a file's digest, as sha256sum does. The word `digest` may be left out.

    Example: sigmote hash shake128 readings.csv --length 16
    """
    running, size = hashes.new(name), 0
    running.digest(length)  # A wrong length is refused before a pipe is drained.
    with (
        sys.stdin.buffer if file == "-" else Path(file).open("rb") as source,
        output.progress("Hashing bytes", os.fstat(source.fileno()).st_size or None) as advance,
    ):
        while chunk := source.read(_CHUNK):
            running.update(chunk)
            size += len(chunk)
            advance(size)
    digits = running.hexdigest(length)
    if as_json:
        output.print_json(
            {"digest": digits, "algorithm": running.name, "file": file, "bytes": size}
        )
    else:
        output.say(f"{digits}  {os.fsencode(file).decode(errors='backslashreplace')}")


def _line(each: advisor.Candidate) -> list[str]:
    notes = {"dictated": each.dictated, "too weak": each.too_weak, "too large": each.too_large}
    strength = each.strength
    return [
        each.name,
        f"{each.nanoseconds:,.0f}",
        "?" if each.code_bytes is None else f"{each.code_bytes:,}",
        f"{each.ram_bytes:,}",
        f"{strength.collision}/{strength.preimage}/{strength.second_preimage}",
        ", ".join(note for note, holds in notes.items() if holds) or "fits",
    ]


def _show(advice: advisor.Advice) -> None:
    needs, measured = advice.needs, advice.measured
    output.say(f"Cycles here (about {measured.hertz / 1e9:.2g} GHz) and in the paper", "bold")
    rows: dict[str, list[str]] = {}
    for point in advice.beside_paper():
        row = rows.setdefault(point["name"], [point["name"]])
        row += f"{point['ours']:,}", f"{point['paper']:,}"
    output.table(("hash", "8 bytes: ours", "paper", "16 bytes: ours", "paper"), rows.values())
    output.say(f"Quoted from {facts.PAPER}: other code on a {facts.PAPER_MACHINE}.\n", "dim")
    budget = "" if needs.flash is None else f", {needs.flash:,} bytes of flash"
    output.say(
        f"{needs.size:,}-byte messages on {measured.machine}: "
        f"{needs.security} bits of {needs.attack} strength{budget}",
        "bold",
    )
    output.table(("hash", "ns", "code", "RAM", "strength", "verdict"), map(_line, advice.ranking))
    output.say("Strength is in bits: collision/preimage/second preimage. Sizes are bytes.", "dim")
    output.say(f"{measured.basis}\n", "dim")
    for index, remark in enumerate(advice.remarks()):
        output.say(remark, "" if index else "bold")


@app.command()
def choose(
    target: Annotated[
        str, typer.Option(metavar="NAME", help=f"Where it will run: {', '.join(survey.TARGETS)}.")
    ] = "host",
    size: Annotated[
        str, typer.Option(metavar="BYTES", help="The size of one message, up to 1M.")
    ] = "64",
    security: Annotated[
        int, typer.Option(min=1, max=512, metavar="BITS", help="The least strength.")
    ] = 128,
    attack: Annotated[
        advisor.Attack, typer.Option(help="What that strength must resist.")
    ] = "collision",
    flash: Annotated[
        str | None, typer.Option(metavar="BYTES", help="The most code, such as 4K.")
    ] = None,
    ledger: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(facts.LEDGERS)}.")
    ] = None,
    order: Annotated[advisor.Order, typer.Option("--by", help="What to rank by.")] = "time",
    plot: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to draw it: .png, .svg or .pdf.")
    ] = _PLOT,
    no_plot: Annotated[bool, typer.Option("--no-plot", help="Draw nothing.")] = False,
    as_json: output.Json = False,
) -> None:
    """Measure and rank the hashes for a job. Exits with 1 if none will do.

    Example: sigmote hash choose --size 16 --security 128 --flash 8K --ledger ethereum
    """
    budget = None if flash is None else parse_size("--flash", flash)
    needs = advisor.Needs(
        target, parse_size("--size", size), security, attack, budget, ledger, order
    )
    if not no_plot:
        plots.check(plot)
    if plot != _PLOT and not no_plot:
        extras.require("plots", "--plot")
    with output.progress("Measuring", 100) as advance:
        advice = advisor.advise(needs, advance)
    if as_json:
        output.print_json(advice.to_json())
    else:
        _show(advice)
    if not no_plot:
        output.note(extras.lack("plots", "The plot") or _draw(advice, plot))
    raise typer.Exit(0 if advice.choice else 1)


def _draw(advice: advisor.Advice, plot: Path) -> str:
    from sigmote.hashes.plot import draw

    draw(advice, plot)
    return f"The plot is in {plot}"
