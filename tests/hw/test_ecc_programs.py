"""The `ecc` engine's programs on its Python model, and the scheduler that made them."""

import random
import re
import runpy
from dataclasses import replace

import pytest

from sigmote.hw.ecc import constants, model, programs
from sigmote.hw.ecc.curves import SECP256K1
from sigmote.hw.ecc.isa import FULL, SMALL, SPLIT_ENTRY, Job, Op, Status
from sigmote.hw.ecc.schedule import Block, Kind, ScheduleError, schedule
from support import ecc_jobs

ADD = Kind("add", 3, (("adder", 0),), commutes=True)
SUBTRACT = Kind("subtract", 3, (("adder", 0),))
MULTIPLY = Kind("multiply", 11, (("multiplier", 0), ("multiplier", 1)), commutes=True)
ARITHMETIC = {"+": ADD, "-": SUBTRACT, "*": MULTIPLY}
PRIME = 2**61 - 1
DOES = {ADD: lambda a, b: a + b, SUBTRACT: lambda a, b: a - b, MULTIPLY: lambda a, b: a * b}


def answers(program, case):
    result = model.Engine(program, case.job, case.curve, case.words).run()
    return (result.status, result.words, result.recovery), result.cycles


@pytest.mark.parametrize("machine", [FULL, SMALL], ids=["full", "small"])
def test_jobs_are_right_and_each_takes_one_time(machine):
    jobs = ecc_jobs.seeded(5, seed=1) + ecc_jobs.edges()[:: 37 if machine.small else 9]
    times = {}
    for case in jobs:
        answer, cycles = answers(programs.assemble(machine), case)
        assert answer == (case.status, case.answer, case.recovery), case
        assert times.setdefault(machine.entry(case.job, case.curve), cycles) == cycles
    if not machine.small:
        assert times[Job.SIGN] <= 5000
        assert times[Job.MULTIPLY] <= 20_000
        assert times[SPLIT_ENTRY] <= 8200
        assert times[Job.MULTIPLY_ANY] <= 32_300


def test_a_split_scalar_is_right_where_its_halves_are_small_equal_or_longest():
    curve, chance = SECP256K1, random.Random(4)
    offset = constants.words()[constants.constant_address(0, constants.Constant.SPLIT_OFFSET)]
    root = 2 * offset - 1  # lambda
    point = curve.multiply(chance.getrandbits(255), curve.g)
    for k in 1, 16, root, root + 1, root - 1, -root, -1, 2**128, 2**255, chance.getrandbits(256):
        words = k % curve.n, *point
        result = model.Engine(programs.assemble(FULL), Job.MULTIPLY, 0, words).run()
        assert result.words == curve.multiply(words[0], point), k


def test_the_model_notices_a_result_that_is_read_early():
    program, [case] = programs.assemble(FULL), ecc_jobs.seeded(1, seed=2)
    words = list(program.words)
    # The wait for the product that becomes s.
    last = max(at for at in range(program.labels["verify"]) if words[at].op == Op.HIGH)
    words[last] = words[last]._replace(idle=words[last].idle - 1)
    assert answers(replace(program, words=words), case)[0][1] != case.answer


def test_the_roms_are_fresh(root):
    assert runpy.run_path(str(root / "scripts/ecc_roms.py"))["main"](["--check"]) == 0


@pytest.mark.parametrize(("prefix", "codes"), [("Do", Op), ("Op", Job), ("Status", Status)])
def test_the_rtl_has_the_same_codes(root, prefix, codes):
    names = re.findall(rf"^    {prefix}(\w+)", (root / "rtl/ecc/ecc_pkg.sv").read_text(), re.M)
    assert [name.upper() for name in names] == [code.name.replace("_", "") for code in codes]


def execute(timed, registers, delay):
    landing, late, cycle = [], 0, 0
    for issue in timed.issues:
        late += delay() * (issue.cycle > cycle)
        cycle = issue.cycle
        now = cycle + late
        registers.update((register, x) for at, register, x in sorted(landing) if at <= now)
        landing = [each for each in landing if each[0] > now]
        value = DOES[issue.kind](*(registers[x] for x in issue.operands)) % PRIME
        landing.append((now + issue.kind.latency, issue.result, value))
    assert all(at <= timed.cycles + late for at, _, _ in landing)
    return registers | {register: x for _, register, x in sorted(landing)}


@pytest.mark.parametrize("elastic", [False, True])
def test_a_schedule_computes_what_was_written(elastic):
    chance = random.Random(3)
    for _ in range(40):
        block, start = Block(ARITHMETIC), {i: chance.randrange(PRIME) for i in range(3)}
        known = [(block[name], start[i]) for i, name in enumerate("xyz")]
        for _ in range(40):
            kind, (a, b) = chance.choice(list(DOES)), chance.choices(known[-9:], k=2)
            known.append((block.op(kind, a[0], b[0]), DOES[kind](a[1], b[1]) % PRIME))
        block["x"] = known[-1][0] * known[-2][0] + known[-3][0]
        timed = schedule(block, {"x": 0, "y": 1, "z": 2}, {0: range(3, 15)}, elastic, attempts=3)
        used = [(unit, x.cycle + later) for x in timed.issues for unit, later in x.kind.uses]
        assert len(used) == len(set(used))
        ended = execute(timed, dict(start), lambda: elastic * chance.choice([0, 0, 20]))
        assert ended[0] == (known[-1][1] * known[-2][1] + known[-3][1]) % PRIME
        assert (ended[1], ended[2]) == (start[1], start[2])


def test_what_cannot_be_scheduled_is_refused():
    block = Block(ARITHMETIC)
    x, y = block["x"], block["y"]
    with pytest.raises(ScheduleError, match="give the block a copy"):
        block["x"] = y
    block["x"] = (x + y) * (x - y)
    with pytest.raises(ScheduleError, match="more registers"):
        schedule(block, {"x": 0, "y": 1}, {0: [2]})
    block["y"] = block["x"] + x
    with pytest.raises(ScheduleError, match="old value"):
        schedule(block, {"x": 0, "y": 1}, {0: [2, 3]})
