"""The instructions of the `ecc` engine, as rtl/ecc/ecc_pkg.sv has them, and their timing."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from sigmote.hw.ecc.schedule import Kind

REGISTERS = 64
MOST_IDLE = 31
JUMP_CYCLES = 2  # the word fetched after a jump is dropped
DIVIDE_CYCLES = 648  # from DIVIDE to the AWAIT that it lets through

# The comb reads the scalar as 4 blocks of 4 teeth, 16 bits apart.
BLOCKS, TEETH, SPACING = 4, 4, 16


class Job(IntEnum):
    SIGN = 0
    VERIFY = 1
    PUBLIC_KEY = 2
    MULTIPLY = 3
    MULTIPLY_ANY = 4


JOB_CODES = 8  # the ROM begins with a jump for each; a reset starts just after them
SPLIT_ENTRY = 5  # the jump that MULTIPLY takes on secp256k1, if the machine `splits`


class Status(IntEnum):
    OK = 0
    BAD_KEY = 1
    BAD_NONCE = 2
    BAD_POINT = 3
    BAD_SIGNATURE = 4
    INFINITY = 5
    BAD_CURVE = 6
    BAD_OP = 7
    FAULT = 7  # a defended engine's check failed


class Op(IntEnum):
    NOP = 0
    ADD = 1  # a + b modulo the modulus
    SUBTRACT = 2
    LESS = 3  # all ones if a < b, else 0
    PICK = 4  # a if the scalar's top bit is set, else b
    PICK_CHANGED = 5  # a if that bit differs from the one last shifted out, else b
    MULTIPLY = 6  # a * b modulo the job's named prime
    LOW = 7  # the halves of a * b
    HIGH = 8
    CONSTANT = 9  # of the job's curve
    TABLE = 10  # a coordinate of the comb's point for a block of the scalar
    QUOTIENT = 11
    DIVIDE = 12  # begin a / b modulo the modulus
    MODULUS = 13
    SCALAR = 14
    SHIFT = 15  # a defended engine rotates: the whole scalar, or with 1 each tooth's 16 bits
    REQUIRE = 16  # if a is even, the job fails with the status in `target`, unless it has already
    RECOVERY = 17  # the recovery id, from the low bits of a and b
    FORGET = 18  # wipe the divider and the recovery id
    READ = 19
    WRITE = 20  # `target` marks the last word
    AWAIT = 21  # the divider
    COUNT = 22
    LOOP = 23  # jump, unless the count has run out
    JUMP = 24
    CALL = 25
    RETURN = 26
    START = 27  # read a job's first word, and jump to the address that is its code
    BLIND = 28  # the low 64 bits of a are the scalar of the comb's fifth block
    RECALL = 29  # the scalar; or with 1, that one


INSTRUCTION_BITS = 29


def with_parity(word: int, bits: int) -> int:
    """The word, under one more bit that makes the number of ones even."""
    return (word.bit_count() & 1) << bits | word


class Instruction(NamedTuple):
    op: IntEnum  # an Op, or one of a machine's own
    idle: int = 0  # cycles without an issue after this one
    target: int = 0
    a: int = 0
    b: int = 0

    @classmethod
    def with_number(cls, op: IntEnum, number: int, target: int = 0) -> "Instruction":
        if not 0 <= number < REGISTERS**2:
            raise ValueError(f"{number} does not fit an instruction")
        return cls(op, 0, target, *divmod(number, REGISTERS))

    @property
    def number(self) -> int:
        return self.a * REGISTERS + self.b

    def encode(self) -> int:
        fields = self.op << 23 | self.idle << 18 | self.target << 12 | self.number
        return with_parity(fields, INSTRUCTION_BITS - 1)


@dataclass(frozen=True)
class Machine:
    """A configuration of the engine. The small one has no MULTIPLY and no divider."""

    small: bool
    defended: bool = False
    registers: int = REGISTERS

    def op(self, name: str) -> IntEnum:
        return Op[name]

    @property
    def splits(self) -> bool:
        return not (self.small or self.defended)

    def entry(self, job: int, curve: int) -> int:
        """The address at which a job starts."""
        if not self.splits or job not in (Job.MULTIPLY, SPLIT_ENTRY):
            return job
        return JOB_CODES - 1 if job == SPLIT_ENTRY else job if curve else SPLIT_ENTRY

    @property
    def product_interval(self) -> int:
        return 18 if self.small else 1

    def latency(self, op: IntEnum) -> int:
        """Cycles from an issue to that of an instruction that reads its result; 0 without one."""
        if op in (Op.LOW, Op.HIGH):
            return 19 if self.small else 7
        return _LATENCIES.get(op, 0)

    def kind(self, op: IntEnum) -> Kind:
        latency = self.latency(op)
        uses = [("issue", 0)] + [("write", latency)] * (latency > 0)
        if op in (Op.LOW, Op.HIGH):
            uses += [("multiplier", cycle) for cycle in range(self.product_interval)]
        return Kind(
            op.name,
            latency,
            tuple(uses),
            reads=_READS.get(op, ()),
            writes=_WRITES.get(op, ()),
            commutes=op in (Op.ADD, Op.MULTIPLY, Op.LOW, Op.HIGH),
        )


FULL, SMALL = Machine(small=False), Machine(small=True)
DEFENDED, SMALL_DEFENDED = Machine(small=False, defended=True), Machine(small=True, defended=True)

_LATENCIES: dict[IntEnum, int] = {
    **dict.fromkeys((Op.READ, Op.START), 1),
    **dict.fromkeys((Op.PICK, Op.PICK_CHANGED, Op.QUOTIENT, Op.RECALL), 2),
    **dict.fromkeys((Op.ADD, Op.SUBTRACT, Op.LESS, Op.CONSTANT, Op.TABLE), 3),
    Op.MULTIPLY: 11,
}
_READS: dict[IntEnum, tuple[str, ...]] = {
    **dict.fromkeys((Op.ADD, Op.SUBTRACT, Op.DIVIDE), ("modulus",)),
    **dict.fromkeys((Op.PICK, Op.PICK_CHANGED, Op.TABLE, Op.RECALL), ("scalar",)),
}
_WRITES: dict[IntEnum, tuple[str, ...]] = {
    **dict.fromkeys((Op.DIVIDE, Op.QUOTIENT, Op.FORGET), ("divider",)),
    **dict.fromkeys((Op.SCALAR, Op.SHIFT, Op.BLIND), ("scalar",)),
    Op.MODULUS: ("modulus",),
    Op.REQUIRE: ("status",),
}
