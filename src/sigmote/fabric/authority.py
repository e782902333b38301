"""A certificate authority for development networks."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.x509.oid import NameOID

from sigmote.errors import InputError

VALIDITY = (timedelta(days=-1), timedelta(days=3650))

PublicKey = ec.EllipticCurvePublicKey | ed25519.Ed25519PublicKey


def new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def certificate_pem(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(serialization.Encoding.PEM)


def write_secret(path: Path, key: ec.EllipticCurvePrivateKey, rest: bytes = b"") -> None:
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(pem + rest)


@dataclass(frozen=True)
class Authority:
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    @classmethod
    def create(cls, name: str) -> Self:
        key, subject = new_key(), _name(name)
        builder = _draft(subject, subject, key.public_key(), is_authority=True)
        return cls(key, _sign(builder, key))

    @classmethod
    def load(cls, path: Path) -> Self:
        text = path.read_bytes()
        try:
            key = serialization.load_pem_private_key(text, None)
            if isinstance(key, ec.EllipticCurvePrivateKey):
                return cls(key, x509.load_pem_x509_certificate(text))
        except (ValueError, TypeError):
            pass
        raise InputError(f"{path} is not a CA's key and certificate in PEM; correct `authority`")

    def save(self, path: Path) -> None:
        write_secret(path, self.key, certificate_pem(self.certificate))

    def issue(
        self, key: PublicKey, name: str, role: str, address: str | None = None
    ) -> x509.Certificate:
        """`role` is Fabric's: client, peer, orderer or admin. `address` makes it a server's."""
        builder = _draft(_name(name, role), self.certificate.subject, key, is_authority=False)
        own = x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key())
        builder = builder.add_extension(own, critical=False)
        if address:
            names = [x509.DNSName("localhost"), x509.IPAddress(ip_address(address))]
            builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
        return _sign(builder, self.key)

    def enrol(self, request_pem: bytes) -> bytes:
        """A client's certificate, for a request that its own key has signed."""
        request = x509.load_pem_x509_csr(request_pem)
        key = request.public_key()
        if not request.is_signature_valid or not isinstance(key, ec.EllipticCurvePublicKey):
            raise InputError("the signing request is not signed by its own key; make it again")
        (name,) = request.subject.get_attributes_for_oid(NameOID.COMMON_NAME)
        return certificate_pem(self.issue(key, str(name.value), "client"))


def _name(name: str, role: str | None = None) -> x509.Name:
    unit = [x509.NameAttribute(NameOID.ORGANIZATIONAL_UNIT_NAME, role)] if role else []
    return x509.Name([*unit, x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _draft(
    subject: x509.Name, issuer: x509.Name, key: PublicKey, is_authority: bool
) -> x509.CertificateBuilder:
    start, end = (datetime.now(UTC) + offset for offset in VALIDITY)
    return (
        x509.CertificateBuilder(issuer, subject, key, x509.random_serial_number(), start, end)
        .add_extension(x509.BasicConstraints(is_authority, None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key), critical=False)
    )


def _sign(builder: x509.CertificateBuilder, key: ec.EllipticCurvePrivateKey) -> x509.Certificate:
    """Fabric 2.1, built by a current Go, rejects a certificate with a high s."""
    while True:
        certificate = builder.sign(key, hashes.SHA256())
        if decode_dss_signature(certificate.signature)[1] <= key.curve.group_order // 2:
            return certificate
