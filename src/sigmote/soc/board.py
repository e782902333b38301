"""Builds a chip and its image into a bitstream for the ULX3S."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from sigmote.errors import SigmoteError
from sigmote.hw import design
from sigmote.hw.fpga import flow, parts
from sigmote.soc import MHZ, firmware, simulation
from sigmote.soc.chip import Chip

NAME = "ULX3S 85F"
PART = "LFE5U-85F-6BG381"
BITSTREAM_START = rb"\xff\x00Part: LFE5U"
_LONGEST_BOOT = 60_000_000


def build(image: bytes, chip: Chip) -> tuple[bytes, dict[str, Any]]:
    """The bitstream, and what it uses. An image that a copy of the chip refuses is not built."""
    trial = simulation.run(image, replace(chip), max_cycles=_LONGEST_BOOT)
    if not trial.booted:
        trial.check()
    # The root secret is in every product of the tools, so none of them goes to the cache.
    with tempfile.TemporaryDirectory(prefix="sigmote-soc-") as name:
        folder, board = Path(name), design.load("soc_ulx3s")
        contents = firmware.write_rom(folder), *chip.write_memories(folder, image)
        board = replace(board, headers=board.headers + contents)
        result = flow.route(board, parts.find(PART), pins=board.folder / "ulx3s.lpf", keep=folder)
        bitstream = Path(result.pop("bitstream")).read_bytes()
    if result["mhz"] < MHZ:
        raise SigmoteError(
            f"the routed design reaches {result['mhz']} MHz of the board's {MHZ}",
            "shorten the longest path of your changes to the RTL",
        )
    del result["log"]
    return bitstream, {"board": NAME, **result}
