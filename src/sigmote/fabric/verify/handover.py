"""Turns pending signatures into an engine's jobs, and takes its answers."""

from collections.abc import Iterator

from sigmote._core.native import CData, lib
from sigmote.fabric.verify.engine import Engine, Job, Signed
from sigmote.fabric.verify.judge import Judge
from sigmote.fabric.verify.native import Verdict, raw

MAX_TABULATED = 8


def _signed(signature: CData, tail: bytes = b"") -> Signed:
    message = b"".join(map(raw, signature.message)) + tail
    return Signed(message, bytes(signature.item.public_key), bytes(signature.item.signature))


def _pending(run: CData, first: int, count: int) -> dict[int, CData]:
    found = {place: run.signatures[first + place] for place in range(count)}
    return {p: each for p, each in found.items() if each.state == lib.SIGMOTE_SIGNATURE_PENDING}


def _least_sets(judge: Judge, run: CData, tx: int, places: list[int]) -> tuple[int, ...] | None:
    if len(places) > MAX_TABULATED:
        return None
    masks = [0]
    for place in places:
        masks += [mask | 1 << place for mask in masks]
    verdicts = [judge.would_do(run, tx, mask) for mask in masks]
    least: list[int] = []
    for mask, verdict in enumerate(verdicts):
        covered = any(mask & each == each for each in least)
        # Under Fabric's greedy rules, one more endorsement can spoil a set that would have done.
        if verdict == Verdict.UNSURE or (covered and verdict != Verdict.MET):
            return None
        if verdict == Verdict.MET and not covered:
            least.append(mask)
    return tuple(least)


def _jobs(judge: Judge, run: CData, block: CData) -> Iterator[tuple[Job, list[CData]]]:
    header = bytes(block.header)[: block.header_size]
    orderers = list(_pending(run, block.first_signature, block.signature_count).values())
    yield Job(block.number, None, None, tuple(_signed(s, header) for s in orderers), None), orderers
    for index in range(block.transaction_count):
        number = block.first_transaction + index
        tx = run.transactions[number]
        pending = _pending(run, tx.first_signature, tx.signature_count)
        job = Job(
            block.number,
            index,
            _signed(pending[0]) if 0 in pending else None,
            tuple(_signed(each) for place, each in pending.items() if place),
            _least_sets(judge, run, number, [place - 1 for place in pending if place]),
        )
        yield job, list(pending.values())


def verify_on(engine: Engine, judge: Judge, run: CData, first: int, end: int) -> None:
    """In place of `sigmote_block_verify`."""
    work = [w for b in range(first, end) for w in _jobs(judge, run, run.blocks[b]) if w[1]]
    answers = engine.verify([job for job, _ in work]) if work else []
    for (_, signatures), verdicts in zip(work, answers, strict=True):
        for signature, verdict in zip(signatures, verdicts, strict=True):
            if verdict is not None:
                signature.state = (
                    lib.SIGMOTE_SIGNATURE_GOOD if verdict else lib.SIGMOTE_SIGNATURE_WRONG
                )
