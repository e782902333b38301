"""Real files, live input, memory, and the command."""

import csv
import json
import os
import subprocess
import sys
import tracemalloc
from datetime import UTC, datetime

import pytest

from sigmote import readings
from sigmote.errors import InputError
from sigmote.readings import sample


@pytest.mark.parametrize(
    ("name", "titles", "pattern", "count"),
    [
        ("datatest.txt", 0, "%Y-%m-%d %H:%M:%S", 2665),
        ("datatraining.txt", 0, "%Y-%m-%d %H:%M:%S", 8143),
        ("hobo-export.csv", 1, "%y/%m/%d %H:%M:%S", 598),
    ],
)
def test_real_files_digit_for_digit(shared, name, titles, pattern, count):
    path = shared / "readings" / name
    names, *lines = list(csv.reader(path.read_text("utf-8-sig").splitlines()))[titles:]
    with readings.open(path) as file:
        assert file.count == count
        for (line, row), cells in zip(file.numbered(), lines, strict=True):
            assert cells is lines[line - titles - 2]
            moment = datetime.strptime(cells[1], pattern).replace(tzinfo=UTC)
            assert row.time_ns == int(moment.timestamp()) * 10**9
            assert list(row.values) == names[2 - len(cells) :]
            assert ["" if v is None else f"{v:f}" for v in row.values.values()] == [
                cell.replace("Logged", "1") for cell in cells[2:]
            ]


def test_a_fault_at_the_end_comes_before_the_first_row(tmp_path):
    path = sample.write(tmp_path / "day.csv", 1000)
    assert readings.check(path) == 1000
    with path.open("a") as file:
        file.write("2025-04-31T00:00:00Z,1,1,1,1\n")
    with pytest.raises(InputError, match="line 1002, column 1"):
        next(readings.read(path))


def test_a_growing_file_is_read_as_it_was_checked(tmp_path):
    path = sample.write(tmp_path / "day.csv", 5)
    with readings.open(path) as file, path.open("a") as logger:
        print("unchecked", file=logger, flush=True)
        assert len(list(file)) == len(list(file)) == 5


def test_memory_is_flat(tmp_path):
    def peak(rows):
        path = tmp_path / "day.csv"
        path.write_text("time,a,b\n" + "2025-01-01 10:00,1.5,open\n" * rows)
        tracemalloc.start()
        assert readings.check(path) == rows
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(200_000) + 300_000 > peak(800_000)


@pytest.mark.parametrize(
    ("opening", "form"),
    [
        ("booting\r\nts,a\r\n", "{},{}\r\n"),
        ("ts;a\r", "{};{}\r"),
        ("", '{{"ts": {}, "a": {}}}\n'),
    ],
)
def test_each_live_row_comes_before_the_next_is_written(opening, form):
    command = [sys.executable, "-m", "sigmote", "readings", "-", "--json"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, bufsize=0) as process:
        process.stdin.write(opening.encode())
        for second, value in enumerate(["21", "21.50", "-3"]):
            process.stdin.write(form.format(1700000000 + second, value).encode())
            assert json.loads(process.stdout.readline()) == {
                "time": f"2023-11-14T22:13:2{second}Z",
                "values": {"a": value},
            }
    assert process.returncode == 0


@pytest.fixture
def pipe():
    """A path like that of <(...), and a function that writes to it."""
    reader, writer = os.pipe()
    yield f"/dev/fd/{reader}", lambda text: os.write(writer, text.encode())
    os.close(reader)
    os.close(writer)


def test_a_live_input_may_gain_a_channel(pipe):
    path, write = pipe
    write('{"a": 1}\n')
    rows = readings.read(path)
    assert next(rows).values == {"a": 1}
    write('{"b": 2}\n')
    assert next(rows).values == {"a": None, "b": 2}


def test_a_live_input_goes_on_through_new_words(pipe):
    path, write = pipe
    write("time,a,state\n2025-01-31 10:00,1,OK\n")
    with readings.open(path, readings.Options(skip_bad_rows=True)) as stream:
        assert stream.text_channels == ["state"]
        blocks = stream.blocks()
        assert len(next(blocks)) == 1
        write("rebooted\n2025-01-31 10:0x,2,OK\n")
        note = next(blocks).note
        assert (note.below, note.skipped_lines) == (("rebooted",), (4,))
        write("2025-01-31 10:02,ERR,ALARM\n")
        assert [row.text for row in next(blocks)] == [{"a": "ERR", "state": "ALARM"}]


def test_a_live_input_in_doubt_is_refused_without_waiting_for_its_end(pipe):
    path, write = pipe
    write("time,a\n01/02/2024 10:00,1\n")
    with pytest.raises(InputError, match="date_order="):
        next(readings.read(path))


def test_a_live_date_that_turns_ambiguous_is_refused(pipe):
    path, write = pipe
    write("time,a\n01/01/2024 23:00,1\n")
    rows = readings.read(path)
    next(rows)
    write("01/02/2024 00:00,1\n")
    with pytest.raises(InputError, match=r"line 3.*date_order="):
        next(rows)


def test_the_sample_is_the_same_everywhere(tmp_path):
    lines = sample.write(tmp_path / "day.csv").read_text().splitlines()
    assert (len(lines), lines[1]) == (121, "2025-03-03T06:00:00Z,19.46,41.2,435,0")


def test_command(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Title\ntime;[red]t;x\n01/02/2024 10:00;1,50;-999\n")
    assert "--date-order" in cli("readings", "a.csv", status=2).stderr
    flags = ["--date-order", "dmy", "--missing", "-999"]
    result = cli("readings", "a.csv", "--json", *flags, env={"SIGMOTE_TIMEZONE": "+01:00"})
    assert json.loads(result.stdout) == {
        "time": "2024-02-01T09:00:00Z",
        "values": {"[red]t": "1.50"},
    }
    assert cli("readings", "-", "--json", stdin=result.stdout).stdout == result.stdout
    preview = cli("readings", "a.csv", *flags).stdout
    assert all(part in preview for part in ("semicolon", "decimal comma", "[red]t", "1.50"))
    assert "check the path" in cli("readings", "absent.csv", status=2).stderr
    assert "is a folder" in cli("readings", ".", status=2).stderr


def test_many_rows_print_as_few_do(cli, tmp_path):
    lines = '2025-01-31 10:00:00.25,-0.050 °C,"a ""b"""\n,14E2,Tür\n2025-01-31 10:01,,\n'
    printed = []
    for times in (1, 200):
        (tmp_path / "a.csv").write_text("time,t,s\n" + lines * times, "utf-8")
        printed.append(cli("readings", "a.csv", "--json").stdout)
    assert printed[1] == printed[0] * 200
