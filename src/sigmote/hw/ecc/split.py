"""k P on secp256k1 in half the doublings, as k1 P + k2 (beta x, y) (Gallant, Lambert and Vanstone).

The work is done on the isomorphic curve y^2 = x^3 + 1/3, where the complete formulas need no
constant. Both halves of the scalar are odd, and are read as 33 odd digits of base 16.
"""

from sigmote.hw.ecc import formulas
from sigmote.hw.ecc.code import Code, Number
from sigmote.hw.ecc.constants import SPLIT_DIGITS, Constant
from sigmote.hw.ecc.isa import Op
from sigmote.hw.ecc.writer import Writer

Point = tuple[Number, Number, Number]

# Four bits b stand for the digit 2b - 15. The table has the digits of the odd b; the complement of
# b gives the opposite digit.
_DIGITS = range(-13, 16, 4)
_POINTS = [f"{axis}{name}" for name in (*_DIGITS, "pair") for axis in "XYZ"]


def _point(c: Code, name: object = "") -> Point:
    return c[f"X{name}"], c[f"Y{name}"], c[f"Z{name}"]


def _store(c: Code, point: Point, name: object = "") -> None:
    c[f"X{name}"], c[f"Y{name}"], c[f"Z{name}"] = point


def _halves(c: Code) -> None:
    """k = (2 s1 + 1) + (2 s2 + 1) lambda. Each s + 2^131 is left at the top of its register."""
    c.use_modulus(Constant.N)
    s = c["k"] * c.constant(Constant.HALF) - c.constant(Constant.SPLIT_OFFSET)
    c1, c2 = (c.do(Op.HIGH, s, c.constant(x)) for x in (Constant.RATIO_1, Constant.RATIO_2))

    def times(number: Number, constant: Constant) -> Number:
        return c.do(Op.LOW, number, c.constant(constant))

    c.do(Op.MODULUS, c.zero)
    middle = c.constant(Constant.HALF)
    c["k"] = middle + times(s, Constant.ALIGN) - times(c1, Constant.A_1) - times(c2, Constant.A_2)
    c["k2"] = middle + times(c1, Constant.B_1) - times(c2, Constant.A_1)
    c.do(Op.MODULUS, c.constant(Constant.P))


def _look_up(c: Code, name: str) -> Point:
    """The multiple for the scalar's next digit. Every entry is read, whichever is wanted."""
    c.do(Op.SCALAR, c[name])
    c[name] = c.do(Op.LOW, c[name], c.constant(Constant.SIXTEEN))
    # Whether neighbouring bits differ is the same for b and its complement, so that chooses.
    entries = {(b ^ b >> 1) & 7: _point(c, 2 * b - 15) for b in range(1, 16, 2)}
    for bit in 4, 2, 1:
        c.do(Op.SHIFT)
        for key in range(bit):
            pairs = zip(entries[key + bit], entries[key], strict=True)
            x, y, z = (c.do(Op.PICK_CHANGED, *pair) for pair in pairs)
            entries[key] = x, y, z
    x, y, z = entries[0]
    return x, c.do(Op.PICK, y, -y), z


def _next_pair(c: Code) -> Point:
    x, y, z = _look_up(c, "k2")
    return formulas.add_third((x * c.constant(Constant.BETA), y, z), _look_up(c, "k"))


def _fill_table(c: Code) -> None:
    u = c.constant(Constant.U)
    x, y = c["x"] * (u * u), c["y"] * c.constant(Constant.U_CUBED)
    step = formulas.double_third(formulas.double_third((x, y, c.one)))
    back, start = (step[0], -step[1], step[2]), (x, -y, c.one)
    _store(c, start, -1)
    for digits, stride in ((3, 7, 11, 15), step), ((-5, -9, -13), back):
        point = start
        for digit in digits:
            point = formulas.add_third(point, stride)
            _store(c, point, digit)


def multiply(w: Writer) -> None:
    """X, Y, Z = k (x, y), for k below n and a point of secp256k1. Ends with the modulus p."""
    lasting = ["k", "x", "y", "X", "Y", "Z"]
    with w.variables([*lasting, "m", "m_inverse", "m_square"], ["k2"]):
        with w.code(general=True) as c:
            _halves(c)
        with w.variables([*lasting, "k2"], _POINTS):
            with w.code() as c:
                _fill_table(c)
            with w.repeat(2), w.code() as c:
                _store(c, _point(c, "pair"))
                _store(c, _next_pair(c), "pair")
            # Each turn looks up the next one's pair, in the gaps that its own doublings leave.
            with w.repeat(SPLIT_DIGITS - 1), w.code() as c:
                total = _point(c)
                for _ in range(4):
                    total = formulas.double_third(total)
                _store(c, formulas.add_third(total, _point(c, "pair")))
                _store(c, _next_pair(c), "pair")
    with w.code() as c:
        c["X"], c["Z"] = c["X"] * c.constant(Constant.U), c["Z"] * c.constant(Constant.U_CUBED)
