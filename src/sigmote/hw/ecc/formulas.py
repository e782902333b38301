"""The group law of y^2 = x^3 + ax + b, over anything that adds, subtracts and multiplies.

No formula here has an exceptional case, so the programs need no branch. In a product, the factor
that is known earlier or used more often stands on the right: Montgomery's method prepares that one.
"""

from typing import Protocol, Self, TypeVar


class Ring(Protocol):
    def __add__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self, /) -> Self: ...


R = TypeVar("R", bound=Ring)


def twice(value: R) -> R:
    return value + value


def add(p: tuple[R, R, R], q: tuple[R, R, R], a: R, b3: R) -> tuple[R, R, R]:
    """p + q for any projective points of a curve of odd order; b3 is 3b.

    Renes, Costello and Batina, "Complete addition formulas for prime order elliptic curves", 2016,
    multiplied out, because a product costs the pipeline no more than a sum does.
    """
    (x1, y1, z1), (x2, y2, z2) = p, q
    xx, yy, zz = x1 * x2, y1 * y2, z1 * z2
    xy, xz, yz = x1 * y2 + y1 * x2, x1 * z2 + z1 * x2, y1 * z2 + z1 * y2
    shift = xz * a + zz * b3
    less, more = yy - shift, yy + shift
    slope = twice(xx) + xx + zz * a
    rest = xz * b3 + (xx * a - zz * (a * a))
    return less * xy - rest * yz, more * less + rest * slope, more * yz + slope * xy


def add_third(p: tuple[R, R, R], q: tuple[R, R, R]) -> tuple[R, R, R]:
    """`add`, for a = 0 and b = 1/3."""
    (x1, y1, z1), (x2, y2, z2) = p, q
    xx, yy, zz = x1 * x2, y1 * y2, z1 * z2
    xy, xz, yz = x1 * y2 + y1 * x2, x1 * z2 + z1 * x2, y1 * z2 + z1 * y2
    less, more, slope = yy - zz, yy + zz, twice(xx) + xx
    return less * xy - xz * yz, more * less + xz * slope, more * yz + slope * xy


def double_third(p: tuple[R, R, R]) -> tuple[R, R, R]:
    """2p for a = 0 and b = 1/3, from the same paper."""
    x, y, z = p
    yy, zz = y * y, z * z
    yy4, zz2 = twice(twice(yy)), twice(zz)
    less = (yy - zz) - zz2
    return less * twice(x * y), less * (yy + zz) + yy4 * zz2, yy4 * twice(y * z)


def double_x(p: tuple[R, R], a: R, b4: R) -> tuple[R, R]:
    """X and Z of 2p, from those of p; b4 is 4b (Brier and Joye, 2002)."""
    x, z = p
    xx, zz, xz2 = x * x, z * z, twice(x * z)
    azz, bzz = zz * a, zz * b4
    return (xx - azz) * (xx - azz) - bzz * xz2, (xx + azz) * twice(xz2) + bzz * zz


def add_x(p: tuple[R, R], q: tuple[R, R], difference: R, a: R, b4: R) -> tuple[R, R]:
    """X and Z of p + q, given the affine x of p - q, which may be 0 (Izu and Takagi, 2002)."""
    (x1, z1), (x2, z2) = p, q
    left, right, xx, zz = x1 * z2, z1 * x2, x1 * x2, z1 * z2
    z = (left - right) * (left - right)
    return (xx + zz * a) * twice(left + right) + (zz * b4) * zz - z * difference, z


def recover_y(q: tuple[R, R], following: tuple[R, R], p: tuple[R, R], a: R, b: R) -> tuple[R, R, R]:
    """All of q, from X and Z of q and of q + p, and affine p (Okeya and Sakurai, 2001).

    Z is 0 if q or q + p is at infinity.
    """
    (x1, z1), (x2, z2), (x, y) = q, following, p
    near, far = z1 * x + x1, z1 * x - x1
    scale = (z1 * z2) * twice(y)
    rise = (z1 * z1) * twice(b) + (z1 * a + x1 * x) * near
    return x1 * scale, rise * z2 - (far * far) * x2, z1 * scale
