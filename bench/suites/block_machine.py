"""The simulated block machine, beside our own software on one core and beside Agrawal's figures.

Arguments: `fleet` or `paper` for one of the two, and numbers of engines from 4, 7 and 10. The
machine's share is simulated cycles at CLOCK_HZ; the host's and the software's are measured.
"""

import hashlib
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from unittest import mock

import fabric_traffic
from harness import Result, Row, interleave, one_core
from sigmote import ecdsa
from sigmote.errors import InputError, SigmoteError
from sigmote.fabric.verify import Checker, handover, sources
from sigmote.fabric.verify.engine import Job, Signed
from sigmote.hw import design
from sigmote.hw.block.engine import RtlEngine
from sigmote.hw.block.machine import CLOCK_HZ, Machine
from suites.verify import _fleet, fabric_block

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


class _Agreeable:
    def verify(self, jobs: Sequence[Job]) -> list[list[bool]]:
        return [[True] * len(_signatures(job)) for job in jobs]


def _host(ledger: Path) -> float:
    """µs a transaction for all but the signatures and the making of their packets."""
    away = 0.0

    def timed(*arguments: Any) -> None:
        nonlocal away
        start = time.process_time()
        handover.verify_on(*arguments)
        away += time.process_time() - start

    start = time.process_time()
    with (
        mock.patch("sigmote.fabric.verify.checker.verify_on", timed),
        Checker(engine=_Agreeable(), threads=1) as checker,
    ):
        valid = checker.check(sources.Files([ledger]).blocks()).valid
    return (time.process_time() - start - away) / valid * 1e6


def _fleet_rows(counts: list[int]) -> Iterator[Row]:
    """No creator returns while its key is cached, so the second block is like any later one."""
    case, recorder = fabric_block.CASES["fabric_block_fleet"], _Recorder()
    with Checker(engine=recorder) as checker:
        checker.check(islice(sources.Files([case.ledger()]).blocks(), 6))
    first, second, *_ = (x for x in recorder.blocks.values() if len(x) == _fleet.PER_BLOCK + 1)
    sides = {"host": lambda: _host(case.ledger()), "software": lambda: fabric_block.ours(case)}
    with one_core():
        host, software = interleave(sides, 2).values()
    for engines in counts:
        with Machine(design.load("block", Engines=engines)) as machine:
            _simulate(machine, first, known_keys=True)
            figures = _simulate(machine, second, known_keys=True)
        alone = figures["cycles"] / _fleet.PER_BLOCK / CLOCK_HZ * 1e6
        figures |= {"machine_us": alone, "host_us": float(host)}
        peer = "our own software on one core"
        yield Row(
            f"fleet_{engines}", "us/transaction", alone + host, software, peer, "estimated", figures
        )


def _simulate(machine: Machine, jobs: list[Job], known_keys: bool) -> dict[str, Any]:
    engine = RtlEngine(machine, known_keys)
    if engine.verify(jobs) != list(map(_in_software, jobs)) or engine.accepted != len(jobs) - 1:
        raise SigmoteError("the block machine and the software disagree")
    return engine.figures()


def _rows(engines: int, first: list[Job], second: list[Job]) -> Iterator[Row]:
    generic, known = AGRAWAL[engines]
    # The first block with known keys finds the caches empty, and pays for the tables.
    runs = ("generic", second, generic), ("known_cold", first, known), ("known", second, known)
    with Machine(design.load("block", Engines=engines)) as machine:
        for mode, jobs, quoted in runs:
            figures = _simulate(machine, jobs, known_keys=mode != "generic")
            figures["peer_transactions_per_second"] = quoted
            ours = figures["cycles"] / PER_BLOCK / CLOCK_HZ * 1e6
            name = f"{mode}_{engines}"
            yield Row(
                name, "us/transaction", ours, 1e6 / quoted, PEER, "simulated", figures, UNLIKE
            )


def run(arguments: list[str]) -> Result:
    if not set(arguments) <= {"fleet", "paper", *map(str, AGRAWAL)}:
        raise InputError("give fleet or paper, and numbers of engines from 4, 7 and 10")
    counts = [int(each) for each in arguments if each.isdigit()] or list(AGRAWAL)
    wanted = {"fleet", "paper"} & set(arguments) or {"fleet", "paper"}
    fleet = list(_fleet_rows(counts)) if "fleet" in wanted else []
    if "paper" not in wanted:
        return Result(fleet)
    first, second = _blocks()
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
    return Result(fleet + rows, summary)
