"""The verifier's programs on a model of its instruction set, which needs no simulator."""

import pytest

from sigmote.hw import design
from sigmote.hw.verifier import generate, programs
from sigmote.hw.verifier.assembler import Area, Flow, RingProgram
from sigmote.hw.verifier.jobs import Op, Status
from support import verifier_cases as cases
from support.verifier_cases import N, P


class Model:
    """One context. Only the ring, which never waits, may read a register before its write lands."""

    def __init__(self, job, build):
        self.program, self.job = build(), job
        self.registers, self.table, self.visited = {}, {}, set()
        self.counters = {Flow.OUTER: 0, Flow.INNER: 0}
        self.cycle = self.difference = 0

    def read(self, register):
        return max(write for write in self.registers[register] if write[0] <= self.cycle)[1]

    def load(self, place):
        area, comb, column, word = place >> 5, place & 16, place >> 2 & 3, place & 3
        if area == Area.JOB:
            return getattr(self.job, programs.JOB[word])
        if area == Area.CONSTANT:
            return programs.generator_rom()[15 << 5 | place & 15]
        outer = self.counters[Flow.OUTER]
        digit = self.digits[area][4 * outer + column if comb else 51 - outer]
        row, entry = outer if comb else 0, abs(digit) // 2
        if area == Area.KEY:
            value = self.table[row, entry, word]
        else:
            value = programs.generator_rom()[row << 5 | entry << 1 | word]
        return -value if word == 1 and digit < 0 else value

    def execute(self, issue):
        a, b, *_ = *map(self.read, issue.operands), 0, 0
        if issue.kind.name == "store":
            row = self.counters[Flow.OUTER] if issue.immediate & 16 else 0
            self.table[row, self.counters[Flow.INNER], issue.immediate & 3] = a
        elif issue.kind.name == "compare":
            self.difference = a - b
        else:
            results = {"multiply": a * b, "plus": a + b, "minus": a - b}
            value = results[issue.kind.name] if issue.operands else self.load(issue.immediate)
            before = self.registers.get(issue.result, [])[-3:]
            kept = before if isinstance(self.program, RingProgram) else []
            self.registers[issue.result] = [*kept, (self.cycle + issue.kind.latency, value % P)]

    def jumps(self, instruction):
        if instruction.flow in self.counters:
            counter = self.counters[instruction.flow]
            self.counters[instruction.flow] = (counter + 1) % (instruction.limit + 1)
            return counter != instruction.limit
        return {
            Flow.JUMP: True,
            Flow.IF_EQUAL: self.difference == 0,
            Flow.UNLESS_EQUAL: self.difference != 0,
            Flow.UNLESS_LESS: self.difference >= 0,
        }.get(instruction.flow)

    def run(self, entry):
        pc = self.program.labels[entry]
        while (instruction := self.program.instructions[pc]).flow != Flow.FINISH:
            self.visited.add(pc)
            self.cycle += instruction.delay + 1
            for issue in filter(None, (instruction.product, instruction.sum)):
                self.execute(issue)
            pc = self.program.address(pc) if self.jumps(instruction) else pc + 1
        return Status(instruction.limit)

    def verify(self):
        inverse = pow(self.job.s, -1, N)
        self.digits = [cases.digits(x * inverse % N) for x in (self.job.r, self.job.digest)]
        if self.job.op == Op.GENERIC:
            return self.run("generic")
        return self.run("precompute") or self.run("known")

    @property
    def was_careful(self):
        return self.program.labels["complete"] in self.visited


MODES = pytest.mark.parametrize(
    ("op", "build"),
    [(Op.GENERIC, programs.build), (Op.KNOWN, programs.build), (Op.GENERIC, programs.build_ring)],
    ids=["generic", "known", "ring"],
)


def test_the_generated_files_are_fresh():
    for name, text in generate.files().items():
        stale = (design.root() / "verifier/generated" / name).read_text() != text
        assert not stale, "run python -m sigmote.hw.verifier.generate"


@MODES
def test_each_crafted_key_reaches_an_exception_and_gets_openssls_verdict(op, build):
    for name, job in cases.exceptional(op):
        model = Model(job, build)
        assert {model.verify()} == job.right(), name
        assert model.was_careful, name


@MODES
def test_edges_in_range_take_the_fast_formulas(op, build):
    for name, job, valid in cases.edges(op):
        assert (job.right() == {Status.OK}) == valid, name
        if Status.BAD_RANGE not in job.right() and max(job.x, job.y) < P and name[0] not in "us":
            model = Model(job, build)
            assert {model.verify()} == job.right(), name
            assert not model.was_careful, name
