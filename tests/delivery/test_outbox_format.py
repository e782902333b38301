"""docs/reference/formats/outbox.md, against a reader that shares nothing with the SDK."""

import struct
import zlib
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote.errors import InputError
from sigmote.outbox import MIN_SIZE, SECTOR_SIZE, Outbox
from sigmote.rows import Row
from support.registry import make_rows

HEADER = struct.Struct("<4sBBBxIIIIIIQ16s4xI")


def sectors(image):
    for start in range(0, len(image), SECTOR_SIZE):
        sector = image[start : start + SECTOR_SIZE]
        magic, version, owner, unit, *_, serial, _, _, _, stream, crc = HEADER.unpack_from(sector)
        assert (magic, version, crc) == (b"SGMO", 2, zlib.crc32(sector[:60]))
        records, at = [], HEADER.size
        while sector[at] != 0xFF:
            end = at + 4 + int.from_bytes(sector[at + 1 : at + 4], "little")
            crc = zlib.crc32(struct.pack("<II", serial, at) + sector[at:end])
            assert sector[end : end + 4] == struct.pack("<I", crc)
            records.append((sector[at], sector[at + 4 : end].hex()))
            at = -(-(end + 4) // unit) * unit
        yield owner, stream, records


def stored(path, rows):
    with Outbox(path, size=MIN_SIZE) as outbox:
        for row in rows:
            outbox.append(row)
        return outbox.stream


def test_version_2_has_the_bytes_of_its_specification(tmp_path):
    stream = stored(tmp_path / "o", [Row(300, {"t": Decimal("21.5")})])
    checkpoint = "00" * (2 + 26 + 4 + 8 + 1 + 5 + 4 + 3 + 23)
    assert list(sectors((tmp_path / "o").read_bytes())) == [
        (2, stream, [(0xA4, checkpoint)]),
        (0, stream, [(0xA1, "00010174"), (0xA2, "00000001ac02" + "1001ffae03")]),
    ]


def test_a_later_version_is_refused_and_left_alone(tmp_path):
    stored(tmp_path / "o", make_rows(1))
    image = bytearray((tmp_path / "o").read_bytes())
    image[4] = 3
    image[60:64] = struct.pack("<I", zlib.crc32(image[:60]))
    (tmp_path / "o").write_bytes(image)
    with pytest.raises(InputError, match="newer sigmote"):
        Outbox(tmp_path / "o")
    assert (tmp_path / "o").read_bytes() == image


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    path = tmp_path_factory.mktemp("outbox") / "o"
    stored(path, make_rows(20))
    return path, path.read_bytes()


@settings(max_examples=60)
@given(sector=st.integers(0, 1), offset=st.integers(0, 900), bit=st.integers(0, 7))
def test_a_flipped_bit_costs_no_row(image, sector, offset, bit):
    path, damaged = image[0], bytearray(image[1])
    damaged[sector * SECTOR_SIZE + offset] ^= 1 << bit
    path.write_bytes(damaged)
    with Outbox(path, read_only=True) as outbox:
        assert [entry.row for entry in outbox.pending()] == make_rows(20)
