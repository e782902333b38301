"""What a note says of its whole file."""

from decimal import Decimal

import pytest

from sigmote import summaries
from sigmote.blocks import from_rows
from sigmote.rows import Row


def digest(*parts, but=()):
    rows = ([Row(0, {k: Decimal(v) for k, v in each.items()}) for each in part] for part in parts)
    return summaries.Digits(block for some in rows for block in from_rows(some)).digest(but)


def test_digits_depend_on_each_cell_and_not_on_the_blocks():
    rows = [{"a": "1"}, {"a": "1.5", "b": "2"}, {"b": "2.25"}, {"a": "1.50", "b": "3"}]
    assert len({digest(rows[:at], rows[at:]) for at in range(5)}) == 1
    assert digest(rows) != digest([rows[3], *rows[1:3], rows[0]])
    assert digest(rows) != digest([{"a": "1.0"}, *rows[1:]])
    assert digest(rows, but="a") == digest([{"a": "1.0"}, *rows[1:]], but="a")


@pytest.mark.parametrize(
    ("cells", "found"),
    [
        (["b", "a", "b"], ("a", "b")),
        ([7, 7], ("7",)),
        ([7, 8], ()),
        ([7.5, 7.5], ()),
        (["a", None], ()),
        ([f"sensor {n}" for n in range(30)], ()),
    ],
)
def test_only_names_are_sensors(cells, found):
    rows = [
        Row(0, {"t": 1}, text={"s": each}) if isinstance(each, str) else Row(0, {"t": 1, "s": each})
        for each in cells
    ]
    assert summaries.sensors(lambda: from_rows(rows), ["s"]) == found
    assert summaries.sensors(lambda: from_rows(rows), ["s", "t"]) == ()
