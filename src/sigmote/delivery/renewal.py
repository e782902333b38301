"""Takes out of an outbox the pending rows that have reached the ledger through another.

A stream cannot skip a number, so the other rows move to a new outbox, which takes its place.
"""

from collections.abc import Iterator
from dataclasses import replace

from sigmote.blocks import Block
from sigmote.delivery import note
from sigmote.delivery.intake import note_fact, record
from sigmote.delivery.memory import Heading, Memory
from sigmote.delivery.prints import take_rows
from sigmote.notes import Note
from sigmote.outbox import SECTOR_SIZE, Outbox


def is_possible(outbox: Outbox) -> bool:
    """Whether the outbox holds nothing else that would be lost."""
    settled = outbox.final == outbox.confirmed.next and not next(outbox.spans(aside=True), None)
    return settled and outbox.facts.sector_size == SECTOR_SIZE and not note.read(outbox).files


def renew(old: Memory, doubled: set[int], text: bool) -> None:
    """The new memory has the rows that move, and must learn the others from the ledger."""
    outbox, path = old.outbox, old.outbox.path.resolve()
    (draft := path.with_name(f"{path.name}.next")).unlink(missing_ok=True)
    kept = replace(note.read(outbox), memory=None, lone=0, latest_lone=[])
    with Outbox(draft, size=outbox.facts.sectors * SECTOR_SIZE) as new:
        note.write(new, **{name: each for name, each in vars(kept).items() if name != "state"})
        (memory := Memory(new, old.lock)).keep(blind=True)
        for run in old.marked():
            # Only as marks: their rows come again below, or from the ledger.
            memory.add_prints(run.prints, replace(run.heading, stream=""))
        memory.forget()
        for signed, blocks in _sendings(outbox, doubled):
            _store(memory, signed, blocks, text)
        outbox.become(new)


def _sendings(outbox: Outbox, doubled: set[int]) -> Iterator[tuple[Note | None, list[Block]]]:
    """Each note, as it must be for the rows that are left of those that it spoke for."""
    signed: Note | None = None
    blocks: list[Block] = []
    end = None
    for block in outbox.pending_blocks():
        first = block.first or 0
        if block.note or first == end:
            yield signed, blocks
            signed, blocks = block.note, []
            end = first + max(signed.rows, 1) if signed and signed.rows is not None else None
            if signed and not (end and end <= outbox.next and end - 1 not in doubled):
                signed = replace(signed, unended=None)
        wanted = bytes(number not in doubled for number in range(first, first + len(block)))
        blocks += [take_rows(block, wanted)] if 1 in wanted else []
    yield signed, blocks


def _store(memory: Memory, signed: Note | None, blocks: list[Block], text: bool) -> None:
    outbox, rows = memory.outbox, sum(map(len, blocks))
    heading = memory.own(Heading(signed.text, signed.ignored) if signed else Heading(text))
    if signed and signed.rows is not None:
        signed = replace(signed, rows=rows)
    if signed and not rows and signed.how:
        signed = replace(signed.of_file(), rows=0)
    if signed:
        fact, period = note_fact(signed)
        memory.add_fact(memory.own(fact), period, range(outbox.next, outbox.next + 1))
    if signed and not rows:
        outbox.stage_block(Block(b"", note=signed))
        note.count_lone(outbox)
    for block in blocks:
        record(
            memory, block, heading, None, signed.unended if signed and block is blocks[-1] else None
        )
        outbox.stage_block(
            replace(block, note=signed if block is blocks[0] else None), len(block) > 1
        )
