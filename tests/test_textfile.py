"""Text in each documented encoding reads back as it was written."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sigmote import keystore, passwords
from sigmote._core import textfile

NAMES = ["Temp °C", "µg/m³", "time", "Küche", "Δp", "温度", "€", "m²", "±", "влага", "CO₂", "é"]
MARKED = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


@given(
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=5),
    st.sampled_from([1, 3, 400]),
    st.sampled_from([*MARKED, "utf-16-le", "utf-16-be"]),
)
def test_a_table_reads_back(names, rows, encoding):
    text = ",".join(names) + "\r\n" + "21.5,3\r\n" * rows
    assume(text.encode(encoding, "ignore").decode(encoding) == text)
    assert textfile.decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", MARKED)
@pytest.mark.parametrize(
    "text", ["", "é", "a,°\n" + "\0" * 99, "1,2\n" * 9000 + "µ", "coding: big5 ±"]
)
def test_odd_text_reads_back(text, encoding):
    assert textfile.decode(text.encode(encoding)) == text


def test_noise_in_a_serial_log_hides_nothing():
    assert textfile.decode(b"\x81\x00\xff\x9dboot\nkey 12\n").endswith("boot\nkey 12\n")


@pytest.mark.parametrize(
    ("raw", "locked_with"),
    [
        (b"caf\xe9\n", "café"),  # as the first release read it
        (b"caf\xe9\n", "caf\udce9"),  # as geth does
        (b"\xef\xbb\xbfpw\r\n", "pw"),
        (b"\xef\xbb\xbfpw\r\n", "\ufeffpw"),
    ],
)
def test_a_password_file_opens_what_it_once_locked(tmp_path, raw, locked_with):
    key = keystore.Key.generate()
    (tmp_path / "password").write_bytes(raw)
    locked = keystore.encrypt(key, locked_with, light=True)
    assert keystore.decrypt(locked, passwords.given(tmp_path / "password")) == key
