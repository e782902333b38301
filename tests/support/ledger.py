"""Odd members for a made-up or real Fabric ledger, and checks on its blocks."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding

from fabric_traffic import Member
from sigmote.fabric.authority import _draft, _name, _sign, certificate_pem, new_key
from sigmote.fabric.verify import Checker, sources
from sigmote.protobuf import Message, encode


def issue(authority, msp_id, units=("client",), key=None, extensions=(), days=None, is_ca=False):
    """A member with a certificate of any shape. `days` are its start and end, from now."""
    key = key or new_key()
    subject = x509.Name([*(a for unit in units for a in _name("-", unit).rdns[0]), *_name("some")])
    draft = _draft(subject, authority.certificate.subject, key.public_key(), is_ca)
    if days:
        draft._not_valid_before, draft._not_valid_after = (
            (datetime.now(UTC) + timedelta(days=each)).replace(tzinfo=None) for each in days
        )
    for extension in extensions:
        draft = draft.add_extension(extension, critical=True)
    return Member(msp_id, certificate_pem(_sign(draft, authority.key)), key)


def crl(authority, *members, signer=None):
    now = datetime.now(UTC)
    named = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.key.public_key())
    draft = x509.CertificateRevocationListBuilder().issuer_name(authority.certificate.subject)
    draft = draft.last_update(now).next_update(now + timedelta(days=1)).add_extension(named, False)
    for member in members:
        serial = x509.load_pem_x509_certificate(member.certificate).serial_number
        entry = x509.RevokedCertificateBuilder().serial_number(serial).revocation_date(now)
        draft = draft.add_revoked_certificate(entry.build())
    return draft.sign(signer or authority.key, SHA256()).public_bytes(Encoding.PEM)


def extend_msp(network, organisation, *fields):
    """Adds fields to a `FabricMSPConfig`."""
    path = f"Application/{organisation.capitalize()}MSP/MSP"
    network.configure(path, encode((2, Message(network.setting(path)).blob(2) + encode(*fields))))


def with_flags(block, flags):
    parts = Message(block)
    metadata = parts.message(3).repeated(1)
    metadata[2] = bytes(flags)
    return encode((1, parts.blob(1)), (2, parts.blob(2)), (3, encode(*((1, m) for m in metadata))))


def check(blocks, **options):
    with Checker(**{"threads": 1} | options) as checker:
        return checker.check(sources.Block(b, False, "test") for b in blocks)


def verdicts(report, block):
    """The code of each of its transactions, by the report."""
    number, parts = Message(block).message(1).integer(1), Message(block).message(2).repeated(1)
    listed = {(f.block, f.transaction): f.code for f in (*report.invalid, *report.unchecked)}
    return [listed.get((number, index), "VALID") for index in range(len(parts))]
