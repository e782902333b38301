"""Turns blocks of field operations into the instructions of rtl/verifier/verifier_pkg.sv."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from sigmote.hw.ecc.schedule import Block, Issue, Kind, ScheduleError, Value, schedule

PRODUCT_LATENCY = 10  # of ecc_product and ecc_fold
ADD_LATENCY = 2  # of ecc_add
ACCESS = 3  # cycles to issue, address the registers and choose the operands

PRODUCTS, SUMS = 0, 1  # the banks
BANK = 64
LONGEST_DELAY = 31
ROM_WORDS = 1024
RING_REGISTERS = 60
RING_ROM_WORDS = 512


class Kinds(NamedTuple):
    multiply: Kind
    plus: Kind  # From here on, in the order of add_e.
    minus: Kind
    compare: Kind
    load: Kind
    store: Kind


def _kinds(product_latency: int, sum_latency: int, sums: int) -> Kinds:
    plus = Kind("plus", sum_latency, (("adder", 0),), sums, commutes=True)
    minus = replace(plus, name="minus", commutes=False)
    return Kinds(
        Kind("multiply", product_latency, (("multiplier", 0),), PRODUCTS, commutes=True),
        plus,
        minus,
        replace(minus, name="compare", writes=("flags",)),
        replace(minus, name="load"),
        replace(minus, name="store", latency=0),
    )


class Area(IntEnum):
    KEY = 0
    GENERATOR = 1
    JOB = 2
    CONSTANT = 3


class Flow(IntEnum):
    JUMP = 0
    IF_EQUAL = 1
    UNLESS_EQUAL = 2
    UNLESS_LESS = 3
    OUTER = 4
    INNER = 5
    FINISH = 6


def place(area: Area, word: int, column: int | None = None) -> int:
    """With a column, the place is in the comb's current row."""
    return area << 5 | word | (0 if column is None else 16 | column << 2)


@dataclass(frozen=True)
class Instruction:
    delay: int
    product: Issue | None = None
    sum: Issue | None = None
    flow: Flow | None = None
    limit: int = 0
    target: str | None = None


class Code(Block):
    """A block whose variables stay each in its own bank."""

    def __init__(self, registers: dict[str, int], kinds: Kinds) -> None:
        super().__init__({"+": kinds.plus, "-": kinds.minus, "*": kinds.multiply})
        self._registers, self._kinds = registers, kinds

    def __setitem__(self, name: str, value: Value) -> None:
        bank = self._registers[name] // BANK
        if not value.kind or value.kind.bank != bank or value in self.outputs.values():
            plus, multiply = self._kinds.plus, self._kinds.multiply
            kind, neutral = (plus, "zero") if bank == plus.bank else (multiply, "one")
            # The immediate keeps two copies of one value apart.
            value = self.op(kind, value, self[neutral], immediate=self._registers[name])
        super().__setitem__(name, value)

    def load(self, where: int) -> Value:
        return self.op(self._kinds.load, immediate=where)

    def store(self, where: int, value: Value) -> None:
        self.op(self._kinds.store, value, immediate=where)

    def compare(self, a: Value, b: Value) -> None:
        self.op(self._kinds.compare, a, b)


def _rotate(issues: list[Issue], free: dict[int, range]) -> Iterator[list[Issue]]:
    """Each cycle's issues. The scheduler reuses a register in the cycle of its last read; swapping
    each result with the bank's spare register puts that off by a cycle, so words stay whole."""
    names = list(range(2 * BANK))
    spares = {bank: registers.stop for bank, registers in free.items()}
    for _, cycle in groupby(issues, key=lambda issue: issue.cycle):
        word = [replace(x, operands=tuple(names[each] for each in x.operands)) for x in cycle]
        for index, each in enumerate(word):
            bank = each.kind.bank
            if each.result is not None and each.result in free[bank]:
                names[each.result], spares[bank] = spares[bank], names[each.result]
                word[index] = replace(each, result=names[each.result])
        yield word


def _halves(issues: list[Issue]) -> tuple[Issue | None, Issue | None]:
    product = next((x for x in issues if x.kind.name == "multiply"), None)
    return product, next((x for x in issues if x is not product), None)


def _words(issues: list[Issue]) -> Iterator[tuple[Issue | None, Issue | None]]:
    """The two halves of a word are granted apart, so neither may overwrite the other's operand."""
    product, sum_ = _halves(issues)
    if not product or not sum_:
        yield product, sum_
    elif sum_.result in product.operands and product.result in sum_.operands:
        raise ScheduleError("two operations of one cycle overwrite each other's operands")
    elif sum_.result in product.operands:
        yield from [(product, None), (None, sum_)]
    elif product.result in sum_.operands:
        yield from [(None, sum_), (product, None)]
    else:
        yield product, sum_


class Program:
    """For verifier_pool.sv, whose contexts may have to wait in any cycle."""

    kinds = _kinds(ACCESS + PRODUCT_LATENCY, ACCESS + ADD_LATENCY, SUMS)
    rom_words = ROM_WORDS

    def __init__(self, products: list[str], sums: list[str]) -> None:
        """The variables that each bank holds."""
        self.registers = {name: index for index, name in enumerate(products)}
        self.registers |= {name: BANK + index for index, name in enumerate(sums)}
        self._free = {
            bank: range(bank * BANK + len(names), (bank + 1) * BANK - 1)
            for bank, names in ((PRODUCTS, products), (SUMS, sums))
        }
        self.instructions: list[Instruction] = []
        self.labels: dict[str, int] = {}
        self._owed = 0  # idle cycles until every result has landed

    def label(self, name: str) -> str:
        self.labels[name] = len(self.instructions)
        return name

    def _emit(self, instruction: Instruction) -> None:
        delay = instruction.delay + self._owed
        self._owed = 0
        if delay > LONGEST_DELAY or len(self.instructions) == self.rom_words:
            raise ScheduleError("the program does not fit the verifier's instructions")
        self.instructions.append(replace(instruction, delay=delay))

    def _plan(self, code: Code) -> tuple[list[tuple[int, Issue | None, Issue | None]], int]:
        """Each word with its cycle, and the block's length."""
        planned = schedule(code, self.registers, self._free, elastic=True, attempts=6)
        cycles = _rotate(planned.issues, self._free)
        return [(x[0].cycle, *word) for x in cycles for word in _words(x)], planned.cycles

    @contextmanager
    def block(self) -> Iterator[Code]:
        code = Code(self.registers, self.kinds)
        yield code
        words, cycles = self._plan(code)
        now = 0
        for cycle, product, sum_ in words:
            self._emit(Instruction(max(cycle - now, 0), product, sum_))
            now = cycle + 1
        self._owed = cycles - now

    def flow(self, flow: Flow, target: str | None = None, limit: int = 0) -> None:
        """Without a target, a jump lands on the next instruction."""
        if flow in (Flow.IF_EQUAL, Flow.UNLESS_EQUAL, Flow.UNLESS_LESS):
            self._owed += 1  # The flags are written a cycle after a register would be read.
        self._emit(Instruction(0, flow=flow, limit=limit, target=target))

    @contextmanager
    def loop(self, counter: Flow, last: int) -> Iterator[None]:
        """Repeat until the counter has had the value `last`; it is 0 afterwards."""
        top = self.label(f"loop{len(self.instructions)}")
        yield
        self.flow(counter, top, last)

    def address(self, index: int) -> int:
        """Where the instruction at `index` jumps to."""
        target = self.instructions[index].target
        return index + 1 if target is None else self.labels[target]

    def encode(self) -> list[int]:
        def operands(issue: Issue | None) -> int:
            if issue is None:
                return 0
            a, b, *_ = *issue.operands, 0, 0
            b = issue.immediate if issue.kind in (self.kinds.load, self.kinds.store) else b
            return (issue.result or 0) % BANK << 14 | a << 7 | b

        words = []
        for index, each in enumerate(self.instructions):
            if each.flow is None:
                left = bool(each.product) << 20 | operands(each.product)
            else:
                left = each.flow << 16 | each.limit << 10 | self.address(index)
            right = self.kinds.index(each.sum.kind) << 20 | operands(each.sum) if each.sum else 0
            words.append(each.delay << 44 | left << 23 | right)
        return words


class RingProgram(Program):
    """For verifier_ring.sv. Its cycle is a round of the ring. It has one bank and never waits."""

    kinds = _kinds(2, 1, PRODUCTS)
    rom_words = RING_ROM_WORDS

    def __init__(self, variables: list[str]) -> None:
        super().__init__(variables, [])

    def _plan(self, code: Code) -> tuple[list[tuple[int, Issue | None, Issue | None]], int]:
        free = {PRODUCTS: range(len(self.registers), RING_REGISTERS)}
        planned = schedule(code, self.registers, free, attempts=40)
        cycles = groupby(planned.issues, key=lambda issue: issue.cycle)
        return [(cycle, *_halves(list(issues))) for cycle, issues in cycles], planned.cycles
