"""The block machine's input and output, as docs/hardware/curves.md lays them out."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sigmote.errors import InputError

VERSION = 1
BEAT = 16
MAX_SIGNATURES = 12


@dataclass(frozen=True)
class Signed:
    message: bytes
    public_key: bytes  # SEC 1, uncompressed
    signature: bytes  # r || s


@dataclass(frozen=True)
class Verdict:
    tag: int
    valid: int  # bit i: signature i holds
    accepted: bool
    malformed: bool = False

    @classmethod
    def unpack(cls, beat: bytes) -> "Verdict":
        tag, valid, flags = struct.unpack("<IHH", beat)
        return cls(tag, valid, bool(flags & 1), bool(flags & 2))


def _beats(data: bytes) -> bytes:
    return data + bytes(-len(data) % BEAT if data else BEAT)


def transaction(
    tag: int,
    signatures: Sequence[Signed],
    policy: Callable[[int], bool],
    *,
    known_keys: bool = True,
    low_s: bool = True,
) -> bytes:
    """One packet. `policy` says of each mask of valid signatures whether it is enough."""
    if not 1 <= len(signatures) <= MAX_SIGNATURES:
        raise InputError(f"a packet holds 1 to {MAX_SIGNATURES} signatures; send more in another")
    flags = known_keys | low_s << 1
    parts = [_beats(struct.pack("<BBHI", VERSION, len(signatures), flags, tag))]
    for each in signatures:
        if len(each.public_key) != 65 or each.public_key[0] != 4 or len(each.signature) != 64:
            raise InputError("give an uncompressed key of 65 bytes, and r || s in 64 bytes")
        length = _beats(struct.pack("<I", len(each.message)))
        parts += [length, each.public_key[1:], each.signature, _beats(each.message)]
    rows = 1 << len(signatures)
    table = sum(1 << mask for mask in range(rows) if policy(mask))
    return b"".join([*parts, table.to_bytes(max(BEAT, rows // 8), "little")])
