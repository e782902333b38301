"""The defended programs of the tile's engine, on its Python model."""

from collections import Counter
from random import Random

import pytest

from sigmote.hw.ecc import cases, model, programs
from sigmote.hw.ecc.isa import DEFENDED, FULL, REGISTERS, SMALL_DEFENDED, Job, Op, Status
from support import ecc_jobs


def engine(machine, case, kind=model.Engine):
    return kind(programs.assemble(machine), case.job, case.curve, case.words)


@pytest.mark.parametrize("machine", [DEFENDED, SMALL_DEFENDED], ids=["full", "small"])
def test_jobs_are_right_with_any_mask_and_each_takes_one_time(machine):
    chance, times = Random(1), {}
    jobs = ecc_jobs.seeded(5, seed=1) + ecc_jobs.edges()[:: 41 if machine.small else 7]
    for count, case in enumerate(jobs):
        mask = chance.getrandbits(256) if count < 5 or count % 2 else chance.choice([0, 2**256 - 1])
        result = engine(machine, ecc_jobs.masked(case, mask)).run()
        answer = result.status, result.words, result.recovery
        assert answer == (case.status, case.answer, case.recovery), case
        assert times.setdefault(case.job, result.cycles) == result.cycles


class Watched(model.Engine):
    """Notes the scalar and the accumulator at each step of a comb or a ladder."""

    def run(self):
        self.seen = set()
        super().run()
        return self.seen

    def _act(self, word, a, b):
        if word.op == Op.SHIFT:
            self.seen |= {self.scalar, self.registers[programs.VARIABLES.index("Y")]}
            self.seen |= {self.registers[programs.VARIABLES.index("X")]}
        super()._act(word, a, b)


@pytest.mark.parametrize("job", [Job.SIGN, Job.PUBLIC_KEY, Job.MULTIPLY])
def test_two_runs_of_one_job_share_no_scalar_and_no_coordinate(job):
    chance = Random(2)
    case = cases.random_case(job, 0, chance)
    first, second = (
        engine(DEFENDED, ecc_jobs.masked(case, chance.getrandbits(256)), Watched).run()
        for _ in range(2)
    )
    assert len(first) > 32 and first & second <= {0, 2**256 - 1}


class Upset(model.Engine):
    """Flips one bit of a register or of a scalar."""

    def _issue(self, word, a, b):
        if self.cycle - self.began >= self.when:
            self.when = float("inf")
            if self.where == "scalar":
                self.scalar ^= 1 << self.bit
            elif self.where == "blind":
                self.blind ^= 1 << self.bit % 64
            else:
                self.registers[self.where] ^= 1 << self.bit
        super()._issue(word, a, b)


def campaign(machine, count):
    """From when the inputs have been copied until the result is checked."""
    chance, outcomes = Random(3), Counter()
    case = cases.random_case(Job.SIGN, 1, chance)
    case = ecc_jobs.masked(case, chance.getrandbits(256)) if machine.defended else case
    length = engine(machine, case).run().cycles
    for turn in range(count):
        upset = engine(machine, case, Upset)
        upset.where = ("scalar", "blind", *range(REGISTERS))[turn % (REGISTERS + 2)]
        upset.when, upset.bit = chance.randrange(120, length - 250), chance.randrange(256)
        result = upset.run()
        right = (result.words, result.recovery) == (case.answer, case.recovery)
        outcomes["refused" if result.status != Status.OK else "right" if right else "wrong"] += 1
    return outcomes


@pytest.mark.parametrize("count", [66, pytest.param(20_000, marks=pytest.mark.long)])
@pytest.mark.timeout(3600)
def test_a_flipped_bit_gives_a_wrong_signature_only_without_the_defences(count):
    assert set(campaign(DEFENDED, count)) == {"refused", "right"}
    assert campaign(FULL, 20)["wrong"] > 0
