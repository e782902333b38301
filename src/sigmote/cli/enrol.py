"""`sigmote key enrol`: what a device does with sigmote/enrol.h, for a key in a file."""

from pathlib import Path
from typing import Annotated

import typer

from sigmote import keystore
from sigmote.cli import output
from sigmote.devices import enrolment, ids


def enrol(
    file: Annotated[Path, typer.Argument(help="A keystore file.")],
    device_id: Annotated[
        str | None, typer.Option("--id", help="The id to ask for: a short name, or 32 hex digits.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Print a signed enrolment record, which `sigmote device add` takes. It holds no secret.

    Example: sigmote key enrol device.json --id greenhouse-1 >> fleet.txt
    """
    device = ids.parse(device_id) if device_id else None
    record = enrolment.make(keystore.load(file), device)
    if as_json:
        output.print_json({"record": record})
    else:
        print(record)
