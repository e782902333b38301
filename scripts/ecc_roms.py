"""Write the `ecc` engine's programs and constants into rtl/ecc/generated/.

Usage: ecc_roms.py [--check | --list]
"""

import sys
from pathlib import Path

from sigmote.hw.ecc import constants, programs, rom
from sigmote.hw.ecc.isa import FULL, SMALL, Machine

FOLDER = Path(__file__).resolve().parent.parent / "rtl/ecc/generated"
SOURCE = "scripts/ecc_roms.py"


def encoded(machine: Machine) -> list[int]:
    return [word.encode() for word in programs.assemble(machine).words]


def files() -> dict[Path, str]:
    roms = {
        "ecc_constants": (constants.words(), 256, 9),
        "ecc_program": (encoded(FULL), 28, 10),
        "ecc_small_program": (encoded(SMALL), 28, 11),
    }
    return {FOLDER / f"{name}.sv": rom.module(name, *shape, SOURCE) for name, shape in roms.items()}


def main(arguments: list[str]) -> int:
    if arguments == ["--list"]:
        print(programs.assemble(FULL).listing())
        return 0
    if arguments not in ([], ["--check"]):
        print(__doc__, file=sys.stderr)
        return 2
    stale = {k: text for k, text in files().items() if not k.exists() or k.read_text() != text}
    for path, text in stale.items():
        if arguments:
            print(f"{path.name} is stale; run {SOURCE}", file=sys.stderr)
        else:
            path.write_text(text)
    return 1 if arguments and stale else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
