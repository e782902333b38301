"""An upper bound on the stack of a Thumb program, from its linked code.

Frames and direct calls come from the disassembly. A call through a pointer may reach any function
whose address the image holds and whose parameters fit, as GCC's -fdump-tree-optimized gives them.
Sinks and sources wrap each other, so the graph has cycles. We take it that no callback is entered
twice at once, which is the SDK's rule against recursion.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from sigmote._core import toolchain

Shape = tuple[str, ...]
"""For each parameter, the struct that it points to, or else "void *", "*" or ""."""

_VECTOR_TABLE_SIZE = 64
_BRANCH = re.compile(r"(b|bl|cbn?z)(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(\.[nw])?")


@dataclass(eq=False)
class Function:
    name: str
    frame: int = 0
    calls: set["Function"] = field(default_factory=set)
    callbacks: set["Function"] = field(default_factory=set)
    calls_pointer: bool = False


def deepest(elf: Path, dumps: Iterable[Path], entry: str) -> list[Function]:
    """The chain of calls from `entry` whose frames add up to the most."""
    functions = _disassemble(elf)
    _resolve_pointers(functions.values(), _address_taken(elf, functions), dumps)

    @cache
    def below(function: Function) -> frozenset[Function]:
        seen: set[Function] = set()
        todo = [function]
        while todo:
            caller = todo.pop()
            fresh = (caller.calls | caller.callbacks) - seen
            seen |= fresh
            todo += fresh
        return frozenset(seen)

    @cache
    def chain(function: Function, entered: frozenset[Function]) -> list[Function]:
        steps = [(callee, entered) for callee in function.calls]
        steps += [(callee, entered | {callee}) for callee in function.callbacks - entered]
        chains = [chain(callee, active & below(callee)) for callee, active in steps]
        return [function, *max(chains, key=depth, default=[])]

    return chain(next(each for each in functions.values() if each.name == entry), frozenset())


def depth(chain: Iterable[Function]) -> int:
    return sum(function.frame for function in chain)


def _disassemble(elf: Path) -> dict[int, Function]:
    listing = toolchain.run(["arm-none-eabi-objdump", "-d", "--no-show-raw-insn", elf])
    functions: dict[int, Function] = {}
    branches = []
    for line in listing.splitlines():
        if label := re.fullmatch(r"(\w{8}) <(.+)>:", line):
            function = functions[int(label[1], 16)] = Function(label[2])
            popped = ""
        elif instruction := re.match(r" +\w+:\t(\S+)\t([^@;]*)", line):
            operation, operands = instruction[1], instruction[2].strip()
            function.frame += _stack_taken(operation, operands)
            if operation.startswith("pop"):
                popped = operands.strip("{}")  # Thumb-1 may return through a low register.
            if operation.startswith(("blx", "bx")):
                returns = operands == "lr" or (operation == "bx" and operands == popped)
                function.calls_pointer |= not returns
            elif _BRANCH.fullmatch(operation):
                branches.append((function, int(operands.split()[-2], 16)))
    for function, address in branches:
        function.calls |= {functions[max(at for at in functions if at <= address)]} - {function}
    return functions


def _stack_taken(operation: str, operands: str) -> int:
    if operation.startswith("push") or (operation.startswith("stmdb") and "sp!" in operands):
        return 4 * len(operands[operands.index("{") :].split(","))
    if indexed := re.search(r"\[sp, #-(\d+)\]!", operands):
        return int(indexed[1])
    subtracts = operation.startswith("sub") and operands.startswith("sp,")
    if subtracts and "#" in operands:
        return int(operands.rpartition("#")[2])
    by_register = operation == "add" and re.fullmatch(r"sp, r\d+", operands)
    if subtracts or by_register or operation.startswith("vpush"):
        raise ValueError(f"cannot tell how much stack `{operation} {operands}` takes")
    return 0


def _address_taken(elf: Path, functions: dict[int, Function]) -> set[Function]:
    binary = elf.with_suffix(".bin")
    toolchain.run(["arm-none-eabi-objcopy", "-O", "binary", elf, binary])
    data = binary.read_bytes()
    places = range(_VECTOR_TABLE_SIZE, len(data), 4)
    words = {int.from_bytes(data[at : at + 4], "little") for at in places}
    return {function for address, function in functions.items() if address | 1 in words}


def _shape(parameters: str) -> Shape:
    kinds = (re.search(r"struct \w+|void \*|\*|$", each) for each in parameters.split(","))
    return tuple(kind[0] for kind in kinds if kind)


def _resolve_pointers(
    functions: Iterable[Function], taken: set[Function], dumps: Iterable[Path]
) -> None:
    own: dict[str, set[Shape]] = defaultdict(set)
    pointers: dict[str, set[Shape]] = defaultdict(set)
    for dump in dumps:
        for text in dump.read_text().split("\n;; Function ")[1:]:
            name = text[text.index("(") + 1 : text.index(",")]
            head = text.partition("\n{\n")[0].splitlines()[-1]
            own[name].add(_shape(head.partition(" (")[2]))
            pointers[name] |= set(map(_shape, re.findall(r"\(\*<?\w+>?\) \(([^()]*)\)", text)))
    for function in functions:
        if function.calls_pointer:
            shapes = pointers[function.name]
            if not shapes:
                raise ValueError(f"cannot tell what {function.name} calls through a pointer")
            # Assembly has no declared parameters, so it fits any call.
            function.callbacks = {f for f in taken if not own[f.name] or own[f.name] & shapes}
