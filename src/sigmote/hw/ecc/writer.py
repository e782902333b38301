"""The assembler of the `ecc` engine, which knows how its machines multiply and divide."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigmote.hw.ecc.assembler import Assembler
from sigmote.hw.ecc.code import Code
from sigmote.hw.ecc.isa import Instruction, Op


class Writer(Assembler):
    @contextmanager
    def code(self, general: bool = False) -> Iterator[Code]:
        """`general` marks work modulo n or a caller's prime, which MULTIPLY does not serve."""
        code = Code(self.machine, montgomery=general or self.machine.small)
        yield code
        self.block(code.block)

    def variant(self, label: str, general: bool) -> str:
        return f"{label}_general" if general and not self.machine.small else label

    def begin_division(self) -> None:
        """Plain numerator / denominator. The scalar is lost."""
        if self.machine.small:
            self.call("fermat")
            return
        with self.code() as c:
            c.do(Op.DIVIDE, c["numerator"], c["denominator"])

    def end_division(self, name: str) -> None:
        if not self.machine.small:
            self.emit(Instruction(Op.AWAIT))
        with self.code() as c:
            c[name] = c["quotient"] if self.machine.small else c.do(Op.QUOTIENT)
