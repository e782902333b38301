"""X.509 chains, by the rules of Go's library, which is what a peer applies."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.x509.oid import ExtendedKeyUsageOID, ExtensionOID, NameOID

from sigmote.fabric.der import der_of, elements, load, tagged

MAX_CHAIN = 10
MAX_SIGNATURE_CHECKS = 100

DAMAGE = (
    ValueError,
    TypeError,
    KeyError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)
"""What `cryptography` raises for a certificate or a CRL that it cannot read."""

_UNDERSTOOD = {
    ExtensionOID.KEY_USAGE,
    ExtensionOID.BASIC_CONSTRAINTS,
    ExtensionOID.SUBJECT_ALTERNATIVE_NAME,
    ExtensionOID.NAME_CONSTRAINTS,
    ExtensionOID.CRL_DISTRIBUTION_POINTS,
    ExtensionOID.EXTENDED_KEY_USAGE,
    ExtensionOID.CERTIFICATE_POLICIES,
    ExtensionOID.POLICY_CONSTRAINTS,
    ExtensionOID.POLICY_MAPPINGS,
    ExtensionOID.INHIBIT_ANY_POLICY,
}
# An MSP names no key usage, for which Go takes that of a TLS server.
_USAGES = {ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE}

_Extension = TypeVar("_Extension", bound=x509.ExtensionType)


class Refused(Exception):
    """Says why a certificate is no identity of an MSP."""


class Certificate:
    def __init__(self, pem: bytes) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self._der = der_of(pem)
                self.x509 = own = load(self._der)
                self.key, self._extensions = own.public_key(), own.extensions
                self.subject, self.issuer = own.subject, own.issuer
                self.serial = own.serial_number
                self.start, self.end = own.not_valid_before_utc, own.not_valid_after_utc
        except (IndexError, *DAMAGE):
            raise Refused("its certificate cannot be read") from None
        self._signed = b"".join(next(elements(next(elements(self._der))[1])))
        units = self.subject.get_attributes_for_oid(NameOID.ORGANIZATIONAL_UNIT_NAME)
        self.units = [str(unit.value) for unit in units]
        constraints = self.extension(x509.BasicConstraints)
        self.is_ca = bool(constraints and constraints.ca)
        self.path_length = constraints.path_length if constraints else None

    def extension(self, kind: type[_Extension]) -> _Extension | None:
        return next((e.value for e in self._extensions if isinstance(e.value, kind)), None)

    def is_signed_by(self, parent: "Certificate") -> bool:
        usage = parent.extension(x509.KeyUsage)
        if not parent.is_ca or (usage and not usage.key_cert_sign):
            return False
        try:
            method = self.x509.signature_algorithm_parameters
            if self._signed == self.x509.tbs_certificate_bytes:
                self.x509.verify_directly_issued_by(parent.x509)
            elif isinstance(method, ec.ECDSA) and isinstance(parent.key, ec.EllipticCurvePublicKey):
                parent.key.verify(self.x509.signature, self._signed, method)
            else:
                return False
            return not isinstance(self.x509.signature_hash_algorithm, hashes.SHA1 | hashes.MD5)
        except (InvalidSignature, *DAMAGE):
            return False

    def fault_at(self, moment: datetime) -> str | None:
        usages = self.extension(x509.ExtendedKeyUsage)
        if not self.start <= moment <= self.end:
            return "was not in force when the identity's own began"
        if any(each.critical and each.oid not in _UNDERSTOOD for each in self._extensions):
            return "has an unknown critical extension"
        if usages is not None and _USAGES.isdisjoint(usages):
            return "has extended key usages without serverAuth"
        return None

    def with_low_s(self, parent: "Certificate") -> bytes:
        """Anyone can negate the `s` of a certificate, so Fabric hashes a chain in this form."""
        der, signature = self._der, self.x509.signature
        is_ecdsa = isinstance(self.x509.signature_algorithm_parameters, ec.ECDSA)
        if not (is_ecdsa and isinstance(parent.key, ec.EllipticCurvePublicKey)):
            return der
        r, s = utils.decode_dss_signature(signature)
        low = utils.encode_dss_signature(r, min(s, parent.key.curve.group_order - s))
        signed = der[der.index(self._signed) : -len(tagged(3, b"\0" + signature))]
        return tagged(0x30, signed + tagged(3, b"\0" + low))

    def fingerprint(self, msp_id: str) -> bytes:
        """The same whichever `s` it has. verify/src/fabric/signers.c computes it too."""
        unique = self.x509.signature
        if isinstance(self.x509.signature_algorithm_parameters, ec.ECDSA):
            r, _ = utils.decode_dss_signature(unique)
            unique = r.to_bytes(max(32, (r.bit_length() + 7) // 8))
        signed = hashlib.sha256(self._signed).digest()
        return hashlib.sha256(signed + unique + msp_id.encode()).digest()


Chain = tuple[Certificate, ...]
"""From a certificate up to its root."""


def digest_of(chain: Chain, algorithm: str) -> bytes:
    pairs = zip(chain, (*chain[1:], chain[-1]), strict=True)
    return hashlib.new(algorithm, b"".join(own.with_low_s(up) for own, up in pairs)).digest()


def _paths(
    leaf: Certificate, roots: Sequence[Certificate], intermediates: Sequence[Certificate]
) -> Iterator[Chain]:
    waiting: list[Chain] = [(leaf,)]
    checks = 0
    while waiting:
        chain = waiting.pop()
        for parent in (*roots, *intermediates):
            if parent.subject != chain[-1].issuer or parent in chain or len(chain) == MAX_CHAIN:
                continue
            if (checks := checks + 1) > MAX_SIGNATURE_CHECKS:
                raise Refused("too many CAs could have issued it")
            if chain[-1].is_signed_by(parent):
                if parent in roots:
                    yield (*chain, parent)
                else:
                    waiting.append((*chain, parent))


def _fault(chain: Chain) -> str | None:
    # An MSP looks at the second after a certificate begins, so that a block's verdicts never
    # change with the clock. Only endorsing and ordering refuse a certificate that has expired.
    moment = chain[0].start + timedelta(seconds=1 if chain[0].start < chain[0].end else 0)
    for height, each in enumerate(chain):
        if fault := each.fault_at(moment):
            return f"a certificate of its chain {fault}"
        if height and each.path_length is not None and height - 1 > each.path_length:
            return "its chain is longer than a CA allows"
    return None if chain[0].start < chain[0].end else "its certificate is never in force"


def chain_of(
    leaf: Certificate, roots: Sequence[Certificate], intermediates: Sequence[Certificate]
) -> Chain:
    if root := next((each for each in roots if each.x509 == leaf.x509), None):
        return (root,)
    paths = [(chain, _fault(chain)) for chain in _paths(leaf, roots, intermediates)]
    good = [chain for chain, fault in paths if not fault]
    if len(good) > 1:
        raise Refused("it has more than one chain to a root")
    if not good:
        raise Refused(paths[0][1] if paths else "its certificate is from an unknown CA")
    return good[0]


def starts_like(
    chain: Chain, roots: Sequence[Certificate], intermediates: Sequence[Certificate]
) -> tuple[int, int]:
    """The first and last second at which a certificate like the chain's first may begin, and get
    this chain and no other. A CA that was renewed with its old key gives it two."""

    def span(path: Chain) -> tuple[int, int]:
        start, end = max(each.start for each in path[1:]), min(each.end for each in path[1:])
        return int(start.timestamp()) - 1, int(end.timestamp()) - 1

    own, (first, last) = chain[0].start.timestamp(), span(chain)
    for other in _paths(chain[0], roots, intermediates):
        start, end = span(other)
        if end < own:
            first = max(first, end + 1)
        elif start > own:
            last = min(last, start - 1)
    return first, last
