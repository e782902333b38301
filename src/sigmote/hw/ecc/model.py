"""The `ecc` engine in Python, to the cycle. It runs the same words as the RTL.

As in the RTL, a result lands only after its latency, so a wrong schedule gives a wrong answer.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from sigmote.hw.ecc import constants
from sigmote.hw.ecc.assembler import Program
from sigmote.hw.ecc.curves import CURVES
from sigmote.hw.ecc.isa import (
    DIVIDE_CYCLES,
    JOB_CODES,
    JUMP_CYCLES,
    REGISTERS,
    SPACING,
    TEETH,
    Instruction,
    Op,
    Status,
)
from sigmote.hw.ecc.schedule import ScheduleError

_ONES = (1 << 256) - 1


def _rotate(number: int, width: int) -> int:
    """Each run of `width` bits, left by one."""
    tops = number & _ONES // ((1 << width) - 1) << width - 1
    return (number ^ tops) << 1 | tops >> width - 1


@dataclass(frozen=True)
class Result:
    status: Status
    words: tuple[int, ...]
    recovery: int
    cycles: int  # from the edge that takes the first word to the one that takes the last


class Engine:
    """One job, with a source and a sink that never wait."""

    def __init__(self, program: Program, job: int, curve: int, words: Sequence[int]):
        self.program, self.job, self.curve = program, job, curve
        self.inputs, self.outputs = deque(words), list[int]()
        self.registers = [_ONES] * REGISTERS
        self.landing: dict[int, tuple[int, int]] = {}
        self.address, self.back, self.count = JOB_CODES, 0, 0
        self.cycle = self.began = self.multiplier_free = self.divider_done = 0
        self.modulus = self.scalar = self.blind = self.quotient = self.recovery = 0
        self.status = Status.OK

    def run(self) -> Result:
        while True:
            word = self.program.words[self.address]
            self.address += 1
            for cycle in sorted(x for x in self.landing if x <= self.cycle):
                register, value = self.landing.pop(cycle)
                self.registers[register] = value
            self._issue(word, self.registers[word.a], self.registers[word.b])
            if word.op == Op.WRITE and word.target:
                good = self.status == Status.OK
                words = tuple(x * good for x in self.outputs)
                return Result(self.status, words, self.recovery * good, self.cycle - self.began)
            self.cycle += 1 + word.idle

    def _issue(self, word: Instruction, a: int, b: int) -> None:
        machine = self.program.machine
        if word.op in (Op.LOW, Op.HIGH):
            if self.cycle < self.multiplier_free:
                raise ScheduleError(f"the multiplier is busy at word {self.address - 1}")
            self.multiplier_free = self.cycle + machine.product_interval
        if latency := machine.latency(word.op):
            if self.cycle + latency in self.landing:
                raise ScheduleError(f"two results land at once after word {self.address - 1}")
            self.landing[self.cycle + latency] = word.target, self._compute(word, a, b) & _ONES
        self._act(word, a, b)

    def _compute(self, word: Instruction, a: int, b: int) -> int:
        top = self.scalar >> 255
        match word.op:
            case Op.ADD:
                return a + b - self.modulus * (a + b >= self.modulus)
            case Op.SUBTRACT:
                return a - b + self.modulus * (a < b)
            case Op.LESS:
                return -(a < b)
            case Op.PICK:
                return a if top & 1 else b
            case Op.PICK_CHANGED:
                return a if top in (1, 2) else b
            case Op.MULTIPLY:
                return a * b % CURVES[self.curve].p
            case Op.LOW:
                return a * b
            case Op.HIGH:
                return a * b >> 256
            case Op.CONSTANT:
                return constants.words()[constants.constant_address(self.curve, word.number)]
            case Op.TABLE:
                block, coordinate = divmod(word.number, 2)
                taps = ((block * TEETH + tooth + 1) * SPACING - 1 for tooth in range(TEETH))
                both = self.blind << 256 | self.scalar & _ONES
                digit = sum((both >> tap & 1) << tooth for tooth, tap in enumerate(taps))
                address = constants.table_address(self.curve, block, digit, coordinate)
                return constants.words()[address]
            case Op.RECALL:
                return self.blind if word.number else self.scalar
            case Op.QUOTIENT:
                return self.quotient
            case _:
                return self.inputs.popleft()

    def _act(self, word: Instruction, a: int, b: int) -> None:
        match word.op:
            case Op.DIVIDE:
                self.divider_done = self.cycle + DIVIDE_CYCLES
                try:
                    self.quotient = a * pow(b, -1, self.modulus) % self.modulus
                except ValueError:
                    self.quotient = 0
            case Op.AWAIT:
                self.cycle = max(self.cycle, self.divider_done)
            case Op.MODULUS:
                self.modulus = a
            case Op.SCALAR:
                self.scalar = a
            case Op.BLIND:
                self.blind = a % 2**64
            case Op.SHIFT if self.program.machine.defended:
                rotated = _rotate(self.scalar & _ONES, SPACING if word.number else 256)
                self.scalar = (self.scalar >> 255 & 1) << 256 | rotated
                self.blind = _rotate(self.blind, SPACING)
            case Op.SHIFT:
                self.scalar = (self.scalar & _ONES) << 1
            case Op.REQUIRE if not a & 1 and self.status == Status.OK:
                self.status = Status(word.target)
            case Op.RECOVERY:
                self.recovery = a & 1 | (b & 1) << 1
            case Op.WRITE:
                self.outputs.append(a)
                self.cycle += 1
            case Op.COUNT:
                self.count = word.number
            case Op.LOOP:
                self._jump(word.number if self.count else self.address)
                self.count -= 1
            case Op.JUMP:
                self._jump(word.number)
            case Op.CALL:
                self.back = self.address
                self._jump(word.number)
            case Op.RETURN:
                self._jump(self.back)
            case Op.START:
                self.began = self.cycle
                self._jump(self.program.machine.entry(self.job, self.curve))

    def _jump(self, address: int) -> None:
        self.address = address
        self.cycle += JUMP_CYCLES - 1
