"""`sigmote verify block` on one core, from the file on, beside our own checks in Go."""

import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import fabric_traffic
from harness import Row, interleave, one_core
from sigmote import ecdsa
from sigmote._core import toolchain
from sigmote.errors import SigmoteError
from sigmote.fabric.nodes.tools import go_program
from sigmote.fabric.verify import Checker, Report, sources

ROUNDS = 5
# A peer makes 5,000 transactions in a minute, so a long ledger is the same file again: 105,000
# signatures, like `p256_known`. Only the verifier's tables last from one pass to the next.
PASSES = {"fabric_block": 7, "fabric_block_short": 1}


def _check(ledger: Path, verifier: object = None) -> Report:
    with Checker(verifier=verifier, threads=1) as each:
        return each.check(sources.Files([ledger]).blocks())


def _ours(ledger: Path, passes: int) -> float:
    start = time.process_time()
    verifier = ecdsa.new_verifier("p256", threads=1)
    valid = sum(_check(ledger, verifier).valid for _ in range(passes))
    return (time.process_time() - start) / valid * 1e6


def _theirs(child: "subprocess.Popen[str]", expected: Report) -> float:
    assert child.stdin and child.stdout
    print(file=child.stdin, flush=True)
    answer = [int(word) for word in child.stdout.readline().split()]
    # Go leaves the first block's creator alone.
    if answer[1:] != [expected.transactions, expected.signatures - 1] or expected.invalid:
        raise SigmoteError("the two sides checked different things, so their times do not compare")
    return answer[0] / answer[1] / 1000


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    if not (names := [name for name in PASSES if wanted(name)]):
        return
    ledger = fabric_traffic.ledger()
    program = go_program("fabric-checks", Path(__file__).with_name("fabric_go"))
    report, pipe = _check(ledger), subprocess.PIPE
    with one_core(), subprocess.Popen([program, ledger], stdin=pipe, stdout=pipe, text=True) as go:
        sides = {name: partial(_ours, ledger, PASSES[name]) for name in names}
        best = interleave({**sides, "go": partial(_theirs, go, report)}, ROUNDS)
    peer = (
        f"our own code for the same checks, in {toolchain.run(['go', 'env', 'GOVERSION']).strip()}"
    )
    for name in names:
        details = {
            "transactions": report.transactions * PASSES[name],
            "signatures": report.signatures * PASSES[name],
            "passes": PASSES[name],
            "bytes_a_transaction": ledger.stat().st_size // report.transactions,
        }
        yield Row(name, "us/transaction", best[name], best["go"], peer, details=details)
