"""The jobs of the `ecc` engine. None has a branch, so each always takes the same time.

After a change, run `python scripts/ecc_roms.py`.
"""

from collections.abc import Callable
from functools import cache

from sigmote.hw.ecc import formulas, split
from sigmote.hw.ecc.assembler import Program
from sigmote.hw.ecc.code import Code, Number
from sigmote.hw.ecc.constants import Constant
from sigmote.hw.ecc.formulas import twice
from sigmote.hw.ecc.isa import (
    BLOCKS,
    JOB_CODES,
    REGISTERS,
    SPACING,
    SPLIT_ENTRY,
    Instruction,
    Job,
    Machine,
    Op,
    Status,
)
from sigmote.hw.ecc.writer import Writer

VARIABLES = [
    *("m", "m_inverse", "m_square"),  # the modulus, 1/m modulo 2^256, and 2^512 modulo m
    *("a", "b", "b_scaled"),  # the curve; 3b for the comb and 4b for the ladder
    *("first", "digest", "k", "r", "s", "x", "y"),
    *("X", "Y", "Z", "X2", "Y2", "Z2"),  # two projective points
    *("numerator", "denominator", "quotient"),
]
# A defended job keeps its inputs twice, and checks its result against the copies.
DEFENCES = ["mask", "scale", "first_copy", "digest_copy", "k_copy"]
Point = tuple[Number, Number, Number]


def point(c: Code, suffix: str = "") -> Point:
    return c["X" + suffix], c["Y" + suffix], c["Z" + suffix]


def store(c: Code, value: Point, suffix: str = "") -> None:
    c["X" + suffix], c["Y" + suffix], c["Z" + suffix] = value


def unit(c: Code) -> Number:
    """A factor that is not 0, and random if the job has a mask. Overwrites the scalar."""
    if not c.machine.defended:
        return c.one
    reduced = c["mask"] + c.zero
    return c.select(c.is_zero(reduced), (c.one, reduced))[0]


def check(c: Code, left: Number, right: Number) -> None:
    c.require(c.is_zero(left - right), Status.FAULT)


def fermat(w: Writer) -> None:
    """Division without a divider: the denominator to the power of m - 2."""
    with w.code() as c:
        c["quotient"] = c.enter(c.one)
        c.do(Op.SCALAR, -twice(c.one))
    with w.repeat(256), w.code() as c:
        square = c["quotient"] * c["quotient"]
        c["quotient"] = c.do(Op.PICK, square * c["denominator"], square)
        c.do(Op.SHIFT)
    with w.code() as c:
        # The denominator stood for itself over 2^256, so the power is 2^512 too large.
        c["quotient"] = c["quotient"] * c["numerator"] * c.one


def use_named_curve(w: Writer) -> None:
    with w.code() as c:
        c.use_modulus(Constant.P)
        c["a"], c["b"] = c.enter(c.constant(Constant.A)), c.enter(c.constant(Constant.B))


def use_given_curve(w: Writer) -> None:
    """From p in `first`, and plain a and b."""
    with w.code(general=True) as c:
        c["m"] = c["m_inverse"] = c["first"]
        c["m_square"] = c.one
        c.do(Op.MODULUS, c.zero)
        for holds in c["m"], twice(c.one) + c.one < c["m"], c["a"] < c["m"], c["b"] < c["m"]:
            c.require(holds, Status.BAD_CURVE)
    # Newton's method doubles the right bits of 1/m; an odd m is its own inverse to three.
    with w.repeat(7), w.code(general=True) as c:
        error = twice(c.one) - c.do(Op.LOW, c["m"], c["m_inverse"])
        c["m_inverse"] = c.do(Op.LOW, c["m_inverse"], error)
    with w.code(general=True) as c:
        c.do(Op.MODULUS, c["m"])
    # 2^272 stands for 2^16, and four squarings make that 2^256.
    with w.repeat(256 + 16), w.code(general=True) as c:
        c["m_square"] = twice(c["m_square"])
    with w.repeat(4), w.code(general=True) as c:
        c["m_square"] = c["m_square"] * c["m_square"]
    with w.code(general=True) as c:
        a, b = c["a"], c["b"] = c.enter(c["a"]), c.enter(c["b"])
        b3 = twice(b) + b
        discriminant = twice(twice(a * a * a)) + b3 * (twice(b3) + b3)
        c.require(c.zero < discriminant, Status.BAD_CURVE)


def on_curve(c: Code, x: Number, y: Number) -> Number:
    return c.is_zero((x * x + c["a"]) * x + c["b"] - y * y)


def enter_point(w: Writer, general: bool) -> None:
    """Check that plain x and y lie on the curve."""
    with w.code(general) as c:
        c.require(c["x"] < c["m"], Status.BAD_POINT)
        c.require(c["y"] < c["m"], Status.BAD_POINT)
        x, y = c["x"], c["y"] = c.enter(c["x"]), c.enter(c["y"])
        c.require(on_curve(c, x, y), Status.BAD_POINT)


def ladder(w: Writer, general: bool) -> None:
    """X, Y, Z = k (x, y), by Montgomery's ladder. It is right for any k and any point's order."""
    with w.code(general) as c:
        factor = unit(c)
        c.do(Op.SCALAR, c["k"])
        c["b_scaled"] = twice(twice(c["b"]))
        c["X"], c["Z"] = factor, c.zero
        c["X2"], c["Z2"] = c["x"] * factor, factor
    # The first point is the last step's double and the second its sum, so they are never swapped.
    with w.repeat(256), w.code(general) as c:
        double, total = (c["X"], c["Z"]), (c["X2"], c["Z2"])
        x, z = (c.do(Op.PICK_CHANGED, *pair) for pair in zip(total, double, strict=True))
        c["X"], c["Z"] = formulas.double_x((x, z), c["a"], c["b_scaled"])
        c["X2"], c["Z2"] = formulas.add_x(double, total, c["x"], c["a"], c["b_scaled"])
        c.do(Op.SHIFT)
    with w.code(general) as c:
        x1, z1, x2, z2 = (
            c.do(Op.PICK_CHANGED, c[changed], c[same])
            for changed, same in (("X2", "X"), ("Z2", "Z"), ("X", "X2"), ("Z", "Z2"))
        )
        if w.machine.defended:
            # The scalar has come round, so its top bit took part in that choice.
            pairs = (x2, x1), (z2, z1), (x1, x2), (z1, z2)
            x1, z1, x2, z2 = (c.do(Op.PICK, *pair) for pair in pairs)
            check(c, c.do(Op.RECALL), c["k"])
        usual = formulas.recover_y((x1, z1), (x2, z2), (c["x"], c["y"]), c["a"], c["b"])
        opposite = c["x"] * c.one, -c["y"] * c.one, c.one
        c["X"], c["Y"], c["Z"] = c.select(c.is_zero(z2), *zip(opposite, usual, strict=True))


def blinded_scalar(c: Code) -> Number:
    """What is left of k for the comb's first four blocks."""
    c.use_modulus(Constant.N)
    blinding = c.do(Op.RECALL, immediate=1) * c.constant(Constant.BLINDING)
    return c["k"] - blinding - c.constant(Constant.BLINDED_EXCESS)


def comb(w: Writer) -> None:
    """X, Y, Z = k G, for k below n. Ends with the modulus p."""
    defended = w.machine.defended
    with w.code(general=defended) as c:
        if defended:
            c.do(Op.MODULUS, c.constant(Constant.P))
            start = unit(c)
            c.do(Op.BLIND, c["mask"])
            c.do(Op.SCALAR, blinded_scalar(c))
        else:
            start = c.one
            c.do(Op.MODULUS, c.constant(Constant.N))
            c.do(Op.SCALAR, c["k"] - c.constant(Constant.COMB_EXCESS))
        store(c, (c.zero, start, c.zero))
    use_named_curve(w)
    with w.code() as c:
        c["b_scaled"] = twice(c["b"]) + c["b"]
    with w.repeat(SPACING), w.code() as c:

        def add(p: Point, q: Point) -> Point:
            return formulas.add(p, q, c["a"], c["b_scaled"])

        # Scaling all three coordinates alike changes nothing, so plain ones serve either way.
        t = [
            (c.do(Op.TABLE, immediate=2 * i), c.do(Op.TABLE, immediate=2 * i + 1), c.one)
            for i in range(BLOCKS + defended)
        ]
        double = add(point(c), point(c))
        store(
            c, add(add(add(t[0], t[1]), add(t[2], t[3])), add(double, t[4]) if defended else double)
        )
        c.do(Op.SHIFT, immediate=defended)
    if defended:
        # A flipped bit of a scalar gives a point that is on the curve, and wrong.
        with w.code(general=True) as c:
            check(c, c.do(Op.RECALL), blinded_scalar(c))
            c.use_modulus(Constant.P)


def to_affine(w: Writer, general: bool = False) -> None:
    """Plain x and y, from X, Y and Z."""
    with w.code(general) as c:
        c["numerator"], c["denominator"] = c.enter(c.one), c["Z"]
    w.begin_division()
    w.end_division("quotient")
    with w.code(general) as c:
        c["x"], c["y"] = c["X"] * c["quotient"], c["Y"] * c["quotient"]


def check_point(w: Writer) -> None:
    """Plain x and y lie on the named curve."""
    use_named_curve(w)
    with w.code() as c:
        c.require(on_curve(c, c.enter(c["x"]), c.enter(c["y"])), Status.FAULT)


def keep_copies(w: Writer, *names: str) -> None:
    """Then takes the mask, the last word of a defended job."""
    if w.machine.defended:
        with w.code() as c:
            for name in names:
                c[f"{name}_copy"] = c[name]
        w.read("mask")


def numerator(c: Code, r: Number, suffix: str = "") -> Number:
    """(digest + r key) / 2^256. A defended one is scaled as the nonce is, by `scale` / 2^256."""
    key, digest = c["first" + suffix], c["digest" + suffix]
    if c.machine.defended:
        key, digest = key * c["scale"], digest * c["scale"]
    return r * key + digest * c.one


def check_signature(w: Writer) -> None:
    with w.code(general=True) as c:
        made, wanted = c["s"] * (c["k_copy"] * c["scale"]), numerator(c, c["r"], "_copy")
        check(c, (made - wanted) * (made + wanted), c.zero)  # s may be negated
        check(c, c["x"] + c.zero, c["r"])
        check(c, c["k"], c["k_copy"])
    w.call("check_point")


def sign(w: Writer) -> None:
    w.read("digest", "k")
    keep_copies(w, "first", "digest", "k")
    with w.code(general=True) as c:
        c.use_modulus(Constant.N)
        c.require_scalar(c["first"], Status.BAD_KEY)
        c.require_scalar(c["k"], Status.BAD_NONCE)
        c["numerator"], c["denominator"] = c["m_square"], c["k"]
        if w.machine.defended:
            c["scale"] = unit(c)
            c["denominator"] = c["k"] * c["scale"]
    w.begin_division()
    w.call("comb")
    w.end_division("s")
    to_affine(w)
    with w.code(general=True) as c:
        minus_y = -c["y"]
        c.use_modulus(Constant.N)
        r = c["x"] + c.zero
        s = numerator(c, r) * c["s"]
        c.require(c.zero < r, Status.BAD_NONCE)
        c.require(c.zero < s, Status.BAD_NONCE)
        c["s"], y = c.select(-s < s, (-s, s), (minus_y, c["y"]))
        c["r"] = r
        c.do(Op.RECOVERY, y, r < c["x"])
    if w.machine.defended:
        check_signature(w)
    w.write("r", "s")


def verify(w: Writer) -> None:
    with w.code() as c:
        c["x"] = c["first"]
    w.read("y", "digest", "r", "s")
    use_named_curve(w)
    enter_point(w, general=False)
    with w.code(general=True) as c:
        c.use_modulus(Constant.N)
        c.require_scalar(c["r"], Status.BAD_SIGNATURE)
        c.require_scalar(c["s"], Status.BAD_SIGNATURE)
        c["numerator"], c["denominator"] = c.enter(c.one), c["s"]
    w.begin_division()
    w.end_division("s")
    with w.code(general=True) as c:
        c["k"], c["digest"] = c["r"] * c["s"], c["digest"] * c["s"]
    use_named_curve(w)
    w.call("ladder")
    with w.code() as c:
        store(c, point(c), "2")
        c["k"] = c["digest"]
    w.call("comb")
    with w.code() as c:
        store(c, formulas.add(point(c), point(c, "2"), c["a"], c["b_scaled"]))
    # At infinity x comes out as 0, which no r equals.
    to_affine(w)
    with w.code() as c:
        c.use_modulus(Constant.N)
        c.require(c.is_zero(c["x"] + c.zero - c["r"]), Status.BAD_SIGNATURE)
        c["r"] = c.one
    w.write("r")


def take_key(w: Writer) -> None:
    with w.code() as c:
        c.require_scalar(c["first"], Status.BAD_KEY)
        c["k"] = c["first"]


def public_key(w: Writer) -> None:
    keep_copies(w, "first")
    take_key(w)
    w.call("comb")
    to_affine(w)
    if w.machine.defended:
        with w.code() as c:
            check(c, c["k"], c["first_copy"])
        w.call("check_point")
    w.write("x", "y")


def multiply_point(w: Writer, general: bool) -> None:
    enter_point(w, general)
    w.call(w.variant("ladder", general))
    with w.code() as c:
        c.require(c.zero < c["Z"], Status.INFINITY)
    to_affine(w, general)


def multiply_twice(w: Writer) -> None:
    """By a random factor, then by the scalar over that factor."""
    with w.code(general=True) as c:
        c.use_modulus(Constant.N)
        c["numerator"] = c["first"]
        c["denominator"] = c["scale"] = c["k"] = unit(c)
    w.begin_division()
    w.end_division("s")
    for second in False, True:
        use_named_curve(w)
        multiply_point(w, general=False)
        with w.code(general=True) as c:
            c.use_modulus(Constant.N)
            if second:
                check(c, c["k"] * c["scale"], c["first_copy"] * c.one)
            else:
                check(c, c["k"], c["scale"])
                c["k"] = c["s"]
    w.call("check_point")


def multiply(w: Writer) -> None:
    w.read("x", "y")
    keep_copies(w, "first")
    take_key(w)
    if w.machine.defended:
        multiply_twice(w)
    else:
        use_named_curve(w)
        multiply_point(w, general=False)
    w.write("x", "y")


def multiply_split(w: Writer) -> None:
    w.read("x", "y")
    take_key(w)
    use_named_curve(w)
    enter_point(w, general=False)
    split.multiply(w)
    to_affine(w)
    w.write("x", "y")


def multiply_any(w: Writer) -> None:
    w.read("a", "b", "k", "x", "y")
    use_given_curve(w)
    multiply_point(w, general=True)
    w.write("x", "y")


def refuse(w: Writer) -> None:
    with w.code() as c:
        c.require(c.zero, Status.BAD_OP)
    w.write("first")


def wipe(w: Writer) -> None:
    """Zero every register, and push zeros through every unit."""
    for register in range(REGISTERS):
        w.emit(Instruction.with_number(Op.CONSTANT, Constant.ZERO, register))
    for op in Op.MODULUS, Op.SCALAR, Op.FORGET, *[Op.BLIND] * w.machine.defended, Op.PICK, Op.ADD:
        w.emit(Instruction(op))
    w.drain(w.machine.latency(Op.ADD))
    op = Op.LOW if w.machine.small else Op.MULTIPLY
    w.emit(Instruction(op))
    w.drain(w.machine.latency(op))


JOBS = {
    Job.SIGN: sign,
    Job.VERIFY: verify,
    Job.PUBLIC_KEY: public_key,
    Job.MULTIPLY: multiply,
    Job.MULTIPLY_ANY: multiply_any,
}


@cache
def assemble(machine: Machine) -> Program:
    w = Writer(machine, VARIABLES + DEFENCES * machine.defended)
    jobs = dict[int, Callable[[Writer], None]](JOBS.items())
    if machine.splits:
        jobs[SPLIT_ENTRY] = multiply_split
    for code in range(JOB_CODES):
        w.jump(jobs.get(code, refuse).__name__)
    w.label("wipe")
    wipe(w)
    w.read("first", op=Op.START)
    for job in *jobs.values(), refuse:
        w.label(job.__name__)
        job(w)
        w.jump("wipe")
    with w.routine("comb"):
        comb(w)
    with w.routine("ladder"):
        ladder(w, general=False)
    if machine.defended:
        with w.routine("check_point"):
            check_point(w)
    if machine.small:
        with w.routine("fermat"):
            fermat(w)
    else:
        with w.routine("ladder_general"):
            ladder(w, general=True)
    return w.finish()
