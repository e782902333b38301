"""Simulated attacks on the signer's RTL, for the tests and for `bench/run defences`."""

from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sigmote.errors import SigmoteError
from sigmote.hw.ecc import cases
from sigmote.hw.ecc.curves import CURVES
from sigmote.hw.signer.constants import limbs
from sigmote.hw.signer.host import Answer, Host
from sigmote.hw.signer.isa import Job, Status

THRESHOLD = 4.5
_FIXED_KEY, _DIGEST = 2**255 + 1, 2**256 // 3


def _welch(first: NDArray[Any], second: NDArray[Any]) -> Any:
    spread = sum(x.var(axis=0, ddof=1, dtype=np.float32) / len(x) for x in (first, second))
    apart = first.mean(axis=0, dtype=np.float32) - second.mean(axis=0, dtype=np.float32)
    return apart / np.sqrt(spread + 1e-6)


def leak(host: Host, count: int, folder: Path) -> float:
    """Welch's t between the toggles of `count` signatures with one key, and with random keys.

    It is the largest that both halves of the traces reach in one cycle, with one sign: among so
    many cycles, one half alone passes the threshold by chance.
    """
    chance = Random(1)
    for _ in range(count):
        for name, key in ("fixed", _FIXED_KEY), ("random", chance.randrange(1, CURVES[0].n)):
            host.run(Job.IMPORT, key)
            host.start(Job.SIGN, _DIGEST)
            host.ask("toggles", folder / name)
            if _judge(host.finish(), 0, key) != "right":
                raise SigmoteError("the signer fails without any attack; run its tests")
    fixed, random = (
        np.fromfile(folder / name, np.uint16).reshape(count, -1) for name in ("fixed", "random")
    )
    even, odd = (_welch(fixed[half::2], random[half::2]) for half in (0, 1))
    return float((np.minimum(abs(even), abs(odd)) * (even * odd > 0)).max())


def _judge(answer: Answer, curve: int, key: int, unharmed: tuple[int, ...] = (0, 0, 0)) -> str:
    if answer.status != Status.OK:
        # A flip in the finished result shows when its word is read; the words before it were right.
        pairs = zip(answer.numbers, unharmed, strict=True)
        words = (
            each for got, right in pairs for each in zip(limbs(got), limbs(right), strict=True)
        )
        return "refused" if all(got in (0, right) for got, right in words) else "wrong"
    r, s, third = answer.numbers
    x, y = cases.public_key(curve, key).answer
    if third or cases.verification(curve, (x, y), _DIGEST, r, s).answer != (1,):
        return "wrong"
    right = cases.signature(curve, key, _DIGEST, r, s)
    return "right" if (right.answer, right.recovery) == ((r, s), answer.recovery) else "wrong"


def faults(host: Host, flips: int, only: str = "", bits: int = 1) -> Counter[str]:
    """So many `flips` in each register, each in its own copy of a running signature.

    A quarter each fall in the first and in the last cycles, where the inputs and the result stand.
    """
    chance, outcomes = Random(2), Counter[str]()
    listed = host.ask("probes")
    sizes = {at: int(size) for at, size in enumerate(listed[1::2]) if only in listed[2 * at]}
    for curve in 0, 1:
        key = chance.randrange(1, CURVES[curve].n)
        host.run(Job.IMPORT, key, curve=curve)
        length = host.run(Job.SIGN, _DIGEST).cycles
        spans = (0, 3000), (length - 2500, length + 100), (0, length), (0, length)
        plan = [
            (chance.randrange(*spans[turn % 4]), probe)
            for probe in sizes
            for turn in range(curve * flips // 2, (curve + 1) * flips // 2)
        ]
        host.start(Job.SIGN, _DIGEST)
        with host.fork():
            unharmed = host.finish().numbers
        now = 0
        for cycle, probe in sorted(plan):
            host.wait(cycle - now)
            now = cycle
            with host.fork():
                for bit in chance.sample(range(sizes[probe]), bits):
                    host.ask("flip", probe, bit)
                outcomes[_judge(host.finish(), curve, key, unharmed)] += 1
        host.finish()
    return outcomes
