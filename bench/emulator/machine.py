"""Call the functions of an image, and count what each call costs."""

from emulator.build import Image
from emulator.run import RAM, STACK_TOP, Engine, Run
from emulator.unicorn_engine import Unicorn
from emulator.xtensa import Monitor

_KEPT, _ARGUMENTS = RAM + 0x80000, RAM + 0x100000
_STACK_ROOM = 0x8000
_PAINT = b"\xa5"


class Machine:
    """Memory lasts from call to call. `traced` also logs loads and stores, which is slower."""

    def __init__(self, image: Image, traced: bool = False) -> None:
        self.image, core = image, image.target.core
        self._engine: Engine = (
            Monitor(image, core) if isinstance(core, str) else Unicorn(image, core, traced)
        )
        for address, data in image.sections.items():
            self._engine.write(address, data)
        self._free = _KEPT

    def keep(self, data: bytes) -> int:
        """The address of a copy that stays, such as a context for several calls."""
        address = self._free
        self._free = self._place(address, data)
        return address

    def read(self, address: int, size: int) -> bytes:
        return self._engine.read(address, size)

    def call(self, function: str, *arguments: int | bytes | bytearray) -> Run:
        """Bytes are passed by address, and a bytearray takes what the function leaves there."""
        words, free = [], _ARGUMENTS
        for argument in arguments:
            words.append(argument if isinstance(argument, int) else free)
            free = free if isinstance(argument, int) else self._place(free, bytes(argument))
        self._engine.write(STACK_TOP - _STACK_ROOM, _PAINT * _STACK_ROOM)
        log = self._engine.execute(function, words)
        for argument, address in zip(arguments, words, strict=True):
            if isinstance(argument, bytearray):
                argument[:] = self.read(address, len(argument))
        stack = len(self.read(STACK_TOP - _STACK_ROOM, _STACK_ROOM).lstrip(_PAINT))
        return Run(log.value, stack + -stack % 4, self.image, log)

    def _place(self, address: int, data: bytes) -> int:
        self._engine.write(address, data)
        return address + (len(data) // 8 + 1) * 8
