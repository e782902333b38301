"""`sigmote key request`."""

from pathlib import Path
from typing import Annotated

import typer

from sigmote import keystore
from sigmote.cli import output


def request(
    file: Annotated[Path, typer.Argument(help="A keystore file with a P-256 key.")],
    name: Annotated[
        str | None, typer.Option(help="The common name; the key's address by default.")
    ] = None,
    as_json: output.Json = False,
) -> None:
    """Print a certificate signing request, for the CA of a Fabric network.

    Example: sigmote key request device.json --name sensor-7 > sensor-7.csr
    """
    from sigmote.fabric import identity

    key = keystore.load(file)
    pem = identity.signing_request(key, name).decode()
    if as_json:
        output.print_json({"address": key.address, "request": pem})
    else:
        print(pem, end="")
