"""P-256 signatures, under a few known keys and each under a fresh one.

A round is a new process that works through all the signatures, so its start and every table are in
our figure. It does so in turns of a few milliseconds, between the peer's. Each side is given the
best of its rounds for each turn, and the turns are added up.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from subprocess import PIPE, Popen

import peers
from harness import ROOT, Row, Skipped, machine, one_core
from publish import describe
from sigmote import ecdsa
from sigmote._core.native import ffi, lib, text
from sigmote.errors import SigmoteError

PROGRAMS = Path(__file__).parent / "programs"
BAD_EVERY = 101  # So that a side which accepts everything is caught
PEERS = {
    "aws_lc": f"AWS-LC of {' '.join(peers.AWS_LC_CRATE)}",
    "crypto_mb": f"Intel crypto_mb {peers.CRYPTO_MB_VERSION}",
    "plain": "sigmote_verify",
    "ours": "the same on one thread",
}


@dataclass(frozen=True)
class Case:
    keys: int
    signatures: int
    batch: int
    turn: int
    """Signatures in each of our turns."""
    peer: str
    sample: int
    """How many of each turn's signatures the peer verifies, since it has no tables to pay off."""
    rounds: int
    threads: int = 1


KNOWN, FRESH = (16, 100_000), (8192, 8192)
CASES = {
    "p256_known": Case(*KNOWN, 256, 512, "aws_lc", 32, rounds=8),
    "p256_fresh": Case(*FRESH, 256, 256, "aws_lc", 104, rounds=8),
    "p256_known_ifma": Case(*KNOWN, 256, 1024, "crypto_mb", 96, rounds=10),
    "p256_fresh_ifma": Case(*FRESH, 256, 256, "crypto_mb", 128, rounds=10),
    **{f"p256_known_batch{n}": Case(*KNOWN, n, 512, "aws_lc", 16, rounds=3) for n in (1, 4, 16)},
    **{f"p256_fresh_batch{n}": Case(1024, 1024, n, 64, "aws_lc", 64, rounds=5) for n in (1, 4, 16)},
    "p256_flood_batch1": Case(1024, 1024, 1, 64, "plain", 64, rounds=5),
    # Two cores are seldom quiet at once, so these take more rounds to settle.
    "p256_known_threads2": Case(*KNOWN, 4096, 4096, "ours", 4096, rounds=25, threads=2),
    "p256_fresh_threads2": Case(*FRESH, 1024, 1024, "ours", 1024, rounds=25, threads=2),
}


@cache
def _items(keys: int, signatures: int) -> Path:
    secrets = (hashlib.sha256(b"key %d" % i).digest() for i in range(keys))
    signers = [ecdsa.software_key("p256", secret) for secret in secrets]
    path, out = ROOT / f"build/bench/verify_{keys}_keys.bin", ffi.new("sigmote_signature *")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for i in range(signatures):
            key = ffi.addressof(signers[i % keys], "key")
            digest = hashlib.sha256(b"row %d" % i).digest()
            lib.sigmote_sign_digest(key, out, digest if i % BAD_EVERY else digest[::-1])
            file.write(ffi.buffer(key.public_key)[:] + digest + ffi.buffer(out, 64)[:])
    return path


_our_libraries = cache(peers.verify)


@cache
def _program(name: str) -> Path:
    libraries = [*_our_libraries()]
    if name in ("aws_lc", "crypto_mb"):
        libraries += peers.crypto_mb() if name == "crypto_mb" else [peers.aws_lc()]
    sources = [PROGRAMS / "timer.c", PROGRAMS / f"{name}.c"]
    return peers.program(f"verify_{name}", sources, libraries)


def _turn(process: Popen[str], places: range, by_wall: bool) -> float:
    assert process.stdin and process.stdout
    process.stdin.write(f"{places.start} {len(places)}\n")
    answer = process.stdout.readline().split()
    if not answer or answer[2:] != [str(i) for i in places if i % BAD_EVERY == 0]:
        raise SigmoteError(f"{process.args!r} gave wrong verdicts for {places}")
    return float(answer[by_wall])


def _microseconds(case: Case, sides: Sequence[tuple[str, int, int]]) -> list[float]:
    """For a signature, on each side: its program, its threads, and its share of a turn."""
    items = _items(case.keys, case.signatures)
    commands = [[str(_program(name)), str(items), str(case.batch), str(n)] for name, n, _ in sides]
    turns = [
        range(case.signatures)[i : i + case.turn] for i in range(0, case.signatures, case.turn)
    ]
    best = [[float("inf")] * len(turns) for _ in sides]
    for _ in range(case.rounds):
        with one_core() if case.threads == 1 else nullcontext(), ExitStack() as stack:
            running = [
                stack.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, text=True, bufsize=1))
                for command in commands
            ]
            for i, places in enumerate(turns):
                for times, process, (*_, share) in zip(best, running, sides, strict=True):
                    times[i] = min(times[i], _turn(process, places[:share], case.threads > 1))
    return [
        sum(times) / sum(len(places[:share]) for places in turns)
        for times, (*_, share) in zip(best, sides, strict=True)
    ]


def _obstacle(case: Case) -> str | None:
    if case.peer == "crypto_mb" and not lib.sigmote_cpu_detect() & lib.SIGMOTE_CPU_IFMA:
        return "this CPU has no AVX-512 IFMA"
    if case.threads > len(os.sched_getaffinity(0)):
        return "this process may use only one core"
    return None


def rows(wanted: Callable[[str], bool]) -> Iterator[Row | Skipped]:
    backend = text(lib.sigmote_verifier_stats_of(ecdsa.verifier("p256")).backend)
    for name, case in CASES.items():
        if not wanted(name):
            continue
        if obstacle := _obstacle(case):
            yield Skipped(name, obstacle)
            continue
        ours, peer = _microseconds(
            case, [("ours", case.threads, case.turn), (case.peer, 1, case.sample)]
        )
        details = {"backend": backend, "keys": case.keys, "signatures": case.signatures}
        details |= {"batch": case.batch, "clock": "wall" if case.threads > 1 else "CPU"}
        details["machine"] = describe(machine())
        yield Row(name, "us", ours, peer, PEERS[case.peer], details=details)
