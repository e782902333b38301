"""Text, units and notes, from rows to bytes and back."""

import random
import tracemalloc
import zlib
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from sigmote import batch, coding, merkle, sealed
from sigmote._core.native import ffi, lib
from sigmote.blocks import Block, Column, Words, from_rows
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers import roots
from sigmote.notes import Note
from sigmote.outbox import MIN_SIZE, Outbox
from sigmote.rows import MAX_TEXT_BYTES, Row

STREAM = bytes(range(16))
NOTE = Note(1, 2, ("Cold room 4", "°C"), ("End",), "no zone stated", ("who",), 1, (7,), 3)


def encode(rows, **options):
    return batch.encode(STREAM, batch.Head(), rows, **options)


def random_rows(seed, count):
    draw = random.Random(seed)
    names = [f"c{n}" for n in range(draw.choice([1, 3, 4, 9, 40]))]
    vocabulary = ["", "\0", "é" * 90, *(f"w{n}" for n in range(draw.choice([1, 5, 600])))]
    changes = {name: draw.choice([0, 0.02, 1]) for name in names}
    text, units, rows = {}, {}, []
    for n in range(count):
        for words in (text, units):
            words |= {c: draw.choice(vocabulary) for c in names if draw.random() < changes[c]}
        values = {c: draw.choice([None, Decimal(draw.randrange(999)) / 100]) for c in names}
        time, cid = draw.choice([None, n * 10**9]), draw.choice([b"", b"", b"\1cid"])
        rows.append(Row(time, values, cid, dict(text), dict(units)))
    return rows


@pytest.mark.parametrize("seed", range(20))
def test_any_rows_come_back_from_a_batch(seed):
    rows = random_rows(seed, 500)
    data = encode(rows, note=NOTE)
    assert batch.read_header(data).kind == batch.TEXT
    assert batch.decode(data) == rows
    assert [block.note for block in batch.blocks(data)] == [NOTE]


@pytest.mark.parametrize("pack", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_any_rows_come_back_from_an_outbox(tmp_path, seed, pack):
    rows = random_rows(seed, 300)
    with Outbox(tmp_path / "outbox", size=4 * MIN_SIZE) as outbox:
        outbox.stage_block(replace(Block.of(rows), note=NOTE), pack)
        outbox.stage_block(Block(b"", note=NOTE))
        outbox.append(rows[0])
    with Outbox(tmp_path / "outbox", read_only=True) as outbox:
        found = [(entry.sequence, entry.row) for entry in outbox.pending()]
    assert found == [*enumerate(rows), (301, rows[0])]


def test_the_bytes_are_those_of_the_format():
    states = ["OK", "ALARM", "OK", "OK"]
    rows = [Row(None, {"t": 1}, text={"s": state}, units={"t": "C"}) for state in states]
    assert encode(rows, note=Note())[batch.HEADER_SIZE :] == bytes.fromhex(
        "0203 0174 0173  c8 01 02 03 06 ff024f4b ff0143 027b7d  c0 00 01 02 ff05414c41524d"
        "  40 00 01  00 00"
    )


def test_text_that_repeats_costs_at_most_a_byte_a_row():
    plain = [Row(n * 10**9, {"t": n % 7, "site": None, "s": None}) for n in range(5000)]
    words = [f"state {n}" for n in range(250)]
    rows = [
        replace(row, text={"site": "cellar", "s": words[n * 7 % 250]}, units={"t": "°C"})
        for n, row in enumerate(plain)
    ]
    spelled_once = sum(len(word) + 1 for word in words) + 30
    assert len(encode(rows)) - len(encode(plain)) <= len(rows) + spelled_once
    assert batch.read_header(encode(plain)).kind == batch.ROWS


def test_a_note_alone_takes_a_number_and_is_no_row():
    (block,) = batch.blocks(data := batch.encode(STREAM, batch.Head(5), [], note=NOTE))
    assert (len(block), block.first, block.note, batch.head_after(data).next) == (0, 5, NOTE, 6)


def test_the_largest_note_fits_and_still_covers_every_line():
    lines = tuple(f'line "{n}" é\1' * 5 for n in range(3000))
    big = Note(-(2**63), -(2**63), lines, lines, "\1" * 999, lines, 2**63, (2**32,) * 999, 2**63)
    row = Row(None, {}, text={"a": "x" * MAX_TEXT_BYTES})
    (block,) = batch.blocks(encode([row], note=big))
    assert block.note == big.fitted() == block.note.fitted()
    assert replace(big, above=(*lines[:-1], "other")).fitted() != block.note
    with pytest.raises(InputError, match="16,385 bytes of text"):
        encode([replace(row, units={"a": "C"})])


@pytest.mark.parametrize("data", [b"[]", b"{", b'{"rows":"3"}', b'{"above":[1]}', b"[" * 9999])
def test_a_malformed_note_is_refused(data):
    with pytest.raises(InputError, match="a note is not"):
        Note.decode(data)


def test_words_are_sealed_and_open_again():
    reader, rows = (
        Key.generate("p256"),
        [Row(1, {"temp": 1}, b"", {"state": "ALARM"}, {"temp": "hPa"})],
    )
    data = encode(rows, note=NOTE)
    hidden = sealed.Sealer(reader.public_key).seal(data)
    assert not any(word in hidden for word in (b"ALARM", b"hPa", b"state", b"Cold room"))
    assert sealed.unseal(reader.secret, hidden) == data


def root_of(data):
    size, committed = ffi.new("size_t *", len(data)), ffi.new("size_t *")
    buffer = ffi.new("uint8_t[]", data + bytes(48))
    with merkle.wrapper() as wrapper:
        assert wrapper.wrap(wrapper.context, buffer, size, committed) == lib.SIGMOTE_OK
    return bytes(buffer)[: merkle.SIZE], bytes(buffer)[merkle.SIZE : size[0]]


@pytest.mark.parametrize("seed", range(3))
def test_a_root_proves_each_row_with_its_words(seed):
    rows = random_rows(seed, 37)
    root, body = root_of(encode(rows, note=NOTE))
    tree = merkle.Tree(batch.read_header(root), body)
    each = [tree.proof(n) for n in range(len(rows))]
    assert all(proof.proves(root) for proof in each)
    assert [proof.decode() for proof in each] == rows
    assert next(batch.blocks(each[0].as_batch())).note == NOTE
    assert not replace(each[0], row=each[0].row.replace(b"Cold", b"Warm")).proves(root)


def peak_of(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def repeated(row, count):
    """A byte for each row after the first."""
    header = batch.Header(batch.ROWS, STREAM, batch.Head(), count)
    return batch.of_body(header, encode([row])[batch.HEADER_SIZE :] + bytes(count - 1))


def test_a_small_batch_cannot_make_a_reader_take_much_memory():
    data = repeated(Row(None, dict.fromkeys(map(str, range(255))), text={"0": "x" * 9000}), 120_000)
    count, peak = peak_of(lambda: sum(map(len, batch.blocks(data))))
    assert count == 120_000
    assert peak < 20 << 20


def test_a_small_root_batch_cannot_either():
    row = Row(None, {}, text={"a": "x" * MAX_TEXT_BYTES})
    root, body = root_of(repeated(row, 3000))
    header = batch.read_header(root)
    proof, peak = peak_of(lambda: merkle.Tree(header, body).proof(1500))
    assert proof.proves(root)
    assert peak < 10 << 20
    page = roots.write_page(merkle.Tree(header, body), 0, 1000)
    assert len(page) < roots.MAX_PAGE
    assert roots.read_page(page)[-1].proves(root)


def test_buffers_are_shared_and_checked(tmp_path):
    times, ones = np.arange(3), np.ones(3, np.uint8)
    column = Column("t", times, np.zeros(3, np.int8), ones, units=Words.same("C", 3))
    block = Block(times, [column])
    assert np.shares_memory(np.asarray(block.slice(1).columns[0].mantissas), times)
    assert list(block)[2] == Row(2, {"t": 2}, units={"t": "C"})
    beyond = Words(np.full(3, 2, np.int32), column.units.offsets, b"C")
    with Outbox(tmp_path / "outbox", size=MIN_SIZE) as outbox:
        for bad in (replace(column, present=ones[:2]), replace(column, units=beyond)):
            with pytest.raises(InputError):
                outbox.stage_block(Block(times, [bad]))
        assert outbox.next == 0


def digest(blocks):
    running = coding.Digest()
    for block in blocks:
        running.update(block)
    return running.hex()


def test_a_digest_is_of_what_rows_say():
    rows = random_rows(5, 50)
    whole = digest(from_rows(rows))
    assert whole == digest(Block.of([replace(r, values=r.values | {"new": None})]) for r in rows)
    for change in ({"text": {"c0": "other"}}, {"values": rows[9].values | {"c0": 77}}):
        assert whole != digest(from_rows([*rows[:9], replace(rows[9], **change), *rows[10:]]))


def test_a_run_has_zlibs_checksum(tmp_path):
    with Outbox(tmp_path / "outbox", size=MIN_SIZE) as outbox:
        outbox.stage_block(Block.of(random_rows(1, 300)), pack=True)
    sector, at = (tmp_path / "outbox").read_bytes()[512 << 10 :], 64
    sizes = []
    while sector[at] != 0xFF:
        end = at + 4 + int.from_bytes(sector[at + 1 : at + 4], "little")
        salted = sector[20:24] + at.to_bytes(4, "little") + sector[at:end]
        assert zlib.crc32(salted).to_bytes(4, "little") == sector[end : end + 4]
        sizes.append(end - at)
        at = (end + 7) // 4 * 4
    assert max(sizes) > 1000
