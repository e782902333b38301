"""A signature on the processors that have no long multiply, or none that is trusted."""

from emulator.processors import PROCESSORS
from emulator.traced import Program, Request
from harness import Row

_NAMES = {"m0": "cortex-m0plus", "m3": "cortex-m3", "esp8266": "esp8266", "rv32i": "rv32i"}
_SECRET = bytes(range(1, 33))


def _instructions(program: Program, curve: str) -> int:
    return program.run([Request("sign", curve, _SECRET, _SECRET, _SECRET)])[0].instructions


def rows() -> list[Row]:
    found = []
    for short, name in _NAMES.items():
        for profile in ("tiny", "balanced"):
            program = Program(PROCESSORS[name], "gcc", profile)
            for curve in ("secp256k1", "p256"):
                row, cost = f"{short}_{profile}_{curve}_sign", _instructions(program, curve)
                found.append(Row(row, "instructions", cost, basis="simulated"))
    return found
