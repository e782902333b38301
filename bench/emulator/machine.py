"""Call the functions of an image, and count what each call costs."""

import bisect
import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import capstone
import numpy as np
import unicorn

from emulator import cycles
from emulator.build import Image
from emulator.recorder import Events, Recorder
from sigmote.errors import SigmoteError

_FLASH, _RAM, _REGION = 0x10000, 0x20000000, 0x200000
_RETURN = _FLASH + _REGION - 0x10
_KEPT, _ARGUMENTS = _RAM + 0x80000, _RAM + 0x100000
_STACK_TOP, _STACK_ROOM = _RAM + _REGION - 0x100, 0x8000
_PAINT = b"\xa5"


@dataclass(frozen=True)
class Run:
    """One call. Its figures are worked out when they are asked for."""

    value: int
    stack: int
    """Bytes below the caller's stack pointer that were written."""
    _machine: "Machine"
    _blocks: Events
    _accesses: Events | None

    @cached_property
    def _costs(self) -> list[tuple[int, int, int]]:
        return list(self._machine.costs(self._blocks))

    @property
    def instructions(self) -> int:
        return sum(count for _, count, _ in self._costs)

    @property
    def cycles(self) -> int | None:
        """By the model of cycles.py, on the targets that it describes."""
        has_cycles = self._machine.image.target.has_cycles
        return sum(count for _, _, count in self._costs) if has_cycles else None

    @property
    def cost(self) -> int:
        """Cycles where there is a model, and otherwise instructions."""
        return self.cycles or self.instructions

    @property
    def trace(self) -> str:
        """A digest of the address of every instruction, load and store, in order."""
        if self._accesses is None:
            raise SigmoteError("a trace needs Machine(image, traced=True)")
        return hashlib.sha256(self._blocks.tobytes() + self._accesses.tobytes()).hexdigest()

    def by_function(self) -> Counter[str]:
        """Where `cost` went."""
        image = self._machine.image
        starts = sorted(
            (at & ~1, name) for name, at in image.symbols.items() if name[:1] not in "$."
        )
        spent: Counter[str] = Counter()
        for address, instructions, modelled in self._costs:
            _, name = starts[bisect.bisect(starts, address, key=lambda start: start[0]) - 1]
            spent[name] += modelled if image.target.has_cycles else instructions
        return spent


class Machine:
    """Memory lasts from call to call. `traced` also logs loads and stores, which is slower."""

    def __init__(self, image: Image, traced: bool = False) -> None:
        self.image, self._core = image, image.target.core
        self._engine = engine = unicorn.Uc(*self._core.unicorn)
        engine.ctl_set_cpu_model(self._core.model)
        engine.mem_map(_FLASH, _REGION, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        engine.mem_map(_RAM, _REGION, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        for address, data in image.sections.items():
            engine.mem_write(address, data)
        self._decoder = capstone.Cs(*self._core.capstone)
        self._free = _KEPT
        self._blocks = Recorder(engine, unicorn.UC_HOOK_BLOCK, "on_block")
        accesses = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
        self._accesses = (
            Recorder(engine, accesses, "on_access", self._core.epsr) if traced else None
        )

    def keep(self, data: bytes) -> int:
        """The address of a copy that stays, such as a context for several calls."""
        address = self._free
        self._free = self._place(address, data)
        return address

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._engine.mem_read(address, size))

    def call(self, function: str, *arguments: int | bytes | bytearray) -> Run:
        """Bytes are passed by address, and a bytearray takes what the function leaves there."""
        words, free = [], _ARGUMENTS
        for argument in arguments:
            words.append(argument if isinstance(argument, int) else free)
            free = free if isinstance(argument, int) else self._place(free, bytes(argument))
        self._execute(function, words)
        for argument, address in zip(arguments, words, strict=True):
            if isinstance(argument, bytearray):
                argument[:] = self.read(address, len(argument))
        stack = len(self.read(_STACK_TOP - _STACK_ROOM, _STACK_ROOM).lstrip(_PAINT))
        return Run(
            self._engine.reg_read(self._core.arguments[0]),
            stack + -stack % 4,
            self,
            self._blocks.take(),
            self._accesses.take() if self._accesses else None,
        )

    def costs(self, blocks: Events) -> Iterator[tuple[int, int, int]]:
        """For each distinct block: its address, and its instructions and cycles in all."""
        starts = blocks >> np.uint64(32)
        is_taken = np.append((starts + (blocks & np.uint64(0xFFFFFFFF)))[:-1] != starts[1:], True)
        distinct, which, counts = np.unique(blocks, return_inverse=True, return_counts=True)
        branches = np.bincount(which, is_taken).astype(int)
        for block, count, taken in zip(
            *(x.tolist() for x in (distinct, counts, branches)), strict=True
        ):
            address, size = divmod(block, 1 << 32)
            decoded = list(self._decoder.disasm_lite(self.read(address, size), address))
            if sum(length for _, length, _, _ in decoded) != size:
                raise SigmoteError(f"capstone cannot decode the block at {address:#x}")
            straight = cycles.straight_line(entry[2:] for entry in decoded)
            yield address, count * len(decoded), count * straight + taken * cycles.TAKEN_BRANCH

    def _place(self, address: int, data: bytes) -> int:
        self._engine.mem_write(address, data)
        return address + (len(data) // 8 + 1) * 8

    def _execute(self, function: str, words: list[int]) -> None:
        engine, core = self._engine, self._core
        for register, word in zip(core.arguments, words, strict=False):
            engine.reg_write(register, word)
        on_stack = b"".join(word.to_bytes(4, "little") for word in words[len(core.arguments) :])
        engine.mem_write(_STACK_TOP - _STACK_ROOM, _PAINT * _STACK_ROOM + on_stack)
        engine.reg_write(core.stack_pointer, _STACK_TOP)
        engine.reg_write(core.return_address, _RETURN | core.code_bit)
        try:
            engine.emu_start(self.image.symbols[function] | core.code_bit, _RETURN)
        except unicorn.UcError as error:
            last = int(self._blocks.take()[-1]) >> 32
            raise SigmoteError(f"{function} stopped near {last:#x}: {error}") from error
