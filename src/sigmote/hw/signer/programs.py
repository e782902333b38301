"""The signer's jobs. After a change, run `python scripts/ecc_roms.py`.

Neither the key nor the nonce is ever in a register. The key is `over` / `under` modulo n, and both
are scaled afresh for each job. The nonce is 2 (`second` + `third` + OFFSET), and the comb adds both
shares. A product is a b / 2^256; one of its factors may be above the modulus.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from sigmote.hw.ecc.assembler import Assembler, Program
from sigmote.hw.ecc.code import Code, Number
from sigmote.hw.ecc.formulas import twice
from sigmote.hw.ecc.isa import Instruction, Op
from sigmote.hw.signer.constants import Constant
from sigmote.hw.signer.isa import MACHINE, SPACING, Job, Own, Status

WINDOW = ["first", "second", "third"]  # what the bus reaches between jobs
KEY = ["over", "under"]
VARIABLES = [*WINDOW, *KEY, "X", "Y", "Z", "X2", "Y2", "power"]
SAMPLES = 192  # of two bits each
FIELD, ORDER = 0, 1


class SignerCode(Code):
    def multiply(self, a: Number, b: Number) -> Number:
        return self.do(Op.MULTIPLY, a, b)

    def modulo(self, which: int) -> None:
        self.do(Op.MODULUS, immediate=which)

    def random(self, square: Constant) -> Number:
        return self.do(Own.SQUEEZE, self.zero) * self.constant(square)

    def hash(self, *parts: Number, keyed: bool = False) -> None:
        """Ends a hash's input; a `keyed` one begins here too, with the root secret."""
        if keyed:
            self.do(Own.BEGIN)
            self.do(Own.ROOT)
        for part in parts:
            self.do(Own.ABSORB, part)
        self.do(Own.PAD)


class Writer(Assembler):
    @contextmanager
    def code(self, *spare: str) -> Iterator[SignerCode]:
        code = SignerCode(self.machine, montgomery=True)
        yield code
        self.block(code.block, spare)


def seed(w: Writer) -> None:
    """The key and the digest go in too, so a source that repeats itself repeats no nonce."""
    w.emit(Instruction(Own.BEGIN))
    with w.repeat(SAMPLES // 8):
        w.emit(Instruction(Own.ENTROPY))
    with w.code() as c:
        c.hash(c["over"], c["first"], c["under"])
        c.modulo(ORDER)
        mask = c.do(Own.MASK)
        c["over"], c["under"] = mask * c["over"], mask * c["under"]


def use_key(w: Writer) -> None:
    with w.code() as c:
        c.require(c.zero < c["under"], Status.NO_KEY)
    w.call("seed")


def invert(w: Writer) -> None:
    """`power` = 2^512 / Z by Fermat's little theorem, two bits a step. Loses `third`, X2 and Y2."""
    with w.code() as c:
        c["third"] = -twice(c.one)
        c["X2"] = c["Z"] * c["Z"]
        c["Y2"] = c["X2"] * c["Z"]
    # The exponent's top two bits are set for each modulus. Where both are clear, the product is
    # made and dropped.
    with w.code() as c:
        c["power"] = c["Y2"]
    with w.repeat(127):
        for _ in range(2):
            with w.code() as c:
                c["power"] = c["power"] * c["power"]
        with w.code() as c:
            c.do(Own.BIT, c["third"], immediate=0)
            high = c.do(Op.PICK, c["Y2"], c["X2"])
            c.do(Own.BIT, c["third"], immediate=1)
            product = c["power"] * c.do(Op.PICK, high, c["Z"])
            unless_low = c.do(Op.PICK, product, c["power"])
            c.do(Own.BIT, c["third"], immediate=0)
            c["power"] = c.do(Op.PICK, product, unless_low)


def scale(c: Code, x: Number, y: Number, z: Number) -> tuple[Number, Number]:
    square = z * z
    return x * square, y * (square * z)


def add(w: Writer, total: str, kept: str) -> None:
    """Meloni's sum of two Jacobian points with the same Z; `kept` moves to the new Z."""
    with w.code("power") as c:
        x, y, u, v = c["X" + kept], c["Y" + kept], c["X" + total], c["Y" + total]
        run = u - x
        c["Z"] = c["Z"] * run
        square = run * run
        far = u * square
        near = c["X" + kept] = x * square
        rise = v - y
        height = c["Y" + kept] = y * (far - near)
        u = c["X" + total] = rise * rise - near - far
        c["Y" + total] = rise * (near - u) - height


def look_up(w: Writer, share: str) -> None:
    with w.code("power") as c:
        c.do(Own.TEETH, c[share])
        y = c.do(Op.TABLE, immediate=1)
        y = c.do(Op.PICK, y, -y)
        c["X2"], c["Y2"] = scale(c, c.do(Op.TABLE, immediate=0), y, c["Z"])


def comb(w: Writer) -> None:
    """X, Y, Z from the shares. 2P + Q is (P + Q) + P, so there is no doubling."""
    with w.code("power") as c:
        c.modulo(FIELD)
        z = c["Z"] = c.do(Own.MASK) * c.constant(Constant.P_SQUARE)
        c["X"], c["Y"] = scale(c, c.constant(Constant.START_X), c.constant(Constant.START_Y), z)
    with w.repeat(SPACING):
        look_up(w, "second")
        add(w, "2", "")
        add(w, "", "2")
        look_up(w, "third")
        add(w, "", "2")


def to_affine(w: Writer) -> None:
    """Plain X and Y, after `invert`. A fault in the comb or the inversion leaves the curve."""
    with w.code("Z") as c:
        x, y = c["X2"], c["Y2"] = scale(c, c["X"], c["Y"], c["power"])
        right = (x * x + c.constant(Constant.A)) * x + c.constant(Constant.B)
        c.require(c.is_zero(right - y * y), Status.FAULT)
        c["X"], c["Y"] = x * c.one, y * c.one


def split(w: Writer, over: str, under: str | None) -> None:
    """The shares of `over` / `under`, which is never formed."""
    with w.code() as c:
        c["Z"] = twice(c[under] if under else c.one)
        c["X"] = c.do(Own.MASK)
    with w.code("power") as c:
        square = c.constant(Constant.N_SQUARE)
        known = c["X"] * square + c.constant(Constant.OFFSET) * square
        c["second"] = c[over] - known * c["Z"]
    w.call("invert")
    with w.code() as c:
        c["second"], c["third"] = c["second"] * c["power"] * c.one, c["X"]


def sign(w: Writer) -> None:
    use_key(w)
    with w.code() as c:
        c["second"], c["third"] = c.do(Own.SQUEEZE, c.zero), c.do(Own.MASK)
    w.label("sign_with_shares")
    w.call("comb")
    with w.code() as c:
        c.modulo(ORDER)
        under = c["under"]
        half = c["second"] * under + c["third"] * under + c.constant(Constant.OFFSET) * under
        c["second"] = twice(half)
        c.modulo(FIELD)
    w.call("invert")
    w.call("to_affine")
    with w.code() as c:
        c.modulo(ORDER)
        c["Z"] = c["second"]
    w.call("invert")
    with w.code() as c:
        r = c["X2"] = c["X"] + c.zero
        c["Y2"] = (c["first"] * c["under"] + r * c["over"]) * c["power"] * c.one
    # A block of its own, so that the equation's right side is worked out again.
    with w.code("power", "third") as c:
        r, s = c["X2"], c["Y2"]
        error = s * c.constant(Constant.N_SQUARE) * c["second"] - c["first"] * c["under"]
        c.require(c.is_zero(error - r * c["over"]), Status.FAULT)
        c.require(c.zero < r, Status.BAD_NONCE)
        c.require(c.zero < s, Status.BAD_NONCE)
    with w.code("power") as c:
        r, s = c["X2"], c["Y2"]
        c.do(Own.BIT, -s < s)
        c["first"], c["second"] = r, c.do(Op.PICK, -s, s)
        c.do(Op.RECOVERY, c["Y"], r < c["X"])
    w.jump("keep_two")


def take_key(w: Writer, name: str) -> None:
    with w.code() as c:
        c.require_scalar(c[name], Status.BAD_KEY)
        c["over"], c["under"] = c[name], c.one
    w.call("seed")


def sign_known(w: Writer) -> None:
    """A caller's nonce serves only the key that comes with it."""
    take_key(w, "third")
    with w.code() as c:
        c.require_scalar(c["second"], Status.BAD_NONCE)
    split(w, "second", None)
    w.jump("sign_with_shares")


def public_key(w: Writer) -> None:
    use_key(w)
    split(w, "over", "under")
    for routine in "comb", "invert", "to_affine":
        w.call(routine)
    with w.code() as c:
        c["first"], c["second"] = c["X"], c["Y"]
    w.jump("keep_two")


def generate(w: Writer) -> None:
    w.call("seed")
    for name in KEY:
        with w.code() as c:
            c[name] = c.random(Constant.N_SQUARE)
    w.jump("keep_key")


def import_key(w: Writer) -> None:
    take_key(w, "first")
    w.jump("keep_key")


def begin_tag(c: SignerCode) -> None:
    c.hash(c.constant(Constant.N), c["over"], c["under"], keyed=True)


def seal(w: Writer) -> None:
    """A synthetic IV: the tag of the two shares chooses the stream that hides them."""
    use_key(w)
    with w.code() as c:
        begin_tag(c)
        c["first"] = c.do(Own.SQUEEZE, c.zero)
        c.hash(c.one, c["first"], keyed=True)
        c["second"], c["third"] = (c.do(Own.SQUEEZE, c[name]) for name in KEY)
    w.jump("keep_three")


def unseal(w: Writer) -> None:
    with w.code() as c:
        c.hash(c.one, c["first"], keyed=True)
        c["over"], c["under"] = (c.do(Own.SQUEEZE, c[name]) for name in WINDOW[1:])
        begin_tag(c)
        c.require(c.is_zero(c.do(Own.SQUEEZE, c["first"])), Status.BAD_SEAL)
    w.jump("keep_key")


def wipe(w: Writer) -> None:
    """Each label leaves more standing. A reset and every failure start at the first."""
    work = range(len(WINDOW + KEY), MACHINE.registers)
    groups = {"wipe": (3, 4), "keep_key": (0, 1), "keep_two": (2,), "keep_three": work}
    for label, registers in groups.items():
        w.label(label)
        for register in registers:
            w.emit(Instruction.with_number(Op.CONSTANT, Constant.ZERO, register))
    zero = work[0]
    w.emit(Instruction(Own.BEGIN))
    for op in Own.TEETH, Op.MULTIPLY:
        w.emit(Instruction(op, 0, zero, zero, zero))
    w.emit(Instruction(Op.START))


@cache
def assemble() -> Program:
    w = Writer(MACHINE, VARIABLES)
    jobs = sign, public_key, generate, import_key, seal, unseal, sign_known, wipe
    for _, job in zip(Job, jobs, strict=True):
        w.jump(job.__name__)
    wipe(w)
    for job in jobs[:-1]:
        w.label(job.__name__)
        job(w)
    for routine in seed, invert, comb, to_affine:
        with w.routine(routine.__name__):
            routine(w)
    return w.finish()
