"""A log just after its rotation, and a number too large to be held."""

import pytest

from cli.test_commands import run  # noqa: F401
from sigmote import keystore, readings
from sigmote.errors import InputError
from support.registry import make_rows, site, write_csv  # noqa: F401

TOA5 = (
    '"TOA5","roof","CR1000","1234","CR1000.Std.32","CPU:a.CR1","5678","Table1"\r\n'
    '"TIMESTAMP","RECORD","T"\r\n"TS","RN","Deg C"\r\n"","","Avg"\r\n'
)


@pytest.fixture
def count(tmp_path):
    def check(text, encoding="utf-8", **options):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        return readings.check(tmp_path / "a.csv", readings.Options(**options))

    return check


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        *("", "\n", "# restarted\n", "time,t,rh\n", "time;t;rh", "t\n", "t,rh\r\n\r\n"),
        *("time\tt\n-\t°C\n", "date time t\n", "sep=;\ntime;t\n", TOA5),
        '"Plot Title: 2071"\n"#","Date Time, GMT+01:00","Temp, °C"\n',
        "Cold room 3, north\nExported by: J. Smith\n\nDate,Time,Temp\n",
        "Logger\nSerial,1234\nInterval,600\nTime (UTC),t,rh\n",
        "Exported,2026-01-01\n\ntime,t,rh\n",
    ],
)
def test_headings_alone_are_no_rows(count, text, encoding):
    assert count(text, encoding) == 0


@pytest.mark.parametrize(
    "text", ["that table was not found\n", "time,state\nmorning,open\n", "<html>\n<p>Not found\n"]
)
def test_other_text_is_still_refused(count, text):
    with pytest.raises(InputError, match="has no readings"):
        count(text)


@pytest.mark.parametrize(
    "text",
    ["t\n1\ntime,t\n", "1,2\ntime,t\n", "t,u\n1,2\n# end\n", "a,b,c,t\nx,y,z,1\nEnd,time is up\n"],
)
def test_rows_before_new_headings_are_not_overlooked(count, text):
    try:
        assert count(text) == 1
    except InputError as error:
        assert "line 3" in str(error)


def test_the_line_of_the_headings_may_be_named(count):
    assert count("1,2\na,b\n", header_line=2) == 0
    with pytest.raises(InputError, match="header_line="):
        count("a,b\n", header_line=5)


@pytest.mark.parametrize("cell", ["1e999999", "-2.5E-123456", "1e" + "9" * 30])
@pytest.mark.parametrize("form", ["t,u\n1,2\n3,{}\n", "t,u\n1,{}\n", '{{"t": {}}}\n'])
def test_a_huge_power_is_kept_as_text(read, form, cell):
    read(form.format(cell))
    assert list(read.rows[-1]["text"].values()) == [cell]


def test_the_commands_take_a_rotated_log(run, site, tmp_path):  # noqa: F811
    keystore.save("device.json", site.device("d").key, "")
    write_csv(tmp_path / "a.csv", make_rows(3))
    run("send a.csv --key device.json")
    (tmp_path / "a.csv").write_text("time,t,rh\n")
    assert "0" in run("readings a.csv")
    assert run("send a.csv --key device.json --json")["rows"] == 0
    assert run("audit a.csv --json")["verified"] == 0
    assert run("audit a.csv --extent all --json", 1)["verified"] == 0
    write_csv(tmp_path / "a.csv", make_rows(2, first=3))
    assert run("send a.csv --key device.json --json")["committed"] == 2
