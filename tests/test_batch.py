import hashlib
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote import batch
from sigmote._core.native import lib
from sigmote.errors import InputError
from sigmote.rows import Row

STREAM = bytes(range(16))
INT64 = st.integers(-(2**63) + 1, 2**63 - 1)
VALUES = st.none() | st.builds(lambda m, e: Decimal(f"{m}e{e}"), INT64, st.integers(-128, 127))


@st.composite
def tables(draw):
    letters = st.characters(codec="utf-8", exclude_characters="\0")
    names = draw(st.lists(st.text(letters, min_size=1, max_size=8), unique=True, max_size=10))
    values = st.fixed_dictionaries(dict.fromkeys(names, VALUES))
    in_order = values.map(lambda row: {name: row[name] for name in names})
    row = st.builds(Row, st.none() | INT64, in_order, st.binary(max_size=64))
    return draw(st.lists(row, min_size=1, max_size=6))


def digits(rows):
    return [(row.time_ns, repr(row.values), row.attachment) for row in rows]


@given(tables())
def test_rows_come_back_digit_for_digit(rows):
    assert digits(batch.decode(batch.encode(STREAM, batch.Head(), rows))) == digits(rows)


@given(tables(), st.data())
def test_a_cut_or_padded_batch_is_refused(rows, data):
    whole = batch.encode(STREAM, batch.Head(), rows)
    for damaged in (whole[: data.draw(st.integers(0, len(whole) - 1))], whole + b"\0"):
        with pytest.raises(InputError):
            batch.decode(damaged)


def test_version_1_has_the_bytes_of_its_specification():
    rows = [
        Row(60 * 10**9, {"t": Decimal("21.5"), "h": Decimal(3)}),
        Row(120 * 10**9, {"t": Decimal("21.52"), "h": None}),
        Row(180 * 10**9, {"t": Decimal("21.50"), "h": None}, b"\xaa"),
    ]
    expected = bytes.fromhex(
        f"01 00 {STREAM.hex()} 0000000000000007 00000003 {'11' * 24}"
        "02 01 0174 0168"
        "12 78 01 ff ae03 06"
        "1a 78 01 01 fe 04"
        "21 03 01aa"
    )
    assert batch.encode(STREAM, batch.Head(7, b"\x11" * 24), rows) == expected
    assert digits(batch.decode(expected)) == digits(rows)
    assert batch.head_after(expected) == batch.Head(10, hashlib.sha256(expected).digest()[:24])


def test_names_are_carried_over_from_an_earlier_batch():
    rows = [Row(None, {"t": Decimal(1)})]
    bare = batch.encode(STREAM, batch.Head(1), rows, with_names=False)
    assert batch.decode(bare, ["t"]) == rows
    with pytest.raises(InputError, match="earlier batch"):
        batch.decode(bare)


def test_a_gap_names_its_reason():
    gap = batch.encode_gap(STREAM, batch.Head(), 5, lib.SIGMOTE_ERR_FULL)
    assert (batch.gap_reason(gap), batch.head_after(gap).next) == ("full", 5)


@pytest.mark.parametrize("value", ["9223372036854775808", "1e128", "1e-129"])
def test_a_value_that_does_not_fit_is_refused(value):
    with pytest.raises(InputError, match="does not fit"):
        batch.encode(STREAM, batch.Head(), [Row(None, {"t": Decimal(value)})])


def test_a_later_version_asks_for_a_newer_sigmote():
    with pytest.raises(InputError, match="newer sigmote"):
        batch.read_header(b"\x02" + bytes(60))
