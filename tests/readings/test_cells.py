"""Each cell is judged by itself, and nothing is left out."""

import pytest

from sigmote.errors import InputError

ROW = "2025-01-31 10:00,"


@pytest.mark.parametrize(
    ("cell", "value", "text", "unit"),
    [
        ("4.50", "4.50", None, None),
        ("+004.50", "4.50", None, None),
        ("1.2E3", "1200", None, None),
        ('"1,234.5"', "1234.5", None, None),
        ("TRUE", "1", None, None),
        ("n/a", None, None, None),
        ("0091", "91", "0091", None),
        ("14E2", "1400", "14E2", None),
        ("58A", "58", "58A", None),
        ("+4930123456", "4930123456", "+4930123456", None),
        ("NO", "0", "NO", None),
        ('"1,200,300"', "1200300", "1,200,300", None),
        ("0.95000000000000001119", "0.950000000000000011", "0.95000000000000001119", None),
        ("89014103211118510720", None, "89014103211118510720", None),
        ('"207,207,208,207"', None, "207,207,208,207", None),
        ("192.168.100.200", None, "192.168.100.200", None),
        ('"1,5"', None, "1,5", None),
        *((word, None, word, None) for word in ("ALARM", "9x0", "inf", "#DIV/0!", "<0.5", "None")),
        ("2:0:0:7", None, "2:0:0:7", None),
        ('"a ""b""\nc"', None, 'a "b"\nc', None),
        ("Tu\u0308r", None, "Tür", None),
        ("45.0 °F", "45.0", None, "°F"),
        ("3.3V", "3.3", None, "V"),
        ("12\xa0mg/m³", "12", None, "mg/m³"),
    ],
)
def test_what_a_cell_means(read, cell, value, text, unit):
    read(f"time,a,x\n{ROW}0.5,1\n" + f"{ROW}0.5,{cell}\n" * 2)
    assert read.rows[1] == read.rows[2]
    found = [read.rows[1].get(part, {}).get("x") for part in ("values", "text", "units")]
    assert found == [value, text, unit]


def test_text_among_numbers_is_said_once(read):
    read(f"time,a,state\n{ROW}1,OK\n{ROW}ERR,OK\n{ROW}ERR,ALARM\n")
    assert ['"a" has text among its numbers, first on line 3' in w for w in read.warnings] == [True]


def test_a_unit_may_change(read):
    read(f"time,t\n,K\n{ROW}1 °C\n{ROW}34 °F\n{ROW}275\n")
    assert [row["units"]["t"] for row in read.rows] == ["°C", "°F", "K"]


def test_rows_of_words_without_times(read):
    read("a,b\n1,2\nerr,err\n3,4\n")
    assert read.rows[1]["text"] == {"a": "err", "b": "err"}


def test_an_address_is_no_time(read):
    read("mac,year,a\n00:11:22:33:44:55,2025,1\n")
    assert read.rows[0]["text"] == {"mac": "00:11:22:33:44:55"}


def test_a_unit_settles_the_decimal_mark(read):
    assert read("T (°C);n\n12,413;1.200\n")[0][1] == {"T (°C)": "12.413", "n": "1200"}


def test_a_later_comma_never_changes_earlier_rows(read):
    assert read("a\tb\n" + "1.234\t1\n" * 400 + "0,5\t1\n")[0][1]["a"] == "1.234"
    with pytest.raises(InputError, match="decimal="):
        read("a\tb\n1.234\t1\n0,5\t1\n")


def test_too_much_text_is_a_bad_row(read):
    read(f"time,a\n{ROW}x\n{ROW}{'y' * 20000}\n{ROW}z\n", skip_bad_rows=True)
    assert [row["text"]["a"] for row in read.rows] == ["x", "z"]


def test_the_note(read):
    text = "Cellar,north\ntime,t,who\n,°C,staff\n" + f"{ROW}1.5,Ann\nsensor lost\n# back\n"
    read(text + "2025-01-31 09:00,2.5,Bob\nAverage,2.0,Ann\n", ignore=("who",))
    assert read.note.above == ("Cellar, north", "°C")
    assert read.note.below == ("sensor lost", "# back", "Average, 2.0")
    assert (read.note.ignored, read.note.times) == (("who",), "no zone stated, under time")
    assert read.note.until_ns - read.note.since_ns == 3600 * 10**9
    assert "Ann" not in f"{read.rows}{read.note}"


def test_very_many_lines_around_the_rows_are_still_told_apart(read):
    notes = []
    for last in "ab":
        read(f"time,a\n{ROW}1\n" + f"# {'x' * 1000}\n" * 300 + f"# {last}\n")
        notes.append(read.note)
    assert notes[0] != notes[1]
    assert len(notes[0].below) < 300


def test_as_the_release_read_it(read):
    text = f"Zone (UTC-07:00)\ntime,lot,site,t,Notes\n,,,°C,\n{ROW}12E3,roof,1.5,\n"
    text += f"{ROW}007,roof,ERR,open\n"
    assert read(text, released=True)[0] == ("2025-01-31T10:00:00Z", {"lot": "12000", "t": "1.5"})
    assert [sorted(row) for row in read.rows] == [["time", "values"]] * 2
    assert len(read(text, released=True, skip_bad_rows=True)) == 1
    assert read("Year,DOY,a\n2025,20,1\n", released=True)[0][0] is None
