"""`sigmote cid`: the IPFS address of a file."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sigmote import ipfs
from sigmote.cli import output

app = typer.Typer()


@app.command()
def cid(
    file: Annotated[Path, typer.Argument(help="Any file; - is standard input.")],
    cid_version: Annotated[
        int, typer.Option(help="0 gives Qm..., as a plain `ipfs add` does; 1 gives baf...")
    ] = 0,
    raw_leaves: Annotated[
        bool | None,
        typer.Option(
            "--raw-leaves/--no-raw-leaves", help="Store chunks bare, as version 1 does by default."
        ),
    ] = None,
    chunk_size: Annotated[int, typer.Option(help="The bytes in a chunk.")] = 262144,
    max_links: Annotated[int, typer.Option(help="The most children of one IPFS block.")] = 174,
    add: Annotated[
        str | None, typer.Option(metavar="URL", help="Store the file through this kubo API too.")
    ] = None,
    json: output.Json = False,
) -> None:
    """Compute a file's IPFS address, without a node.

    Example: sigmote cid photo.jpg
    """
    layout = ipfs.Layout(cid_version, raw_leaves, chunk_size, max_links)
    content = sys.stdin.buffer if str(file) == "-" else file
    with output.progress("Bytes", file.stat().st_size if file.is_file() else None) as advance:
        if add:
            with ipfs.Node(add) as node:
                address = node.add(content, layout, advance)
        else:
            address = ipfs.cid(content, layout, advance)
    if json:
        output.print_json({"cid": str(address), "binary": f"0x{address.binary.hex()}"})
    else:
        output.say(str(address))
