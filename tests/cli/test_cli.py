import pytest

from sigmote._core.native import check, collect, lib
from sigmote.errors import InputError


def test_version(cli):
    assert cli("--version").stdout.startswith("sigmote ")


def test_a_status_becomes_an_error_with_its_cause():
    with pytest.raises(InputError, match="cannot read: the data ends early"):
        check(lib.SIGMOTE_ERR_TRUNCATED, "cannot read")


def test_collect_grows_its_buffer():
    data = bytes(range(256)) * 40
    assert collect(lambda sink: lib.sigmote_sink_write(sink, data, len(data)), "copy") == data


def test_help_shows_no_value_for_a_switch(cli):
    shown = cli("audit", "--help", env={"COLUMNS": "200"}).stdout
    assert "[OPTIONS] [FILE]" in shown
    assert "<bool>" not in next(line for line in shown.splitlines() if "--skip-bad-rows" in line)
