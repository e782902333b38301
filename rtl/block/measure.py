"""Cycles for each transaction of a block of made-up ones, from its first beat to its last result.

`bench/run block_machine` does the same with blocks from a real network.
"""

from dataclasses import replace
from random import Random

from sigmote.errors import SigmoteError
from sigmote.hw.block import packets, samples
from sigmote.hw.block.machine import CLOCK_HZ, Machine
from sigmote.hw.verifier.jobs import Signer

TRANSACTIONS = 48
# The last run finds the tables that the one before it has earned.
RUNS = {"generic": False, "known_cold": True, "known": True}


def measure(design, trace, seed):
    random = Random(seed)
    creator, *endorsers = (Signer(random) for _ in range(3))
    count = 2 if trace else TRANSACTIONS
    cycles = {}
    with Machine(design, trace) as machine:
        for name, known in RUNS.items():
            block = [samples.endorsed(random, creator, endorsers) for _ in range(count)]
            expected = [packets.Verdict(tag, 0b111, True) for tag in range(count)]
            spoilt = random.randrange(count)
            block[spoilt][1] = replace(block[spoilt][1], message=block[spoilt][2].message)
            expected[spoilt] = packets.Verdict(spoilt, 0b101, False)
            before = machine.cycles
            verdicts = machine.run(
                [
                    packets.transaction(tag, each, lambda mask: mask == 0b111, known_keys=known)
                    for tag, each in enumerate(block)
                ]
            )
            if verdicts != expected:
                raise SigmoteError(f"the block machine gave a wrong verdict with seed {seed}")
            cycles[f"transaction_{name}"] = -(-(machine.cycles - before) // count)
            if trace:  # The waveforms of every run would fill gigabytes.
                break
    return {
        "cycles": cycles,
        f"per_second_at_{CLOCK_HZ // 10**6}_mhz": {
            name: CLOCK_HZ // each for name, each in cycles.items()
        },
    }
