"""`sigmote hw export`: plain Verilog and timing constraints."""

from pathlib import Path
from typing import Annotated

import typer

from sigmote.cli import output
from sigmote.hw import export as kit
from sigmote.hw.design import Design

Folder = Annotated[Path, typer.Option("--output", metavar="FOLDER", help="Where the files go.")]
Clock = Annotated[float, typer.Option(help="The clock that the constraints ask for.")]


def write(name: str, design: Design, folder: Path, mhz: float, as_json: bool) -> None:
    with output.progress(f"Exporting {name}"):
        made = kit.write(design, folder, mhz)
    if as_json:
        output.print_json({"core": name, **made})
        return
    output.say(f"Wrote {made['verilog']} and {made['constraints']}")
    if made["memories"]:
        output.table(("memory", "words", "bits"), (each.values() for each in made["memories"]))
