"""The simulated block machine as the engine of `sigmote verify block`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sigmote.errors import SigmoteError
from sigmote.fabric.verify.engine import Job
from sigmote.hw.block import packets
from sigmote.hw.block.machine import CLOCK_HZ, Machine


def _accepts(job: Job, count: int, valid: int) -> bool:
    if job.policy is None:
        return valid == (1 << count) - 1
    endorsed = valid >> bool(job.creator)
    return bool(valid & 1 or not job.creator) and any(x & endorsed == x for x in job.policy)


def _pieces(job: Job) -> Iterator[list[packets.Signed]]:
    """A job too large for one packet has no policy, so it may be cut anywhere."""
    signed = [
        packets.Signed(each.message, each.public_key, each.signature)
        for each in filter(None, (job.creator, *job.endorsements))
    ]
    for at in range(0, len(signed), packets.MAX_SIGNATURES):
        yield signed[at : at + packets.MAX_SIGNATURES]


class RtlEngine:
    def __init__(self, machine: Machine, known_keys: bool = True) -> None:
        self._machine, self._known_keys = machine, known_keys
        self._began = machine.cycles
        self.transactions = self.signatures = self.accepted = self.refused = 0

    def verify(self, jobs: Sequence[Job]) -> list[list[bool]]:
        work = [(tag, piece) for tag, job in enumerate(jobs) for piece in _pieces(job)]
        verdicts = self._machine.run(
            [
                packets.transaction(
                    tag,
                    piece,
                    partial(_accepts, jobs[tag], len(piece)),
                    known_keys=self._known_keys,
                )
                for tag, piece in work
            ]
        )
        answers: list[list[bool]] = [[] for _ in jobs]
        for (tag, piece), verdict in zip(work, verdicts, strict=True):
            job = jobs[tag]
            due = packets.Verdict(tag, verdict.valid, _accepts(job, len(piece), verdict.valid))
            if verdict != due:
                raise SigmoteError(f"the block machine answered {verdict} where {due} was due")
            answers[tag] += [bool(verdict.valid >> place & 1) for place in range(len(piece))]
            self.signatures += len(piece)
            if job.policy is not None:
                self.accepted += verdict.accepted
                self.refused += not verdict.accepted
        self.transactions += sum(job.index is not None for job in jobs)
        return answers

    def figures(self) -> dict[str, Any]:
        cycles = self._machine.cycles - self._began
        return {
            "basis": "simulated",
            "known_keys": self._known_keys,
            "transactions": self.transactions,
            "signatures": self.signatures,
            "policy_accepted": self.accepted,
            "policy_refused": self.refused,
            "cycles": cycles,
            "clock_mhz": CLOCK_HZ // 1_000_000,
            "transactions_per_second": self.transactions * CLOCK_HZ // max(cycles, 1),
        }
