"""A key's signing request, and the certificate that makes the key a member of a network."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from sigmote import keystore
from sigmote._core import textfile
from sigmote._core.outputs import drafted
from sigmote.devices import enrolment
from sigmote.errors import InputError
from sigmote.fabric.authority import Authority, certificate_pem
from sigmote.fabric.profile import Profile
from sigmote.keystore import Key

MAX_FILE_BYTES = 16 << 20

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----")


def require_p256(key: Key) -> None:
    if key.curve != "p256":
        raise InputError(
            f"Fabric needs a P-256 key, and {key.address} is {key.curve}; "
            "make one with `Key.generate(curve=p256)`"
        )


def signing_request(key: Key, name: str | None = None) -> bytes:
    """PKCS #10 in PEM, made by the same code as on a device. The name defaults to the address."""
    require_p256(key)
    der = enrolment.signing_request(key, key.address if name is None else name)
    lines = b"\n".join(base64.b64encode(der[at : at + 48]) for at in range(0, len(der), 48))
    return b"-----BEGIN CERTIFICATE REQUEST-----\n%s\n-----END CERTIFICATE REQUEST-----\n" % lines


def public_key_of(certificate: x509.Certificate) -> bytes | None:
    """None unless it is a P-256 key."""
    try:
        key = certificate.public_key()
    except (ValueError, UnsupportedAlgorithm):
        return None
    if isinstance(key, ec.EllipticCurvePublicKey) and isinstance(key.curve, ec.SECP256R1):
        return key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return None


def certificates_in(place: Path) -> Iterator[x509.Certificate]:
    """Of a PEM file, or of the .pem and .crt files in a folder."""
    paths = [*place.glob("*.pem"), *place.glob("*.crt")] if place.is_dir() else [place]
    for path in sorted(paths):
        for block in _CERTIFICATE.findall(textfile.read(path, MAX_FILE_BYTES)):
            try:
                yield x509.load_pem_x509_certificate(block.encode())
            except (ValueError, x509.InvalidVersion):
                raise InputError(f"{path} holds a damaged certificate; replace it") from None


def find(profile: Profile, public_key: bytes) -> x509.Certificate | None:
    """Of several, the one that lasts longest, so that a renewal may lie beside the old one."""
    own = (c for c in certificates_in(profile.certificates) if public_key_of(c) == public_key)
    return max(own, key=lambda certificate: certificate.not_valid_after_utc, default=None)


def certificate_for(profile: Profile, key: Key) -> bytes:
    """In PEM. On a development network, a key that has none is given one."""
    require_p256(key)
    if found := find(profile, key.public_key):
        return certificate_pem(found)
    if profile.authority is None or not profile.certificates.is_dir():
        raise InputError(
            f"{profile.certificates} has no certificate for key {key.address}; give the output of "
            "`identity.signing_request()` to the network's CA, and put its answer there"
        )
    issued = Authority.load(profile.authority).enrol(signing_request(key))
    with drafted(profile.certificates / f"{key.address}.pem", 0o600) as file:
        file.write(issued.decode())
    return issued


def load_key(path: Path) -> Key:
    """A keystore file, or a PEM key as Fabric's own tools keep them."""
    text = textfile.read(path, keystore.MAX_BYTES)
    return Key.parse(text) if "PRIVATE KEY-----" in text else keystore.load(path)
