"""The record with which a device shows its key. See docs/reference/formats/enrolment.md."""

import hashlib
import re
from dataclasses import dataclass

from sigmote import ecdsa
from sigmote._core.native import check, collect, ffi, lib, text
from sigmote.errors import InputError
from sigmote.keystore import Key

PREFIX = "sigmote-enrol:"
_RECORD = re.compile(
    rf"({PREFIX}1:(secp256k1|p256):([0-9a-f]{{32}}):(04[0-9a-f]{{128}}):)([0-9a-f]{{128}})"
)


@dataclass(frozen=True)
class Enrolment:
    curve: str
    device: bytes | None
    public_key: bytes


def make(key: Key, device: bytes | None = None) -> str:
    handle = ecdsa.software_key(key.curve, key.secret)
    out = ffi.new("char[]", lib.SIGMOTE_ENROL_SIZE)
    wanted = ffi.new("uint8_t[16]", device or b"")
    check(lib.sigmote_enrol(ffi.addressof(handle, "key"), out, wanted), "cannot sign the record")
    return text(out)


def signing_request(key: Key, name: str) -> bytes:
    """PKCS #10 in DER, with which a device shows its key to a CA."""
    if not (name.isprintable() and 1 <= len(name.encode()) <= lib.SIGMOTE_CSR_NAME_MAX):
        raise InputError(f"the name must be 1 to {lib.SIGMOTE_CSR_NAME_MAX} bytes of plain text")
    handle = ecdsa.software_key(key.curve, key.secret)
    return collect(
        lambda sink: lib.sigmote_csr_write(sink, ffi.addressof(handle, "key"), name.encode()),
        "cannot make the signing request",
    )


def verify(record: str) -> Enrolment:
    record = record.strip().lower()
    if re.match(rf"{PREFIX}(?!1:)\d+:", record):
        raise InputError("the enrolment record is not version 1; use a newer sigmote")
    if not (found := _RECORD.fullmatch(record)):
        raise InputError("the enrolment record is cut short or garbled; copy its whole line again")
    claim, curve = found[1], found[2]
    device, public_key, signature = (bytes.fromhex(found[n]) for n in (3, 4, 5))
    if not ecdsa.verify(curve, public_key, hashlib.sha256(claim.encode()).digest(), signature):
        raise InputError("the enrolment record's signature is wrong; get it from the device again")
    return Enrolment(curve, device if any(device) else None, public_key)
