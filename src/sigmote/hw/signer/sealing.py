"""The sealed key's format in plain Python, as a factory or a test would make it."""

from sigmote.hw.ecc.curves import Curve

_ONES = 2**64 - 1
_IV = 0x0000080000CC0003
_TURNS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))


def _permute(x: list[int]) -> list[int]:
    for step in range(12):
        x = [x[0] ^ x[4], x[1], x[2] ^ x[1] ^ (15 - step << 4 | step), x[3], x[4] ^ x[3]]
        x = [x[i] ^ ~x[(i + 1) % 5] & x[(i + 2) % 5] for i in range(5)]
        x = [x[0] ^ x[4], x[1] ^ x[0], x[2] ^ _ONES, x[3] ^ x[2], x[4]]
        doubled = (word << 64 | word for word in x)
        x = [(w ^ w >> a ^ w >> b) & _ONES for w, (a, b) in zip(doubled, _TURNS, strict=True)]
    return x


def xof(*numbers: int, count: int = 1) -> list[int]:
    """Ascon-XOF128 of NIST SP 800-232, over numbers of 32 little-endian bytes."""
    state = _permute([_IV, 0, 0, 0, 0])
    for block in [n >> shift & _ONES for n in numbers for shift in range(0, 256, 64)] + [1]:
        state = _permute([state[0] ^ block, *state[1:]])
    output = [0] * count
    for at in range(4 * count):
        output[at // 4] |= state[0] << at % 4 * 64
        state = _permute(state)
    return output


def seal(root: int, curve: Curve, over: int, under: int) -> tuple[int, int, int]:
    """The three numbers that UNSEAL takes, for the key `over` / `under`."""
    [tag] = xof(root, curve.n, over, under)
    first, second = xof(root, 1, tag, count=2)
    return tag, over ^ first, under ^ second
