"""`sigmote hw route`: place and route for an ECP5."""

from typing import Annotated, Literal

import typer

from sigmote.cli import output
from sigmote.hw import cores, ecp5


def route(
    name: Annotated[
        Literal["small"], typer.Argument(metavar="CORE", help="small, the core that fits the chip.")
    ],
    as_json: output.Json = False,
) -> None:
    """Place and route a core for a Lattice ECP5. The first run takes minutes.

    Example: sigmote hw route small
    """
    with output.progress(f"Placing and routing {name}"):
        result = {"core": name, **ecp5.route(cores.find(name).load())}
    if as_json:
        output.print_json(result)
        return
    rows = ((key, f"{result[key]:,}", f"{most:,}") for key, most in result["available"].items())
    output.table((result["device"], "used", "of"), rows)
    output.say(f"Up to {result['clock_mhz']} MHz, in nextpnr's estimate with wires.")
