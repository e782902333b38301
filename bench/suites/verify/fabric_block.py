"""`sigmote verify block` on one core, from the file on, beside our own checks in Go."""

import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import fabric_traffic
from harness import Row, Skipped, interleave, one_core
from sigmote import ecdsa
from sigmote._core import toolchain
from sigmote._core.native import lib, text
from sigmote.errors import SigmoteError
from sigmote.fabric.nodes import tools
from sigmote.fabric.verify import Checker, Report, sources
from suites.verify import _fleet

LEDGERUTIL = "fabric_block_fleet_ledgerutil"


@dataclass(frozen=True)
class Case:
    ledger: Callable[[], Path]
    rounds: int
    passes: int = 1
    saves: bool = False
    """Whether every id and key is written to a state file, and that to the disk."""


_FLEET = partial(_fleet.ledger, 1000, 100)
CASES = {
    # A peer makes 5,000 transactions in a minute, so a long ledger is the same file again: 105,000
    # signatures, like `p256_known`. Only the verifier's tables last from one pass to the next.
    "fabric_block": Case(fabric_traffic.ledger, rounds=5, passes=7),
    "fabric_block_short": Case(fabric_traffic.ledger, rounds=5),
    "fabric_block_fleet": Case(_FLEET, rounds=3),
    "fabric_block_fleet_saved": Case(_FLEET, rounds=3, saves=True),
    "fabric_block_fleet_10000": Case(partial(_fleet.ledger, 10_000, 10), rounds=3),
}


def _check(ledger: Path, verifier: object = None, state: Path | None = None) -> Report:
    with Checker(verifier=verifier, threads=1, state=state) as each:
        report = each.check(sources.Files([ledger]).blocks())
        each.save()
    if report.valid != report.transactions or report.never_checked:
        raise SigmoteError(f"{ledger} is not wholly valid; remove it, and it is made again")
    return report


def ours(case: Case) -> float:
    ledger = case.ledger()
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "state") if case.saves else None
        start = time.process_time()
        verifier = ecdsa.new_verifier("p256", threads=1)
        valid = sum(_check(ledger, verifier, state).valid for _ in range(case.passes))
        return (time.process_time() - start) / valid * 1e6


def _theirs(child: "subprocess.Popen[str]", expected: Report) -> float:
    assert child.stdin and child.stdout
    print(file=child.stdin, flush=True)
    answer = [int(word) for word in child.stdout.readline().split()]
    # Go leaves the first block's creator alone.
    if answer[1:] != [expected.transactions, expected.signatures - 1]:
        raise SigmoteError("the two sides checked different things, so their times do not compare")
    return answer[0] / answer[1] / 1000


def _beside_go(ledger: Path, names: list[str]) -> Iterator[Row]:
    program = tools.go_program("fabric-checks", Path(__file__).with_name("fabric_go"))
    report, pipe = _check(ledger), subprocess.PIPE
    with one_core(), subprocess.Popen([program, ledger], stdin=pipe, stdout=pipe, text=True) as go:
        sides = {name: partial(ours, CASES[name]) for name in names}
        best = interleave({**sides, "go": partial(_theirs, go, report)}, CASES[names[0]].rounds)
    version = toolchain.run(["go", "env", "GOVERSION"]).strip()
    for name in names:
        passes = CASES[name].passes
        details = {
            "transactions": report.transactions * passes,
            "signatures": report.signatures * passes,
            "passes": passes,
            "backend": text(lib.sigmote_verifier_stats_of(ecdsa.verifier("p256")).backend),
            "bytes_a_transaction": ledger.stat().st_size // report.transactions,
        }
        peer = f"our own code for the same checks, in {version}"
        yield Row(name, "us/transaction", best[name], best["go"], peer, details=details)


def _ledgerutil(program: Path, store: Path, transactions: int) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryDirectory() as results:
        start = used()
        toolchain.run([program, "verify", store, "-o", results])
        return (used() - start) / transactions * 1e6


def _beside_ledgerutil() -> Iterator[Row | Skipped]:
    if not (folder := os.environ.get("FABRIC_PROGRAMS")):
        yield Skipped(LEDGERUTIL, "FABRIC_PROGRAMS names no folder of Fabric's programs")
        return
    programs, case = tools.programs(Path(folder)), CASES["fabric_block_fleet"]
    if not shutil.which(program := programs.folder / "ledgerutil"):
        raise SigmoteError(f"there is no {program}; put it there, or unset FABRIC_PROGRAMS")
    report = _check(case.ledger())
    with tempfile.TemporaryDirectory() as store, one_core():
        channel = Path(store, "ledgersData/chains/chains", report.channel)
        channel.mkdir(parents=True)
        shutil.copy(case.ledger(), channel)
        theirs = partial(_ledgerutil, program, Path(store), report.transactions)
        theirs()  # This builds the index of blocks, which a peer would have had.
        best = interleave({"ours": partial(ours, case), "theirs": theirs}, case.rounds)
    yield Row(
        LEDGERUTIL,
        "us/transaction",
        best["ours"],
        best["theirs"],
        f"ledgerutil verify of {programs.name}",
        details={"transactions": report.transactions},
        unlike="ledgerutil checks only hashes, and no signature, policy or conflict",
    )


def rows(wanted: Callable[[str], bool]) -> Iterator[Row | Skipped]:
    for ledger, names in groupby(filter(wanted, CASES), lambda name: CASES[name].ledger):
        yield from _beside_go(ledger(), list(names))
    if wanted(LEDGERUTIL):
        yield from _beside_ledgerutil()
