"""What the verifier runs. `python -m sigmote.hw.verifier.generate` turns it into its ROMs.

A point is (X, Y, ZZ, ZZZ), with x = X/ZZ and y = Y/ZZZ. Both scalars come as 52 odd digits of
base 32, and a table's row holds the odd multiples 1 to 31 of a point.

The fast formulas are wrong for equal or opposite points, but then they give ZZ = 0, and every
later formula has its operands' ZZ as a factor. So one test at the end finds any such step, and the
signature is then done again with formulas that have no exception.
"""

from collections.abc import Callable
from functools import cache

from sigmote.hw.ecc import formulas
from sigmote.hw.ecc.curves import P256
from sigmote.hw.ecc.formulas import twice
from sigmote.hw.ecc.schedule import Value
from sigmote.hw.verifier.assembler import Area, Code, Flow, Program, RingProgram, place
from sigmote.hw.verifier.jobs import Status

Point = tuple[Value, ...]  # affine if it has two coordinates

WINDOW = 5
DIGITS = 52
ENTRIES = 16
COLUMNS = 4
ROWS = DIGITS // COLUMNS

CONSTANTS = {
    "zero": 0,
    "one": 1,
    "a": P256.a,
    "b": P256.b,
    "3b": 3 * P256.b % P256.p,
    "n": P256.n,
    "p - n": P256.p - P256.n,
}
JOB = ("x", "y", "r")
ENTRY_POINTS = ("generic", "known", "precompute", "ok", "bad_range", "bad_key")
RING_ENTRY_POINTS = ("generic", "precompute", "bad_range", "bad_key")

# Eight points are variables. The comb needs them all; the other programs give them other names.
KEY_SUMS = [f"key{column}" for column in range(COLUMNS)]
GENERATOR_SUMS = [f"generator{column}" for column in range(COLUMNS)]
TOTAL = KEY_SUMS[-1]
BASE, MULTIPLE, STEP = KEY_SUMS[:3]


def double(p: Point) -> Point:
    """For a = -3: 9 products, 3 deep."""
    x, y, zz, zzz = p
    u = twice(y)
    v = u * u
    w, s = u * v, x * v
    third = (x - zz) * (x + zz)
    slope = twice(third) + third
    x3 = slope * slope - twice(s)
    return x3, slope * (s - x3) - w * y, v * zz, w * zzz


def add(p: Point, q: Point) -> Point:
    """14 products, or 10 if q is affine; 4 deep."""
    x1, y1, zz, zzz = p
    x2, y2 = q[0] * zz, q[1] * zzz
    if len(q) == 4:
        x1, y1, zz, zzz = x1 * q[2], y1 * q[3], zz * q[2], zzz * q[3]
    run, rise = x2 - x1, y2 - y1
    square = run * run
    cube, scaled = run * square, x1 * square
    x3 = (rise * rise - cube) - twice(scaled)
    return x3, rise * (scaled - x3) - y1 * cube, zz * square, zzz * cube


def shift(p: Point, bits: int) -> Point:
    for _ in range(bits):
        p = double(p)
    return p


def _get(code: Code, name: str) -> Point:
    return tuple(code[f"{name}.{part}"] for part in ("x", "y", "zz", "zzz"))


def _set(code: Code, name: str, point: Point) -> None:
    whole = (*point, code["one"], code["one"])
    for part, value in zip(("x", "y", "zz", "zzz"), whole, strict=False):
        code[f"{name}.{part}"] = value


def _constant(code: Code, name: str) -> Value:
    return code.load(place(Area.CONSTANT, list(CONSTANTS).index(name)))


def _given(code: Code, name: str) -> Value:
    return code.load(place(Area.JOB, JOB.index(name)))


def _key_entry(code: Code, column: int | None = None) -> Point:
    return tuple(code.load(place(Area.KEY, word, column)) for word in range(4))


def _generator_entry(code: Code, column: int | None = None) -> Point:
    return tuple(code.load(place(Area.GENERATOR, word, column)) for word in range(2))


def _begin(code: Code) -> None:
    code["zero"], code["one"] = _constant(code, "zero"), _constant(code, "one")


def _take_key(program: Program) -> None:
    with program.block() as code:
        _begin(code)
        x, y = _given(code, "x"), _given(code, "y")
        _set(code, BASE, (x, y))
        code.compare(y * y, (x * x + _constant(code, "a")) * x + _constant(code, "b"))
    program.flow(Flow.UNLESS_EQUAL, "bad_key")


def _fill_row(program: Program, comb: bool) -> None:
    """Store the odd multiples of BASE. For the comb, BASE is meanwhile doubled 17 times."""
    with program.block() as code:
        base = _get(code, BASE)
        _set(code, MULTIPLE, base)
        _set(code, STEP, double(base))
        if comb:
            _set(code, BASE, _get(code, STEP))
    with program.loop(Flow.INNER, ENTRIES - 1), program.block() as code:
        for word, value in enumerate(_get(code, MULTIPLE)):
            code.store(place(Area.KEY, word, 0 if comb else None), value)
        _set(code, MULTIPLE, add(_get(code, MULTIPLE), _get(code, STEP)))
        if comb:
            _set(code, BASE, double(_get(code, BASE)))


def _precompute(program: Program) -> None:
    """Row i of a key's table belongs to 2^(20 i) times the key."""
    _take_key(program)
    with program.loop(Flow.OUTER, ROWS - 1):
        _fill_row(program, comb=True)
        with program.block() as code:
            _set(code, BASE, shift(_get(code, BASE), WINDOW * COLUMNS - ENTRIES - 1))
    program.flow(Flow.FINISH, limit=Status.OK)


def _generic(program: Program) -> None:
    """From the top digit down. The two entries are added to each other beside the doublings."""
    _take_key(program)
    _fill_row(program, comb=False)
    with program.block() as code:
        _set(code, TOTAL, add(_key_entry(code), _generator_entry(code)))
    program.flow(Flow.OUTER, limit=DIGITS - 1)
    with program.loop(Flow.OUTER, DIGITS - 1), program.block() as code:
        pair = add(_key_entry(code), _generator_entry(code))
        _set(code, TOTAL, add(shift(_get(code, TOTAL), WINDOW), pair))
    program.flow(Flow.JUMP, "judge")


def _known(program: Program) -> None:
    """A comb: digit 4i + j takes from row i and goes to column j. Eight sums run side by side."""
    columns = list(enumerate(zip(KEY_SUMS, GENERATOR_SUMS, strict=True)))
    with program.block() as code:
        _begin(code)
        for column, (key, generator) in columns:
            _set(code, key, _key_entry(code, column))
            _set(code, generator, _generator_entry(code, column))
    program.flow(Flow.OUTER, limit=ROWS - 1)
    with program.loop(Flow.OUTER, ROWS - 1), program.block() as code:
        for column, (key, generator) in columns:
            _set(code, key, add(_get(code, key), _key_entry(code, column)))
            _set(code, generator, add(_get(code, generator), _generator_entry(code, column)))
    with program.block() as code:
        for _, (key, generator) in columns:
            _set(code, key, add(_get(code, key), _get(code, generator)))
    with program.loop(Flow.INNER, COLUMNS - 2), program.block() as code:
        *lower, total = (_get(code, name) for name in KEY_SUMS)
        _set(code, TOTAL, add(shift(total, WINDOW), lower[-1]))
        for name, point in zip(KEY_SUMS[1:-1], lower, strict=False):
            _set(code, name, point)


def _judge(program: Program) -> None:
    """Whether X/ZZ is r or, if that is below p, r + n. So nothing is inverted modulo p."""
    with program.block() as code:
        code.compare(code[f"{TOTAL}.zz"], code["zero"])
    program.flow(Flow.IF_EQUAL, "complete")
    program.label("compare")
    with program.block() as code:
        code.compare(_given(code, "r") * code[f"{TOTAL}.zz"], code[f"{TOTAL}.x"])
    program.flow(Flow.IF_EQUAL, "ok")
    with program.block() as code:
        code.compare(_given(code, "r"), _constant(code, "p - n"))
    program.flow(Flow.UNLESS_LESS, "bad_signature")
    with program.block() as code:
        lifted = _given(code, "r") + _constant(code, "n")
        code.compare(lifted * code[f"{TOTAL}.zz"], code[f"{TOTAL}.x"])
    program.flow(Flow.IF_EQUAL, "ok")
    program.flow(Flow.JUMP, "bad_signature")


def _complete(program: Program) -> None:
    """The generic walk again, in projective coordinates, from infinity."""
    names = f"{TOTAL}.x", f"{TOTAL}.y", "z"

    def total(code: Code) -> tuple[Value, Value, Value]:
        return code[names[0]], code[names[1]], code[names[2]]

    def accumulate(code: Code, point: tuple[Value, Value, Value]) -> None:
        sum_ = formulas.add(total(code), point, _constant(code, "a"), _constant(code, "3b"))
        for name, value in zip(names, sum_, strict=True):
            code[name] = value

    with program.block() as code:
        for name, value in zip(names, ("zero", "one", "zero"), strict=True):
            code[name] = code[value]
    with program.loop(Flow.OUTER, DIGITS - 1):
        with program.loop(Flow.INNER, WINDOW - 1), program.block() as code:
            accumulate(code, total(code))
        with program.block() as code:
            (x, y, zz, zzz), (gx, gy) = _key_entry(code), _generator_entry(code)
            accumulate(code, (gx, gy, code["one"]))
            accumulate(code, (x * zzz, y * zz, zz * zzz))
    with program.block() as code:
        code[f"{TOTAL}.zz"] = code["z"]
        code.compare(code["z"], code["zero"])
    program.flow(Flow.UNLESS_EQUAL, "compare")
    program.flow(Flow.JUMP, "bad_signature")


def _check_key(program: Program) -> None:
    _take_key(program)
    program.flow(Flow.FINISH, limit=Status.OK)


def _join(program: Program, **parts: Callable[[Program], None]) -> Program:
    for name, part in (parts | {"judge": _judge, "complete": _complete}).items():
        program.label(name)
        part(program)
    for status in Status:
        program.label(status.name.lower())
        program.flow(Flow.FINISH, limit=status)
    return program


@cache
def build() -> Program:
    points = KEY_SUMS + GENERATOR_SUMS
    program = Program(
        products=[f"{name}.{part}" for name in points for part in ("zz", "zzz")],
        sums=[f"{name}.{part}" for name in points for part in "xy"] + ["zero", "one", "z"],
    )
    # In this order: the comb runs on into the judgement.
    return _join(program, precompute=_precompute, generic=_generic, known=_known)


@cache
def build_ring() -> Program:
    """Without a key cache, the order for a table only checks the key."""
    parts = [f"{name}.{part}" for name in KEY_SUMS for part in ("x", "y", "zz", "zzz")]
    return _join(RingProgram([*parts, "zero", "one", "z"]), precompute=_check_key, generic=_generic)


@cache
def generator_rom() -> dict[int, int]:
    """By address: the generator's comb, affine, and then the constants in row 15."""
    words: dict[int, int] = {}
    base: tuple[int, int] | None = P256.g
    for row in range(ROWS):
        multiple, step = base, P256.add(base, base)
        for entry in range(ENTRIES):
            assert multiple
            words |= {row << 5 | entry << 1 | axis: multiple[axis] for axis in (0, 1)}
            multiple = P256.add(multiple, step)
        base = P256.multiply(1 << WINDOW * COLUMNS, base)
    return words | {15 << 5 | index: value for index, value in enumerate(CONSTANTS.values())}
