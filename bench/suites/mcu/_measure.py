"""Run one operation of ours or of a peer, and check its answer with code that is neither's."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from Crypto.Hash import keccak
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils
from eth_account import Account

from emulator import Machine, Run, Target, link
from harness import Row
from sigmote.errors import SigmoteError

PROGRAMS = Path(__file__).with_name("programs")
SECRET, DIGEST, NONCE = (hashlib.sha256(word).digest() for word in (b"key", b"digest", b"nonce"))
MESSAGE = DIGEST * 4

_CURVES: dict[str, ec.EllipticCurve] = {"secp256k1": ec.SECP256K1(), "p256": ec.SECP256R1()}
_HASHES = {
    "sha256": hashlib.sha256(MESSAGE).digest(),
    "keccak256": keccak.new(data=MESSAGE, digest_bits=256).digest(),
}
_PREHASHED = utils.Prehashed(hashes.SHA256())


@dataclass(frozen=True)
class Figures:
    """Sizes are in bytes, of an image that holds this operation alone."""

    name: str
    instructions: int
    cycles: int | None
    flash: int
    static_ram: int
    stack: int

    @property
    def cost(self) -> int:
        return self.cycles or self.instructions


def row(name: str, ours: Figures, peer: Figures | None = None, unlike: str | None = None) -> Row:
    return Row(
        name,
        "cycles" if ours.cycles else "instructions",
        ours.cost,
        peer.cost if peer else None,
        peer.name if peer else None,
        basis="simulated",
        details={"ours": vars(ours)} | ({"peer": vars(peer)} if peer else {}),
        unlike=unlike,
    )


class _Signer:
    """Each method runs the C function of its name, and says whether the answer is right."""

    def __init__(self, machine: Machine, curve: str) -> None:
        self._machine, self._context = machine, machine.keep(bytes(1024))
        machine.call(f"{curve}_open", self._context, SECRET)
        self._key = ec.derive_private_key(int.from_bytes(SECRET), _CURVES[curve])
        form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        self._point = self._key.public_key().public_bytes(*form)

    def _signs(self, function: str, *more: bytes) -> tuple[Run, bool]:
        out = bytearray(65)
        run = self._machine.call(function, self._context, out, DIGEST, *more)
        der = utils.encode_dss_signature(int.from_bytes(out[:32]), int.from_bytes(out[32:64]))
        try:
            self._key.public_key().verify(der, DIGEST, ec.ECDSA(_PREHASHED))
        except InvalidSignature:
            return run, False
        return run, True

    def sign(self) -> tuple[Run, bool]:
        return self._signs("sign")

    def sign_with_nonce(self) -> tuple[Run, bool]:
        return self._signs("sign_with_nonce", NONCE)

    def public_key(self) -> tuple[Run, bool]:
        out = bytearray(65)
        return self._machine.call("public_key", self._context, out), out == self._point

    def verify(self) -> tuple[Run, bool]:
        der = self._key.sign(DIGEST, ec.ECDSA(_PREHASHED, deterministic_signing=True))
        signature = b"".join(half.to_bytes(32) for half in utils.decode_dss_signature(der))
        run = self._machine.call("verify", self._context, self._point, DIGEST, signature)
        return run, run.value == 1

    def transaction(self) -> tuple[Run, bool]:
        out = bytearray(len(MESSAGE) + 256)
        run = self._machine.call("transaction", self._context, out, MESSAGE, len(MESSAGE))
        sender = Account.recover_transaction(bytes(out[: run.value]))
        return run, sender == Account.from_key(SECRET).address


def measure(name: str, target: Target, objects: Sequence[Path], operation: str) -> Figures:
    """`operation` is a hash, or a curve and a function, as in "p256_sign_with_nonce"."""
    if operation in _HASHES:
        image, digest = link(target, [f"sigmote_{operation}"], objects), bytearray(32)
        run = Machine(image).call(f"sigmote_{operation}", digest, MESSAGE, len(MESSAGE))
        is_right = digest == _HASHES[operation]
    else:
        curve, function = operation.split("_", 1)
        image = link(target, [function, f"{curve}_open"], objects)
        perform: Callable[[], tuple[Run, bool]] = getattr(_Signer(Machine(image), curve), function)
        run, is_right = perform()
    if not is_right:
        raise SigmoteError(f"{name} gave a wrong answer to {operation} on {target.name}")
    return Figures(name, run.instructions, run.cycles, image.flash, image.static_ram, run.stack)
