"""Write each curve's constants and tables into sdk/src/crypto/ec/generated/.

Usage: python scripts/curve_tables.py [--check]
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from sigmote.hw.ecc import curves
from sigmote.hw.ecc.curves import Affine

FOLDER = Path(__file__).resolve().parent.parent / "sdk/src/crypto/ec/generated"

# By size in KiB, rounded up: teeth and spacing. The spacing divides 256, as comb.h needs.
COMBS = {1: (4, 64), 2: (4, 16), 13: (5, 4), 21: (6, 4), 85: (6, 1)}
WINDOWS = (9, 11)  # The values of GENERATOR_WINDOW in var.h
HEADING = "/* Written by scripts/curve_tables.py. Do not edit. */"


@dataclass(frozen=True)
class Curve(curves.Curve):
    r: int
    """The field holds x as x * r."""

    def plus(self, first: Affine, second: Affine) -> Affine:
        total = self.add(first, second)
        assert total, "no table holds the point at infinity"
        return total


CURVES = (Curve(**vars(curves.SECP256K1), r=1), Curve(**vars(curves.P256), r=2**256))


def comb(curve: Curve, teeth: int, spacing: int) -> Iterator[Affine]:
    """For each block, its top tooth plus or minus each other tooth, as the index's bits say."""
    powers = [curve.g]
    while len(powers) < 256:
        powers.append(curve.plus(powers[-1], powers[-1]))
    all_teeth = powers[::spacing]
    for first in range(0, len(all_teeth), teeth):
        *lower, top = all_teeth[first : first + teeth]
        entries = [top]
        for x, y in lower:
            entries = [
                curve.plus(entry, (x, side)) for side in (curve.p - y, y) for entry in entries
            ]
        yield from entries


def num(value: int) -> str:
    words = (f"0x{value >> shift & (2**64 - 1):016x}" for shift in (192, 128, 64, 0))
    return f"NUM({', '.join(words)})"


def element(curve: Curve, value: int) -> str:
    return num(value * curve.r % curve.p)


def entry(curve: Curve, point: Affine) -> str:
    return f"{{{element(curve, point[0])},\n {element(curve, point[1])}}},"


def modulus(name: str, value: int, r: int) -> Iterator[str]:
    yield f"    .{name} = {{{num(value)},"
    yield f"          {num(r * r % value)},"
    yield f"          (limb)0x{pow(-value, -1, 2**64):016x}}},"


def lines(curve: Curve) -> Iterator[str]:
    yield HEADING
    for index, (size, (teeth, spacing)) in enumerate(COMBS.items()):
        yield f"#{'elif' if index else 'if'} SIGMOTE_CURVE_TABLE_KB == {size}"
        yield f"enum {{ TEETH = {teeth}, SPACING = {spacing} }};"
        yield "static const _Alignas(TABLE_ALIGNMENT) affine table[] = {"
        yield from (entry(curve, point) for point in comb(curve, teeth, spacing))
        yield "};"
    yield "#else"
    yield f'#error "SIGMOTE_CURVE_TABLE_KB must be one of {", ".join(map(str, COMBS))}"'
    yield "#endif\n"
    yield "static const curve_constants constants = {"
    yield f"    .id = SIGMOTE_{curve.name.upper()},"
    yield f"    .a_is_zero = {str(curve.a == 0).lower()},"
    yield from modulus("p", curve.p, curve.r)
    yield from modulus("n", curve.n, 2**256)
    yield f"    .one = {element(curve, 1)},"
    yield f"    .b = {element(curve, curve.b)},"
    yield "    .generator = {table, TEETH, SPACING},"
    yield "};"


def endomorphism(curve: Curve) -> Iterator[str]:
    """The fields of var.h's struct. Euclid's algorithm on n and lambda finds the short vectors."""
    n, (x, y) = curve.n, curve.g
    factor = min({pow(g, n // 3, n) for g in range(2, 9)} - {1})
    image = curve.multiply(factor, curve.g)
    assert image and image[1] == y
    rows = [(n, 0), (factor, -1)]
    while rows[-2][0] ** 2 >= n:
        (a, b), (c, d) = rows[-2:]
        rows.append((a % c, b - a // c * d))
    (a1, b1), (a2, b2) = rows[-2], min(rows[-3], rows[-1], key=lambda v: v[0] ** 2 + v[1] ** 2)
    assert max(abs(a1) + abs(a2), abs(b1) + abs(b2)) < 2**129
    shares = [-b2 * 2**384 // (a1 * b2 - a2 * b1), b1 * 2**384 // (a1 * b2 - a2 * b1)]
    assert all(abs(share) < 2**256 - 2**128 for share in shares)
    s1, s2 = (1 if share > 0 else -1 for share in shares)
    yield f"    .beta = {element(curve, image[0] * pow(x, -1, curve.p))},"
    yield f"    .first = {{{num(s1 * a1)},\n              {num(s2 * a2)}}},"
    yield f"    .second = {{{num(s1 * b1)},\n               {num(s2 * b2)}}},"
    yield from (f"    .g{i} = {num(abs(share))}," for i, share in enumerate(shares, 1))


def var_lines(curve: Curve) -> Iterator[str]:
    yield HEADING
    yield '#include "crypto/ec/var.h"\n\n#if !SIGMOTE_TINY'
    yield "static const _Alignas(TABLE_ALIGNMENT) affine odd_multiples[] = {"
    point, step = curve.g, curve.plus(curve.g, curve.g)
    for index in range(2 ** (WINDOWS[1] - 2)):
        if index == 2 ** (WINDOWS[0] - 2):
            yield f"#if GENERATOR_WINDOW > {WINDOWS[0]}"
        yield entry(curve, point)
        point = curve.plus(point, step)
    yield "#endif\n};"
    yield '_Static_assert(sizeof odd_multiples == 16 << GENERATOR_WINDOW, "a stale table");'
    if curve.a == 0:
        yield "\nstatic const endomorphism split = {"
        yield from endomorphism(curve)
        yield "};"
    yield "#endif"


def main(arguments: list[str]) -> None:
    if arguments not in ([], ["--check"]):
        sys.exit(__doc__)
    for curve, (suffix, write) in product(CURVES, (("", lines), ("_var", var_lines))):
        file, text = FOLDER / f"{curve.name}{suffix}.inc", "\n".join(write(curve)) + "\n"
        if not arguments:
            file.write_text(text)
        elif file.read_text() != text:
            sys.exit(f"{file} is stale; run scripts/curve_tables.py")


if __name__ == "__main__":
    main(sys.argv[1:])
