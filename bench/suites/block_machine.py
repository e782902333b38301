"""The simulated block machine on a real peer's blocks, beside Agrawal's figures.

Arguments: the numbers of engines, from 4, 7 and 10. The figures are simulated cycles at 250 MHz, so
they do not depend on the host.
"""

import hashlib
from collections.abc import Iterator, Sequence

import fabric_traffic
from harness import Result, Row
from sigmote import ecdsa
from sigmote.errors import InputError, SigmoteError
from sigmote.fabric.verify import Checker, sources
from sigmote.fabric.verify.engine import Job, Signed
from sigmote.hw import design
from sigmote.hw.block.engine import RtlEngine
from sigmote.hw.block.machine import CLOCK_HZ, Machine

PER_BLOCK = 100
PEER = "Agrawal 2022, table 8 (quoted)"
UNLIKE = "the paper names no policy or size for its transactions, and ours leave the host out"
# Transactions a second, by the number of engines: generic, and with known keys.
AGRAWAL = {4: (1290, 2650), 7: (2525, 5200), 10: (3650, 7520)}


def _signatures(job: Job) -> list[Signed]:
    return list(filter(None, (job.creator, *job.endorsements)))


def _in_software(job: Job) -> list[bool]:
    return [
        ecdsa.verify("p256", x.public_key, hashlib.sha256(x.message).digest(), x.signature)
        for x in _signatures(job)
    ]


class _Recorder:
    def __init__(self) -> None:
        self.blocks: dict[int, list[Job]] = {}

    def verify(self, jobs: Sequence[Job]) -> list[list[bool]]:
        for job in jobs:
            self.blocks.setdefault(job.block, []).append(job)
        return list(map(_in_software, jobs))


def _blocks() -> list[list[Job]]:
    """Two full blocks, as the parser hands them to an engine: the orderer's signature comes too."""
    recorder = _Recorder()
    with Checker(engine=recorder) as checker:
        checker.check(sources.Files([fabric_traffic.ledger(2 * PER_BLOCK, PER_BLOCK)]).blocks())
    full = [jobs for jobs in recorder.blocks.values() if len(jobs) == PER_BLOCK + 1]
    if len(full) != 2 or any(len(_signatures(job)) != 3 for jobs in full for job in jobs[1:]):
        raise SigmoteError("the ledger lacks two full blocks with one creator and two endorsers")
    return full


def _rows(engines: int, first: list[Job], second: list[Job]) -> Iterator[Row]:
    generic, known = AGRAWAL[engines]
    # The first block with known keys finds the caches empty, and pays for the tables.
    runs = ("generic", second, generic), ("known_cold", first, known), ("known", second, known)
    with Machine(design.load("block", Engines=engines)) as machine:
        for mode, jobs, quoted in runs:
            engine = RtlEngine(machine, known_keys=mode != "generic")
            if engine.verify(jobs) != list(map(_in_software, jobs)) or engine.accepted != PER_BLOCK:
                raise SigmoteError("the block machine and the software disagree")
            figures = engine.figures() | {"peer_transactions_per_second": quoted}
            ours = figures["cycles"] / PER_BLOCK / CLOCK_HZ * 1e6
            name = f"{mode}_{engines}"
            yield Row(
                name, "us/transaction", ours, 1e6 / quoted, PEER, "simulated", figures, UNLIKE
            )


def run(arguments: list[str]) -> Result:
    if not set(arguments) <= set(map(str, AGRAWAL)):
        raise InputError("give numbers of engines from 4, 7 and 10, or none for all three")
    first, second = _blocks()
    counts = [int(each) for each in arguments] or list(AGRAWAL)
    rows = [row for engines in counts for row in _rows(engines, first, second)]
    hashed = sum(len(each.message) for job in second for each in _signatures(job))
    summary = {
        "policy": "one creator and two endorsers, both needed; the paper names none",
        "transactions_a_block": PER_BLOCK,
        "bytes_hashed_a_transaction": hashed // PER_BLOCK,
        "transactions_per_second": [
            {
                "name": row.name,
                "simulated": row.details["transactions_per_second"],
                "quoted": row.details["peer_transactions_per_second"],
            }
            for row in rows
        ],
    }
    return Result(rows, summary)
