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
