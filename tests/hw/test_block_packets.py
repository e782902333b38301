import pytest

from sigmote.errors import InputError
from sigmote.hw.block import packets
from sigmote.hw.block.packets import Signed, Verdict

SIGNED = Signed(b"abc", b"\4" + b"x" * 32 + b"y" * 32, b"r" * 32 + b"s" * 32)


def test_a_packet_is_laid_out_as_the_manual_says():
    packet = packets.transaction(0x01020304, [SIGNED], lambda mask: mask == 1, known_keys=False)
    header, length = bytes.fromhex("0101020004030201"), b"\3"
    numbers = SIGNED.public_key[1:] + SIGNED.signature
    parts = header, length, numbers, b"abc", b"\2"
    assert packet == b"".join(part.ljust(16, b"\0") for part in parts)


@pytest.mark.parametrize(("count", "beats"), [(7, 1), (8, 2), (12, 32)])
def test_the_truth_table_has_a_bit_for_each_mask(count, beats):
    packet = packets.transaction(0, [SIGNED] * count, lambda mask: mask == 2**count - 1)
    assert packet[16 + 160 * count :] == bytes(16 * beats - 1) + b"\x80"


@pytest.mark.parametrize(
    "signatures",
    [[], [SIGNED] * 13, [Signed(b"", b"\2" * 33, bytes(64))], [Signed(b"", b"\4" * 65, b"der")]],
)
def test_what_does_not_fit_is_refused(signatures):
    with pytest.raises(InputError):
        packets.transaction(0, signatures, bool)


def test_a_result():
    assert Verdict.unpack(bytes.fromhex("0700000005000100")) == Verdict(7, 0b101, True, False)


@pytest.mark.parametrize("flags", [["--generic"], ["--engine", "rtl", "--engines", "0"]])
def test_the_machines_flags_are_checked(cli, flags):
    assert "--engine" in cli("verify", "block", "blocks", *flags, status=2).stderr
