"""Joins scheduled blocks, loops and calls into the words of a program."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from sigmote.hw.ecc.isa import JUMP_CYCLES, MOST_IDLE, Instruction, Machine, Op
from sigmote.hw.ecc.schedule import Block, ScheduleError, schedule

_JUMPS = (Op.LOOP, Op.JUMP, Op.CALL, Op.RETURN, Op.START)
_LOOP_ATTEMPTS = 150


@dataclass
class Program:
    machine: Machine
    words: list[Instruction] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)

    def listing(self) -> str:
        names = {address: f"{name}:\n" for name, address in self.labels.items()}
        return "\n".join(
            f"{names.get(at, '')}{at:6}  {x.op.name:13}{x.target:3}{x.a:3}{x.b:3}  idle {x.idle}"
            for at, x in enumerate(self.words)
        )


class Assembler:
    """Each of `variables` keeps a register; the others hold values inside a block."""

    def __init__(self, machine: Machine, variables: list[str]):
        self.machine = machine
        self._registers = {name: register for register, name in enumerate(variables)}
        self._program = Program(machine)
        self._references: dict[int, str] = {}
        self._owed = 0  # idle cycles until the results under way have landed
        self._looping = False

    def _settle(self) -> None:
        words = self._program.words
        while self._owed:
            if words[-1].idle == MOST_IDLE:
                words.append(Instruction(Op.NOP))
            else:
                words[-1] = words[-1]._replace(idle=words[-1].idle + 1)
            self._owed -= 1

    def emit(self, instruction: Instruction) -> None:
        """A jump goes ahead while results are under way, and does the waiting for them."""
        words = self._program.words
        if instruction.op in (Op.LOOP, Op.JUMP, Op.CALL, Op.RETURN) and self._owed <= MOST_IDLE:
            instruction = instruction._replace(idle=max(0, self._owed - JUMP_CYCLES))
            self._owed = 0
        self._settle()
        words.append(instruction)

    def drain(self, cycles: int) -> None:
        self._owed = max(self._owed, cycles)

    def label(self, name: str) -> None:
        self._settle()
        self._program.labels[name] = len(self._program.words)

    def jump(self, label: str, op: Op = Op.JUMP) -> None:
        self.emit(Instruction(op))
        self._references[len(self._program.words) - 1] = label

    def call(self, label: str) -> None:
        """There is one return address: a routine calls no other."""
        self.jump(label, Op.CALL)

    @contextmanager
    def routine(self, label: str) -> Iterator[None]:
        self.label(label)
        yield
        self.emit(Instruction(Op.RETURN))

    @contextmanager
    def repeat(self, times: int) -> Iterator[None]:
        """There is one counter: loops do not nest."""
        self.emit(Instruction.with_number(Op.COUNT, times - 1))
        top = len(self._program.words)
        self._looping = True
        yield
        self._looping = False
        self.emit(Instruction.with_number(Op.LOOP, top))

    def read(self, *variables: str, op: Op = Op.READ) -> None:
        for name in variables:
            self.emit(Instruction(op, target=self._registers[name]))

    def write(self, *variables: str) -> None:
        for count, name in enumerate(variables, 1):
            self.emit(
                Instruction(Op.WRITE, target=count == len(variables), a=self._registers[name])
            )

    def _unnamed(self) -> list[int]:
        return [x for x in range(self.machine.registers) if x not in self._registers.values()]

    @contextmanager
    def variables(self, keep: Sequence[str], more: Sequence[str]) -> Iterator[None]:
        """For a while, `more` variables in place of the others. Only those in `keep` last."""
        usual = self._registers
        self._registers = {name: usual[name] for name in keep}
        self._registers |= zip(more, self._unnamed(), strict=False)
        yield
        self._registers = usual

    def block(self, block: Block, spare: Sequence[str] = ()) -> None:
        """The block may also overwrite the `spare` variables."""
        unnamed = self._unnamed()
        free = {0: [*unnamed, *(self._registers[name] for name in spare)]}
        # Only a loop repays the search, and the small machine just waits for its multiplier.
        attempts = _LOOP_ATTEMPTS if self._looping and not self.machine.small else 1
        timed = schedule(block, self._registers, free, attempts=attempts)
        starts = [issue.cycle for issue in timed.issues] + [timed.cycles]
        for issue, end in zip(timed.issues, starts[1:], strict=True):
            op = self.machine.op(issue.kind.name)
            if issue.operands:
                target = issue.immediate if issue.result is None else issue.result
                self.emit(Instruction(op, 0, target, issue.operands[0], issue.operands[-1]))
            else:
                self.emit(Instruction.with_number(op, issue.immediate, issue.result or 0))
            self.drain(end - issue.cycle - 1)

    def finish(self) -> Program:
        program = self._program
        if program.words[-1].op not in _JUMPS:
            raise ScheduleError("the program runs off its end")
        for address, label in self._references.items():
            word = program.words[address]
            resolved = Instruction.with_number(word.op, program.labels[label])
            program.words[address] = resolved._replace(idle=word.idle)
        return program
