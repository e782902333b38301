"""Gives each operation of a straight run of code its cycle and its registers.

The machine is described by its `Kind`s of operation alone. It has no interlocks: a result may be
read from `latency` cycles after its operation was issued, and only the schedule sees to that.
"""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sigmote.errors import SigmoteError


class ScheduleError(SigmoteError):
    """A block that does not fit the machine."""


@dataclass(frozen=True)
class Kind:
    name: str
    latency: int  # 0 if there is no result
    uses: tuple[tuple[str, int], ...] = ()  # resources, each for the cycle so long after the issue
    bank: int = 0  # where the result goes
    reads: tuple[str, ...] = ()  # hidden state, whose reads and writes keep their order
    writes: tuple[str, ...] = ()
    commutes: bool = False


@dataclass(eq=False)
class Value:
    """An operation and its result, or what `variable` held when the block began."""

    block: "Block"
    kind: Kind | None = None
    operands: tuple["Value", ...] = ()
    immediate: int = 0
    variable: str | None = None

    def __add__(self, other: "Value") -> "Value":
        return self.block.op(self.block.arithmetic["+"], self, other)

    def __sub__(self, other: "Value") -> "Value":
        return self.block.op(self.block.arithmetic["-"], self, other)

    def __mul__(self, other: "Value") -> "Value":
        return self.block.op(self.block.arithmetic["*"], self, other)


class Block:
    """Straight code. Variables, `block[name]`, keep their values from one block to the next.

    An operation that was done before is not done again, and one that nothing needs is dropped.
    `copy` is an operation that returns its one operand, for a value that two variables take.
    """

    def __init__(self, arithmetic: Mapping[str, Kind] | None = None, copy: Kind | None = None):
        self.arithmetic = arithmetic or {}
        self.operations: list[Value] = []
        self.inputs: dict[str, Value] = {}
        self.outputs: dict[str, Value] = {}
        self._copy = copy
        self._known: dict[object, Value] = {}
        self._versions: dict[str, int] = {}

    def op(self, kind: Kind, *operands: Value, immediate: int = 0) -> Value:
        versions = tuple(self._versions.get(state, 0) for state in kind.reads)
        key = kind, frozenset(operands) if kind.commutes else operands, immediate, versions
        if key in self._known:
            return self._known[key]
        value = Value(self, kind, operands, immediate)
        self.operations.append(value)
        if kind.latency and not kind.writes:
            self._known[key] = value
        for state in kind.writes:
            self._versions[state] = len(self.operations)
        return value

    def __getitem__(self, name: str) -> Value:
        if name in self.outputs:
            return self.outputs[name]
        return self.inputs.setdefault(name, Value(self, variable=name))

    def __setitem__(self, name: str, value: Value) -> None:
        self.outputs.pop(name, None)
        if value.variable == name:
            return
        if value.kind is None or value in self.outputs.values():
            if self._copy is None:
                raise ScheduleError(f"{name} takes another variable's value; give the block a copy")
            value = Value(self, self._copy, (value,))
            self.operations.append(value)
        self.outputs[name] = value


@dataclass(frozen=True)
class Issue:
    cycle: int
    kind: Kind
    result: int | None
    operands: tuple[int, ...]
    immediate: int


@dataclass(frozen=True)
class Schedule:
    issues: list[Issue]
    cycles: int  # from here on, every result may be read


@dataclass(eq=False)
class _Node:
    value: Value
    kind: Kind
    after: dict["_Node", int] = field(default_factory=dict)  # least distances from earlier nodes
    before: list["_Node"] = field(default_factory=list)
    height: int = 0  # cycles from its issue to the end of the block, at least

    def follow(self, other: "_Node", distance: int) -> None:
        if other not in self.after:
            other.before.append(self)
        self.after[other] = max(distance, self.after.get(other, 0))


def _graph(block: Block) -> list[_Node]:
    needed = set(block.outputs.values())
    for value in reversed(block.operations):
        if value in needed or (value.kind and (value.kind.writes or not value.kind.latency)):
            needed |= {value, *value.operands}
    nodes = {x: _Node(x, x.kind) for x in block.operations if x in needed and x.kind}

    writer: dict[str, _Node] = {}
    readers: dict[str, list[_Node]] = {}
    for value, node in nodes.items():
        for operand in value.operands:
            if operand in nodes:
                node.follow(nodes[operand], nodes[operand].kind.latency)
        for state in node.kind.reads + node.kind.writes:
            if state in writer:
                node.follow(writer[state], 1)
        for state in node.kind.writes:
            for reader in readers.pop(state, []):
                node.follow(reader, 1)
            writer[state] = node
        for state in node.kind.reads:
            readers.setdefault(state, []).append(node)
    # A variable is overwritten only when its old value has been read.
    for name, value in block.outputs.items():
        for node in nodes.values():
            if node.value is not value and block.inputs.get(name) in node.value.operands:
                nodes[value].follow(node, 0)
    _measure_heights(list(nodes.values()))
    return list(nodes.values())


def _measure_heights(nodes: list[_Node]) -> None:
    waiting = {node: len(node.before) for node in nodes}
    done = [node for node in nodes if not node.before]
    for node in done:
        node.height = max([node.kind.latency, *(x.after[node] + x.height for x in node.before)])
        for earlier in node.after:
            waiting[earlier] -= 1
            if not waiting[earlier]:
                done.append(earlier)
    if len(done) < len(nodes):
        raise ScheduleError("a variable's old value is needed after its new one; use two variables")


def _place(nodes: list[_Node], priority: Mapping[_Node, float]) -> dict[_Node, int]:
    """List scheduling: each cycle, the most urgent operations whose operands and units are free."""
    placed: dict[_Node, int] = {}
    waiting = {node: len(node.after) for node in nodes}
    earliest = {node: 0 for node in nodes if not node.after}
    taken: set[tuple[str, int]] = set()
    cycle = 0
    while earliest:
        ready = (node for node, start in earliest.items() if start <= cycle)
        for node in sorted(ready, key=priority.__getitem__, reverse=True):
            if not any((unit, cycle + delay) in taken for unit, delay in node.kind.uses):
                break
        else:
            cycle += 1
            continue
        taken.update((unit, cycle + delay) for unit, delay in node.kind.uses)
        placed[node] = cycle
        del earliest[node]
        for later in node.before:
            waiting[later] -= 1
            if not waiting[later]:
                earliest[later] = max(placed[x] + gap for x, gap in later.after.items())
    return placed


def _allocate(
    block: Block,
    placed: Mapping[_Node, int],
    variables: Mapping[str, int],
    free: Mapping[int, Iterable[int]],
    elastic: bool,
) -> list[Issue] | None:
    """None if the registers run out."""
    registers = {x: variables[name] for name, x in (*block.inputs.items(), *block.outputs.items())}
    last_read = {x: cycle for node, cycle in placed.items() for x in node.value.operands}
    busy_until = {bank: dict.fromkeys(pool, -1) for bank, pool in free.items()}
    for node in sorted(placed, key=lambda x: placed[x] + (1 if elastic else x.kind.latency)):
        if node.kind.latency and node.value not in registers:
            lands = placed[node] + node.kind.latency
            needed = placed[node] + 1 if elastic else lands
            pool = busy_until[node.kind.bank]
            register = next((x for x, until in pool.items() if until < needed), None)
            if register is None:
                return None
            registers[node.value] = register
            pool[register] = last_read.get(node.value, lands)
    return [
        Issue(
            cycle,
            node.kind,
            registers.get(node.value),
            tuple(registers[x] for x in node.value.operands),
            node.value.immediate,
        )
        for node, cycle in placed.items()
    ]


def schedule(
    block: Block,
    variables: Mapping[str, int],
    free: Mapping[int, Sequence[int]],
    elastic: bool = False,
    attempts: int = 1,
) -> Schedule:
    """The shortest of `attempts` schedules, the same on every run.

    `variables` gives each variable's register, and `free` the other registers of each bank.
    An `elastic` schedule stays right if idle cycles are put in, at the price of more registers.
    """
    nodes = _graph(block)
    tallest = max((node.height for node in nodes), default=0)
    chance = random.Random(0)
    best: Schedule | None = None
    # The critical path comes first. If registers run out, lean ever more to the written order.
    for leaning in (0, 0.5, 2, 8, 64):
        start = {x: x.height - leaning * tallest * i / len(nodes) for i, x in enumerate(nodes)}
        priority = start
        for _ in range(attempts):
            placed = _place(nodes, priority)
            cycles = max((at + max(x.kind.latency, 1) for x, at in placed.items()), default=0)
            if best is None or cycles <= best.cycles:
                issues = _allocate(block, placed, variables, free, elastic)
                if issues is not None:
                    best, start = Schedule(issues, cycles), priority
            priority = {x: at + (chance.random() - 0.5) * tallest / 8 for x, at in start.items()}
        if best:
            return best
    raise ScheduleError("a block needs more registers than are free; split it")
