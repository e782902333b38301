"""Gives back a message of n pieces from any n, as sdk/src/frames/erasure.c codes them."""

import functools
from collections.abc import Mapping

FIRST_CODED = 128


def _powers() -> list[int]:
    """Of 3, which generates the field of AES."""
    powers = [1]
    for _ in range(254):
        last = powers[-1]
        powers.append(last ^ (last << 1) ^ (0x11B if last & 0x80 else 0))
    return powers


_POWERS = _powers()
_LOGS = {power: exponent for exponent, power in enumerate(_POWERS)}


def _inverse(value: int) -> int:
    return _POWERS[-_LOGS[value] % 255]


@functools.cache
def _times(factor: int) -> bytes:
    return bytes(x and factor and _POWERS[(_LOGS[x] + _LOGS[factor]) % 255] for x in range(256))


def _add(row: bytes, other: bytes, factor: int) -> bytes:
    total = int.from_bytes(row) ^ int.from_bytes(other.translate(_times(factor)))
    return total.to_bytes(len(row))


def decode(count: int, pieces: Mapping[int, bytes]) -> bytes:
    """`pieces` has at least `count` of one size, by their indexes."""
    plain = {index: piece for index, piece in pieces.items() if index < count}
    missing = [index for index in range(count) if index not in plain]
    rows = []  # The weights of the missing pieces, and what they add up to.
    for index in [each for each in pieces if each >= FIRST_CODED][: len(missing)]:
        rest = pieces[index]
        for part, piece in plain.items():
            rest = _add(rest, piece, _inverse(index ^ part))
        rows.append(bytes(_inverse(index ^ part) for part in missing) + rest)
    # Every square part of a Cauchy matrix is regular, so no pivot is 0.
    for at in range(len(rows)):
        pivot = rows[at].translate(_times(_inverse(rows[at][at])))
        rows = [pivot if n == at else _add(row, pivot, row[at]) for n, row in enumerate(rows)]
    plain |= {index: row[len(missing) :] for index, row in zip(missing, rows, strict=True)}
    return b"".join(plain[index] for index in range(count))
