"""The memory in an outbox's file, without a ledger."""

import os
import random
from array import array
from contextlib import closing

import pytest

from sigmote import moments, pages
from sigmote.blocks import Block, Column, Spool, Table
from sigmote.delivery import Policy
from sigmote.delivery.inputs import Whole
from sigmote.delivery.intake import ConflictError, Intake
from sigmote.delivery.memory import Heading, Memory
from sigmote.delivery.prints import Prints
from sigmote.delivery.publishing import Publisher
from sigmote.errors import SigmoteError
from sigmote.outbox import SECTOR_SIZE, Outbox
from sigmote.rows import Row


def rows(start, stop):
    numbers, count = array("q", range(start, stop)), stop - start
    return Table([Block(numbers, [Column("n", numbers, bytes(count), b"\1" * count)])])


def take(outbox, given):
    """How many were passed over."""
    (memory := Memory(outbox)).keep()
    memory.catch_up(text=True)
    intake = Intake(memory, Publisher(outbox, Policy(text=True), print))
    with closing(Spool()) as spool:
        intake.take(Whole(given, spool))
    outbox.sync()
    return intake.sent_before


def store(path, given):
    with Outbox(path) as outbox:
        return take(outbox, given)


def numbers(path):
    with Outbox(path, read_only=True) as outbox:
        return [time for block in outbox.pending_blocks() for time in block.times]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "box"


def test_prints_never_change():
    row = Row(5, {"t": "21.50"}, b"cid", {"state": "a word of 18 bytes"}, {"t": "°C"})
    assert Prints.of(Block.of([row])).cells(0) == {
        "t": (1203047289, 794331180),
        "state": (None, 2461123304),
        "": (4044351979, None),
    }


def test_pages_and_sectors_take_turns_in_one_file(path):
    for day in range(4):
        assert store(path, rows(day * 150_000, (day + 1) * 150_000 + 9)) == 9 * bool(day)
    assert numbers(path) == list(range(600_009))
    with Outbox(path) as outbox:
        assert len(set(outbox.pages.sectors)) > 1


def test_one_more_day_reads_no_more_as_the_memory_grows(path, monkeypatch):
    store(path, rows(0, 500_000))
    read, records = set(), pages.Pages.records
    monkeypatch.setattr(pages.Pages, "records", lambda own, n: read.add(n) or records(own, n))
    with Outbox(path) as outbox:
        assert take(outbox, rows(499_990, 500_100)) == 10
        assert read == {len(outbox.pages) - 1} != {0}


def test_rows_that_were_recorded_and_never_staged_are_not_taken_for_sent(path):
    with Outbox(path) as outbox:
        take(outbox, rows(0, 5))
        (block,), memory = rows(5, 100_000).blocks, Memory(outbox)
        memory.add(block, memory.own(Heading()))
        outbox.stage_block(block.slice(0, 2))
        outbox.sync()
    with Outbox(path) as outbox:
        outbox.append(Row(-1, {"n": 1}))
    assert store(path, rows(0, 100_000)) == 7
    assert store(path, [Row(-1, {"n": 1})]) == 1


def test_a_full_disk_stores_nothing_that_is_not_remembered(path, monkeypatch):
    def full(*arguments):
        raise OSError(28, "full")

    store(path, rows(0, 5))
    with monkeypatch.context() as patch, pytest.raises(SigmoteError, match="free space"):
        patch.setattr(os, "pwrite", full)
        store(path, rows(0, 9))
    assert store(path, rows(0, 9)) == 5


@pytest.mark.parametrize("seed", range(40))
def test_damage_to_a_page_neither_loses_nor_doubles_a_pending_row(path, seed):
    rng = random.Random(seed)
    for stop in 20, 40:
        store(path, rows(stop - 20, stop))
    data = bytearray(path.read_bytes())
    place = 2 * SECTOR_SIZE + rng.randrange(len(data[2 * SECTOR_SIZE : -32].rstrip(b"\0")))
    if seed % 4 == 0:
        del data[place:]
    elif seed % 4 == 1:
        data[place : place + 50] = rng.randbytes(50)
    else:
        data[place] ^= 1 << rng.randrange(8)
    path.write_bytes(data)
    assert store(path, rows(0, 50)) == 40
    assert numbers(path) == list(range(50))


def test_a_flipped_bit_is_mended(path):
    store(path, rows(0, 20))
    data = bytearray(path.read_bytes())
    data[2 * SECTOR_SIZE + 300] ^= 0x10
    path.write_bytes(data)
    with Outbox(path) as outbox:
        assert not Memory(outbox).unaccounted(outbox.stream, 20)


def test_the_memory_holds_no_value_and_no_word(path):
    store(path, [Row(1, {"t": 0x1122334455}, text={"who": "Adalbert"}, units={"t": "furlong"})])
    page = path.read_bytes()[2 * SECTOR_SIZE :]
    assert b'"who"' in page
    assert not any(each in page for each in (b"Adal", b"furl", b"\x55\x44\x33", b"73588229205"))


@pytest.mark.parametrize("seed", range(30))
def test_it_judges_as_the_rules_do(path, seed):
    rng, held = random.Random(seed), []

    def row():
        values = {name: rng.choice([1, "1.0", 2]) for name in rng.sample("abc", 3)}
        return Row(rng.randrange(4), values, text={"a": rng.choice(["", "", "x"])})

    with Outbox(path) as outbox:
        for _ in range(8):
            given = [rng.choice(held) if held and rng.random() < 0.7 else row() for _ in range(3)]
            kinds = [
                (ruling.said.row, ruling.kind)
                for time in range(4)
                for ruling in moments.judge(
                    *(
                        [moments.Said.of(r, None) for r in x if r.time_ns == time]
                        for x in (held, given)
                    )
                )
            ]
            if any(kind == "conflict" for _, kind in kinds):
                with pytest.raises(ConflictError):
                    take(outbox, given)
            else:
                assert take(outbox, given) == sum(kind == "repeat" for _, kind in kinds)
                held += [each for each, kind in kinds if kind != "repeat"]
