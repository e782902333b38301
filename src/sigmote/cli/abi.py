"""`sigmote abi`: code for a contract of one's own."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from sigmote._core import outputs
from sigmote.abi import interface
from sigmote.abi.header import default_prefix, generate
from sigmote.cli import output

app = typer.Typer(no_args_is_help=True)

_EARLIER = re.compile(rb"/\* Made by `sigmote abi header`")


@app.callback()
def abi() -> None:
    """Make code for a contract of your own.

    Example: sigmote abi header Thermostat.json --output thermostat.h
    """


@app.command()
def header(
    file: Annotated[
        Path, typer.Argument(help="A JSON ABI, or a compiler's artifact; - is standard input.")
    ],
    target: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write the header here, not to standard output."),
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(help="The start of every C name; the contract's name by default.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The contract to take from a file that has several.")
    ] = None,
    json: output.Json = False,
) -> None:
    """Write a C header with a typed function for each call, result, event and error.

    Example: sigmote abi header Thermostat.json --output thermostat.h
    """
    contract, entries = interface.load(file, name)
    made = generate(entries, prefix or default_prefix(contract))
    if target:
        with outputs.replacing(target, _EARLIER) as out:
            out.write(made.text)
    if json:
        output.print_json({"functions": made.functions, "header": made.text})
    elif target:
        output.note(f"Wrote {len(made.functions)} functions to {target}.")
    else:
        sys.stdout.write(made.text)
