"""Write the programs and constants of `ecc` and `signer` into their folders `generated`.

Usage: ecc_roms.py [--check | --list]
"""

import sys
from pathlib import Path

from sigmote.hw.ecc import constants, programs, rom
from sigmote.hw.ecc.assembler import Program
from sigmote.hw.ecc.isa import DEFENDED, FULL, INSTRUCTION_BITS, SMALL, SMALL_DEFENDED, with_parity
from sigmote.hw.signer import constants as signer_constants
from sigmote.hw.signer import programs as signer_programs

FOLDER = Path(__file__).resolve().parent.parent / "rtl"
SOURCE = "scripts/ecc_roms.py"


Rom = tuple[list[int], int]  # the words and their width


def encoded(program: Program) -> Rom:
    return [word.encode() for word in program.words], INSTRUCTION_BITS


def guarded(words: list[int], width: int) -> Rom:
    return [with_parity(word, width) for word in words], width + 1


def files() -> dict[Path, str]:
    roms = {
        "ecc_constants": (constants.words(), 256, 9),
        "ecc_program": (*encoded(programs.assemble(FULL)), 11),
        "ecc_small_program": (*encoded(programs.assemble(SMALL)), 11),
        "ecc_defended_program": (*encoded(programs.assemble(DEFENDED)), 11),
        "ecc_small_defended_program": (*encoded(programs.assemble(SMALL_DEFENDED)), 11),
        "signer_program": (*encoded(signer_programs.assemble()), 9),
        "signer_constants": (*guarded(signer_constants.words(), 32), 11),
        "signer_moduli": (*guarded(signer_constants.moduli(), 32), 6),
    }
    return {
        FOLDER / name.partition("_")[0] / f"generated/{name}.sv": rom.module(name, *shape, SOURCE)
        for name, shape in roms.items()
    }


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
