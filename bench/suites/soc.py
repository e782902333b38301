"""The SoC in RTL: its cycles beside the virtual platform's, its boot, and its size on a board.

Arguments: any of `software`, `hashes`, `signer`, `boot` and `board`; or none for all. `board` takes
minutes.
"""

from collections.abc import Iterator
from dataclasses import asdict

from harness import Result, Row
from sigmote.keystore import Key
from sigmote.platform.fields import choice
from sigmote.soc import MHZ, board, comparison, firmware, image, simulation
from sigmote.soc.chip import Chip

PARTS = "software", "hashes", "signer", "boot", "board"


def _sensor(curve: str) -> tuple[bytes, Chip]:
    key = Key(curve, bytes(range(32)))
    chip = Chip.trusting(key.public_key)
    chip.root_secret = bytes(range(32, 64))
    return image.sign(firmware.program(firmware.examples()["sensor"]), key, 1), chip


def _rows(part: str) -> Iterator[Row]:
    if part == "board":
        found = board.build(*_sensor("secp256k1"))[1]
        yield Row("soc_board", "LUT", found["lut"], basis="estimated", details=found)
    elif part == "boot":
        for curve in "secp256k1", "p256":
            signed, chip = _sensor(curve)
            ran = simulation.run(signed, chip, seed=1)
            ran.check()
            about = {"image": len(signed), "rom": len(firmware.rom())}
            about["ms"] = round(ran.boot_cycles / MHZ / 1000)
            yield Row(f"soc_{curve}", "cycles", ran.boot_cycles, basis="simulated", details=about)
    else:
        both = comparison.compare(firmware.examples()[part])
        yield Row(f"soc_{part}", "cycles", both.rtl_cycles, basis="simulated", details=asdict(both))


def run(arguments: list[str]) -> Result:
    parts = [choice("the part", each, PARTS) for each in arguments or PARTS]
    return Result([row for part in parts for row in _rows(part)])
