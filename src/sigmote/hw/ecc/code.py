"""What the engine's programs are written with: numbers that add and multiply, and checks."""

from dataclasses import dataclass, replace
from enum import IntEnum

from sigmote.hw.ecc.constants import Constant
from sigmote.hw.ecc.isa import Machine, Op
from sigmote.hw.ecc.schedule import Block, Value


@dataclass(frozen=True)
class Number:
    code: "Code"
    value: Value

    def __add__(self, other: "Number") -> "Number":
        return self.code.do(Op.ADD, self, other)

    def __sub__(self, other: "Number") -> "Number":
        return self.code.do(Op.SUBTRACT, self, other)

    def __neg__(self) -> "Number":
        return self.code.zero - self

    def __mul__(self, other: "Number") -> "Number":
        return self.code.multiply(self, other)

    def __lt__(self, other: "Number") -> "Number":
        """A mask: all ones if it holds."""
        return self.code.do(Op.LESS, self, other)

    def __bool__(self) -> bool:
        raise TypeError("a program cannot branch on a number; use Code.select")


class Code:
    """One block of a program. `code["x"]` is a variable.

    With `montgomery`, a * b means a b / 2^256 modulo any odd modulus, and numbers stand for
    themselves over 2^256. Without, it means a b modulo the named curve's prime.
    """

    def __init__(self, machine: Machine, montgomery: bool):
        self.machine = machine
        self.montgomery = montgomery
        self.block = Block(copy=replace(machine.kind(Op.PICK), reads=()))

    def do(self, op: IntEnum, *operands: Number, immediate: int = 0) -> Number:
        values = (operand.value for operand in operands)
        return Number(self, self.block.op(self.machine.kind(op), *values, immediate=immediate))

    def __getitem__(self, name: str) -> Number:
        return Number(self, self.block[name])

    def __setitem__(self, name: str, number: Number) -> None:
        self.block[name] = number.value

    def constant(self, index: int) -> Number:
        return self.do(Op.CONSTANT, immediate=index)

    @property
    def zero(self) -> Number:
        return self.constant(Constant.ZERO)

    @property
    def one(self) -> Number:
        return self.constant(Constant.ONE)

    def multiply(self, a: Number, b: Number) -> Number:
        if self.montgomery:
            # q m has the same lower half as a b, so the upper halves give (a b - q m) / 2^256.
            q = self.do(Op.LOW, a, self.do(Op.LOW, b, self["m_inverse"]))
            return self.do(Op.HIGH, a, b) - self.do(Op.HIGH, q, self["m"])
        if self.one in (a, b):
            return b if a == self.one else a
        return self.do(Op.MULTIPLY, a, b)

    def enter(self, plain: Number) -> Number:
        """The number that stands for a plain value."""
        return plain * self["m_square"] if self.montgomery else plain

    def use_modulus(self, first: Constant) -> None:
        self["m"], self["m_inverse"], self["m_square"] = (
            self.constant(first + i) for i in range(3)
        )
        self.do(Op.MODULUS, self["m"])

    def is_zero(self, number: Number) -> Number:
        return number < self.one

    def require(self, mask: Number, otherwise: IntEnum) -> None:
        """The job goes on either way, and takes as long; a failed one returns zeros."""
        self.do(Op.REQUIRE, mask, immediate=otherwise)

    def require_scalar(self, number: Number, otherwise: IntEnum) -> None:
        self.require(self.zero < number, otherwise)
        self.require(number < self.constant(Constant.N), otherwise)

    def select(self, mask: Number, *pairs: tuple[Number, Number]) -> list[Number]:
        """The first of each pair if the mask is set, else the second. Overwrites the scalar."""
        self.do(Op.SCALAR, mask)
        return [self.do(Op.PICK, *pair) for pair in pairs]
