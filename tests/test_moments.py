"""What a time holds."""

import pytest

from sigmote.moments import Said, judge, replay
from sigmote.notes import Note
from sigmote.rows import Row


def said(note=None, **cells):
    words = {name: cell for name, cell in cells.items() if str(cell).isalpha() and cell}
    values = {name: None if name in words else cell for name, cell in cells.items()}
    return Said.of(Row(1, values, text=words), note, unended=True)


def kinds(rulings):
    return [ruling.kind for ruling in rulings]


@pytest.mark.parametrize(
    ("held", "offered", "expected"),
    [
        ([{"a": "21.5", "b": 1}], [{"b": 1, "a": "21.50", "c": None}], ["repeat"]),
        ([{"a": 1, "b": 2}], [{"a": 1}], ["repeat"]),
        ([{"a": 1}], [{"a": 1, "b": 2}], ["widens"]),
        ([{"a": 1}], [{"b": 2}], ["new"]),
        ([{"a": 1}], [{"a": 2}], ["conflict"]),
        ([{"a": 1}], [{"a": "ERR"}], ["conflict"]),
        ([{"a": 1}], [{"a": 2}, {"a": 1}, {"a": 1}], ["beside", "repeat", "beside"]),
        ([{"a": None}], [{"a": None}], ["repeat"]),
        ([{"a": 1}], [{"a": None}], ["new"]),
    ],
)
def test_rows_are_judged_by_what_they_say(held, offered, expected):
    assert kinds(judge([said(**c) for c in held], [said(**c) for c in offered])) == expected


def test_a_series_tells_sensors_apart():
    held, other = [said(at="roof", t=1)], [said(at="cellar", t=2)]
    assert kinds(judge(held, other)) == ["conflict"]
    assert kinds(judge(held, other, ["at"])) == ["new"]
    assert kinds(judge(held, [said(at="roof", t=2)], ["at"])) == ["conflict"]


def test_what_a_sender_left_out_is_not_compared():
    assert kinds(judge([said(Note(text=False), t=1)], [said(t=1, state="OK")])) == ["repeat"]
    assert kinds(judge([said(Note(ignored=("id",)), t=1)], [said(t=1, id=7)])) == ["repeat"]


@pytest.mark.parametrize(
    ("cut", "whole", "kind"),
    [
        ("2", "21.5", "completes"),
        ("21.5", "21.53", "completes"),
        ("0.0", "-0.05", "completes"),
        ("AL", "ALARM", "completes"),
        ("2.50", "2.53", "conflict"),
        ("12", "1.2", "conflict"),
        ("3", "-3.5", "conflict"),
    ],
)
def test_only_a_line_that_extends_a_cut_one_completes_it(cut, whole, kind):
    held = [said(Note(unended="b"), a=1, b=cut)]
    assert kinds(judge(held, [said(a=1, b=whole)])) == [kind]
    assert kinds(judge(held, [said(a=2, b=whole)])) == ["conflict"]


def test_a_line_cannot_have_stopped_before_its_last_cell():
    assert kinds(judge([said(Note(unended="a"), a=1, b=2)], [said(a=15, b=2)])) == ["conflict"]


@pytest.mark.parametrize(
    ("note", "kind", "first_stands"),
    [
        (Note(how="amend", correction="drift"), "corrects", False),
        (Note(how="amend"), "conflict", True),
        (Note(how="new", correction="drift"), "conflict", True),
        (Note(how="again"), "conflict", True),
        (Note(how="beside"), "beside", True),
        (None, "conflict", True),
    ],
)
def test_only_a_correction_takes_the_place_of_other_values(note, kind, first_stands):
    first, second = said(t=12), said(t=5)
    assert kinds(replay([(None, [first]), (note, [second])])) == ["new", kind]
    assert (first.stands, second.stands) == (first_stands, True)
