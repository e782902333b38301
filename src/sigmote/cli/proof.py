"""`sigmote proof`: write a proof, and check one without a node."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sigmote.cli import connection, output, readings, verdict
from sigmote.cli.settings import flag, gathered
from sigmote.cli.wording import spoken
from sigmote.settings import Stored

app = typer.Typer(
    no_args_is_help=True,
    help="""Hand someone a proof of a device's rows, which they can check without a node.

    Example: sigmote proof export --device truck-7 --since 2026-03-01 --output trip.html
    """,
)

_EXPORT = {
    "device": flag(list[str], "The device: its id or a key.", metavar="DEVICE"),
    **connection.PERIOD,
    "timezone": flag(str, "The zone of those two times, if they name none.", metavar="ZONE"),
    "output": flag(Path, "The proof. A name that ends in .html makes a page.", metavar="FILE"),
    "decrypt_with": verdict.CHOICE["decrypt_with"],
    "include_shared": flag(
        bool, "Add the paths to blocks that disclose other rows too.", "--include-shared"
    ),
    "include_names": flag(
        bool, "Add the earlier batch that names the channels, with its rows.", "--include-names"
    ),
}
_CHECK = {
    "trust": flag(
        list[str], "The device's public key, or a block's hash. May be repeated.", metavar="HEX"
    ),
    "accept_corrections": flag(bool, "Pass in spite of corrected rows.", "--accept-corrections"),
    "csv": flag(Path, "Write the proof's rows as CSV; - prints them.", metavar="FILE"),
}


@app.command()
@gathered(_EXPORT | connection.ARCHIVE | connection.flags("admin_key"))
def export(context: typer.Context, flags: dict[str, Any], as_json: output.Json = False) -> None:
    """Write one file that proves a device's rows during a period.

    Example: sigmote proof export --device truck-7 --since 2026-03-01 --output trip.html
    """
    with connection.session(context, flags) as session:
        made = session.export_proof()
    if as_json:
        output.print_json(made.to_json())
    else:
        output.verbatim(made.words(spoken))


@app.command()
@gathered(_CHECK | readings.FLAGS)
def check(
    context: typer.Context,
    flags: dict[str, Any],
    proof: Annotated[Path, typer.Argument(metavar="PROOF", help="A proof, or its page.")],
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="Readings to compare with it.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Check a proof, and FILE against it. This needs no network, key or settings.

    Example: sigmote proof check trip.html trip.csv --trust 0x04a1...
    """
    from sigmote.session import Session

    printed, stored = verdict.printed(flags, json=as_json), Stored.if_sound(output.note)
    with Session(connection.typed(context, flags), stored, connection.listener()) as session:
        result = session.check_proof(proof, file, **printed)
    if as_json:
        output.print_json(result.to_json())
    else:
        output.verbatim(result.words(spoken), aside=bool(printed))
    raise typer.Exit(not result.passed)


@app.command()
def checker(
    file: Annotated[Path, typer.Argument(metavar="FILE")] = Path("checker.html"),
    as_json: output.Json = False,
) -> None:
    """Write the empty page that checks any proof which is dropped onto it.

    Example: sigmote proof checker checker.html
    """
    from sigmote._core import outputs
    from sigmote.proof import page

    with outputs.replacing(file, page.EMPTY) as out:
        out.write(page.empty().decode())
    if as_json:
        output.print_json({"output": str(file)})
    else:
        output.verbatim(f"Wrote {file}. Open it in a browser, and drop a proof onto it.")
