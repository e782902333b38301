"""Run an image under unicorn, which logs each block of instructions."""

import hashlib
from collections.abc import Iterator, Sequence

import capstone
import numpy as np
import unicorn

from emulator.build import Image
from emulator.recorder import Events, Recorder
from emulator.run import FLASH, RAM, REGION, STACK_TOP, Cost, Log
from emulator.targets import Core
from sigmote.errors import SigmoteError

_RETURN = FLASH + REGION - 0x10


class Unicorn:
    def __init__(self, image: Image, core: Core, traced: bool) -> None:
        self._image, self._core = image, core
        self._engine = engine = unicorn.Uc(*core.unicorn)
        engine.ctl_set_cpu_model(core.model)
        engine.mem_map(FLASH, REGION, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        engine.mem_map(RAM, REGION, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        self._decoder = capstone.Cs(*core.capstone)
        self._blocks = Recorder(engine, unicorn.UC_HOOK_BLOCK, "on_block")
        accesses = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
        self._accesses = Recorder(engine, accesses, "on_access", core.epsr) if traced else None

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._engine.mem_read(address, size))

    def write(self, address: int, data: bytes) -> None:
        self._engine.mem_write(address, data)

    def execute(self, function: str, words: Sequence[int]) -> Log:
        engine, core = self._engine, self._core
        for register, word in zip(core.arguments, words, strict=False):
            engine.reg_write(register, word)
        on_stack = b"".join(word.to_bytes(4, "little") for word in words[len(core.arguments) :])
        engine.mem_write(STACK_TOP, on_stack)
        engine.reg_write(core.stack_pointer, STACK_TOP)
        engine.reg_write(core.return_address, _RETURN | core.code_bit)
        try:
            engine.emu_start(self._image.symbols[function] | core.code_bit, _RETURN)
        except unicorn.UcError as error:
            last = int(self._blocks.take()[-1]) >> 32
            raise SigmoteError(f"{function} stopped near {last:#x}: {error}") from error
        blocks, accesses = self._blocks.take(), self._accesses.take() if self._accesses else None

        def trace() -> str:
            if accesses is None:
                raise SigmoteError("a trace needs Machine(image, traced=True)")
            return hashlib.sha256(blocks.tobytes() + accesses.tobytes()).hexdigest()

        return Log(engine.reg_read(core.arguments[0]), lambda: self._costs(blocks), trace)

    def _costs(self, blocks: Events) -> Iterator[Cost]:
        """One for each distinct block."""
        timing, starts = self._image.target.timing, blocks >> np.uint64(32)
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
            cycles = 0
            if timing:
                straight = timing.straight_line(entry[2:] for entry in decoded)
                cycles = count * straight + taken * timing.taken_branch
            yield address, count * len(decoded), cycles
