"""A last line without a line end."""

import gzip
import os

import pytest

from sigmote import readings

TOP = "Cellar logger\ntime,state,t\n2025-01-01 00:00,OK,21.5\n2025-01-01 00:01,ALARM,22.0\n"
STATES = "time,state\n2025-01-01 00:00,OK\n2025-01-01 00:01,ALARM\n"
JSON = '{"time": "2025-01-01T00:00Z", "t": 1.5}\n'
INFLUX = "air t=1.5 1700000000000000000\n"


def opened(path, content, hold_back=True):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(path, (0, 0))
    heard = []
    with readings.open(path, readings.Options(hold_back=hold_back), warn=heard.append) as file:
        return file, list(file), heard


@pytest.mark.parametrize(
    ("top", "line"),
    [
        (TOP, "2025-01-01 00:02,OK,23.5"),
        (TOP + "2025-01-01 00:01,OK,22.5\n" * 20_000, "2025-01-01 00:02,OK,23.5"),
        (TOP, '2025-01-01 00:02,"OK","-3.5"'),
        ("time;t\n01.01.2025 00:00;1,25\n", "01.01.2025 00:01;100,25"),
        ("t,time\n1.5,2025-01-01 00:00:00\n", "2.5,2025-01-01 00:00:30"),
        (JSON, JSON.strip()),
        ("", JSON.strip()),
        (INFLUX, INFLUX.strip()),
    ],
    ids=lambda text: text[-12:],
)
def test_each_start_of_a_line_is_held_back_and_the_whole_is_not(tmp_path, top, line):
    before = opened(tmp_path / "a", top)[1] if top else []
    for size in range(1, len(line), 1 if len(top) < 1000 else 11):
        file, rows, heard = opened(tmp_path / "a", top + line[:size])
        assert (rows, file.held_back) == (before, top.count("\n") + 1), line[:size]
        assert f"line {file.held_back} has no line end" in heard[-1]
    file, rows, heard = opened(tmp_path / "a", top + line)
    assert (len(rows), file.held_back) == (len(before) + 1, None)


@pytest.mark.parametrize(
    ("content", "count", "unended"),
    [
        (TOP + "2025-01-01 00:02,OK,9.5", 3, "t"),
        (TOP + "2025-01-01 00:02,OK,NA", 3, "t"),
        (TOP + "End of file", 2, None),
        (TOP + "# exported", 2, None),
        (STATES + "2025-01-01 00:02,OK", 3, "state"),
        ("time,t\n2025-01-01 00:00,1", 1, "t"),
        ("1.5", 1, "column_1"),
        (f"[\n{JSON.strip()},\n{JSON}]", 2, None),
        (f"[\n{JSON.strip()},\n{JSON.strip()}]", 2, None),
        (f'{{"rows": [{JSON.strip()}]}}', 1, None),
        (gzip.compress((TOP + "2025-01-01 00:02,OK,19.5").encode()), 3, "t"),
        ((TOP + "2025-01-01 00:02,OK,19.5").encode("utf-16"), 3, "t"),
    ],
    ids=range(12),
)
def test_a_whole_file_is_read_whole(tmp_path, content, count, unended):
    file, rows, _ = opened(tmp_path / "a", content)
    assert (len(rows), file.held_back, file.unended) == (count, None, unended)
    plain, same, _ = opened(tmp_path / "a", content, hold_back=False)
    assert (file.note, rows) == (plain.note, same)


@pytest.mark.parametrize("content", [STATES + "2025-01-01 00:02,ALA", "time,t,rh\n2025-01-01 00:0"])
def test_other_lines_that_may_be_cut(tmp_path, content):
    file, rows, _ = opened(tmp_path / "a", content)
    assert (len(rows), file.held_back) == (content.count("\n") - 1, content.count("\n") + 1)
