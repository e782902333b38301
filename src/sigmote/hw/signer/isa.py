"""The signer's jobs and instructions, as rtl/signer/signer_pkg.sv has them.

It has the `ecc` engine's sequencer and instruction word. Of that engine's `Op`s it runs the jumps,
ADD, SUBTRACT, LESS, PICK, MULTIPLY (Montgomery's), CONSTANT, TABLE, MODULUS, REQUIRE and RECOVERY.
"""

from dataclasses import dataclass
from enum import IntEnum

from sigmote.hw.ecc.isa import Machine, Op
from sigmote.hw.ecc.schedule import Kind

# The comb reads a scalar as 6 teeth, 43 bits apart.
TEETH, SPACING = 6, 43


class Job(IntEnum):
    SIGN = 0
    PUBLIC_KEY = 1
    GENERATE = 2
    IMPORT = 3
    SEAL = 4
    UNSEAL = 5
    SIGN_KNOWN = 6
    ERASE = 7


class Status(IntEnum):
    OK = 0
    BAD_KEY = 1
    BAD_NONCE = 2
    NO_KEY = 3
    BAD_SEAL = 4
    NO_ROOT = 5
    ENTROPY = 6
    FAULT = 7


class Own(IntEnum):
    """Instructions that `ecc` lacks, on codes that the signer has no other use for."""

    BEGIN = 7  # a hash
    PAD = 8  # its input ends
    ABSORB = 11
    ROOT = 12  # absorb the root secret
    TEETH = 14  # the digit is the comb's column of a that the loop's count names
    BIT = 15  # the digit ends in bit 2 count + `target` of a; PICK gives a if that is set
    ENTROPY = 18  # absorb eight samples
    SQUEEZE = 28  # a, exclusive-or the hash's next output
    MASK = 29  # the hash's next output; 1 if the defences are off


_HASHING = ("BEGIN", "PAD", "ABSORB", "ROOT", "ENTROPY", "SQUEEZE", "MASK")
_RESULTS = ("ADD", "SUBTRACT", "LESS", "PICK", "MULTIPLY", "CONSTANT", "TABLE", "SQUEEZE", "MASK")
_READS = {
    **dict.fromkeys(("ADD", "SUBTRACT", "MULTIPLY"), ("modulus",)),
    **dict.fromkeys(("PICK", "TABLE", "RECOVERY"), ("digit",)),
}
_WRITES = {
    **dict.fromkeys(_HASHING, ("hash",)),
    **dict.fromkeys(("TEETH", "BIT"), ("digit",)),
    "MODULUS": ("modulus",),
    "REQUIRE": ("status",),
}


@dataclass(frozen=True)
class Serial(Machine):
    """The sequencer waits for each instruction, so a schedule is an order and its registers."""

    def op(self, name: str) -> IntEnum:
        return Own[name] if name in Own.__members__ else Op[name]

    def kind(self, op: IntEnum) -> Kind:
        return Kind(
            op.name,
            int(op.name in _RESULTS),
            (("issue", 0),),
            reads=_READS.get(op.name, ()),
            writes=_WRITES.get(op.name, ()),
        )


MACHINE = Serial(small=True, registers=13)
