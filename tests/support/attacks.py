"""Campaigns of simulated attacks, for the tests and for `bench/run defences`."""

from collections import Counter
from random import Random

from sigmote.hw.ecc import cases
from sigmote.hw.ecc.curves import CURVES
from sigmote.hw.signer.isa import Job, Status
from support import side_channels

FIXED_KEY, DIGEST = 2**255 + 1, 2**256 // 3


def signer_leak(host, count, folder):
    """Of `count` signatures with one key and as many with random ones, all of one digest."""
    chance = Random(1)
    for _ in range(count):
        for name, key in ("fixed", FIXED_KEY), ("random", chance.randrange(1, CURVES[0].n)):
            host.run(Job.IMPORT, key)
            host.start(Job.SIGN, DIGEST)
            host.ask("toggles", folder / name)
            assert host.finish().status == Status.OK
    return side_channels.leak(
        *(side_channels.traces(folder / x, count) for x in ("fixed", "random"))
    )


def _judge(answer, curve, key):
    if answer.status != Status.OK:
        return "wrong" if any(answer.numbers) else "refused"
    r, s, third = answer.numbers
    if r and s and not third:
        right = cases.signature(curve, key, DIGEST, r, s)
        point = cases.public_key(curve, key).answer
        if cases.verification(curve, point, DIGEST, r, s).answer == (1,):
            return (
                "right" if (right.answer, right.recovery) == ((r, s), answer.recovery) else "wrong"
            )
    return "wrong"


def signer_faults(host, flips, only="", bits=1):
    """So many `flips` in each register, each in a copy of one running signature.

    A quarter each fall in the first and in the last cycles, where the inputs and the result stand.
    """
    chance, outcomes = Random(2), Counter()
    listed = host.ask("probes")
    sizes = {at: int(size) for at, size in enumerate(listed[1::2]) if only in listed[2 * at]}
    for curve in 0, 1:
        key = chance.randrange(1, CURVES[curve].n)
        host.run(Job.IMPORT, key, curve=curve)
        length = host.run(Job.SIGN, DIGEST).cycles
        spans = (0, 3000), (length - 2500, length + 100), (0, length), (0, length)
        plan = [
            (chance.randrange(*spans[turn % 4]), probe)
            for probe in sizes
            for turn in range(curve * flips // 2, (curve + 1) * flips // 2)
        ]
        host.start(Job.SIGN, DIGEST)
        now = 0
        for cycle, probe in sorted(plan):
            host.wait(cycle - now)
            now = cycle
            with host.fork():
                for bit in chance.sample(range(sizes[probe]), bits):
                    host.ask("flip", probe, bit)
                outcomes[_judge(host.finish(), curve, key)] += 1
        assert _judge(host.finish(), curve, key) == "right"
    return outcomes
