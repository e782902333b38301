"""Certificates in C: it accepts a fleet without Python, and nothing that the library refuses."""

import base64
import random
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.x509.oid import NameOID

from fabric_ledger import Ledger, definition, transaction
from fabric_traffic import Member
from sigmote.fabric import der as codec
from sigmote.fabric.authority import Authority, _draft, _name, certificate_pem, new_key
from sigmote.fabric.der import tagged
from sigmote.fabric.identity import public_key_of
from sigmote.fabric.verify import Channel, msp
from sigmote.protobuf import encode
from support import ledger
from support.ledger import check, issue, verdicts
from support.ledger_cases import CREATOR, ONE, POLICY, twin

ATTRIBUTES = x509.ObjectIdentifier("1.2.3.4.5.6.7.8.1")


@pytest.fixture
def asked(monkeypatch):
    """The certificates that reach Python."""
    seen, identify = [], msp.Msp.identify
    monkeypatch.setattr(msp.Msp, "identify", lambda m, pem: seen.append(pem) or identify(m, pem))
    return seen


def device(authority, name, key=None):
    """As Fabric CA makes them."""
    key = key or new_key()
    units = [x509.NameAttribute(NameOID.ORGANIZATIONAL_UNIT_NAME, u) for u in ("client", "org1")]
    own = [x509.NameAttribute(NameOID.COUNTRY_NAME, "NL")], units, _name(name).rdns[0]
    subject = x509.Name([x509.RelativeDistinguishedName(each) for each in own])
    hosts = [x509.DNSName(f"host{len(name)}"), x509.IPAddress(ip_address("10.0.0.1"))]
    draft = _draft(subject, authority.certificate.subject, key.public_key(), False)
    draft = draft.add_extension(x509.KeyUsage(True, *[False] * 8), True)
    draft = draft.add_extension(x509.SubjectAlternativeName(hosts), False)
    draft = draft.add_extension(x509.UnrecognizedExtension(ATTRIBUTES, name.encode()), False)
    digest = SHA256() if isinstance(authority.key, ec.EllipticCurvePrivateKey) else None
    return Member("Org1MSP", certificate_pem(draft.sign(authority.key, digest)), key)


def edwards_authority(made):
    key, name = ed25519.Ed25519PrivateKey.generate(), _name("edwards")
    certificate = _draft(name, name, key.public_key(), True).sign(key, None)
    ledger.extend_msp(made, "org1", (2, certificate_pem(certificate)))
    return Authority(key, certificate)


@pytest.mark.parametrize("is_edwards", [False, True])
def test_python_sees_one_certificate_of_a_fleet(asked, is_edwards):
    made = Ledger("V3_0")
    authority = edwards_authority(made) if is_edwards else made.authority("org1")
    key = ed25519.Ed25519PrivateKey.generate if is_edwards else new_key
    fleet = [device(authority, f"mètre {number}", key()) for number in range(300)]
    made.order([transaction(each, made.peers) for each in fleet])
    report = check(made.blocks)
    assert report.valid == report.transactions
    assert sum(each.certificate in asked for each in fleet) == 1


def test_a_family_vouches_for_no_stranger():
    made = Ledger()
    own = made.authority("org1")
    first, revoked, good = (issue(own, "Org1MSP") for _ in range(3))
    ledger.extend_msp(made, "org1", (5, ledger.crl(own, revoked, made.creator)))
    bad = (
        revoked,
        issue(Authority(new_key(), own.certificate), "Org1MSP"),
        issue(own, "Org1MSP", days=(-9, 9)),
        issue(own, "Org1MSP", days=(9999, 10000)),
        issue(own, "Org1MSP", days=(2, 1)),
        issue(own, "Org2MSP"),
        issue(own, "Org1MSP", units=("clients",)),
        issue(own, "Org1MSP", key=ed25519.Ed25519PrivateKey.generate()),
    )
    made.order([transaction(each, made.peers) for each in (first, *bad, good, twin(good))])
    expected = ["VALID", *[CREATOR] * len(bad), "VALID", "VALID"]
    assert verdicts(check(made.blocks), made.blocks[-1]) == expected


def test_a_renewed_ca_gives_some_certificates_two_chains():
    made = Ledger()
    own, now = made.authority("org1"), datetime.now(UTC)
    name, days = own.certificate.subject, (now + timedelta(days=n) for n in (10, 20))
    draft = x509.CertificateBuilder(name, name, own.key.public_key(), 1, *days)
    renewed = draft.add_extension(x509.BasicConstraints(True, None), True).sign(own.key, SHA256())
    ledger.extend_msp(made, "org1", (2, certificate_pem(renewed)))
    fleet = (issue(own, "Org1MSP", days=(start, 99)) for start in (1, 9, 15, 25))
    made.order([transaction(each, made.peers) for each in fleet])
    assert verdicts(check(made.blocks), made.blocks[-1]) == ["VALID", "VALID", CREATOR, "VALID"]


def test_c_and_python_give_a_certificate_one_name():
    made = Ledger()
    first, named, other = (made.enrol("org1", "peer") for _ in range(3))
    rules = {"named": (1, encode((1, 2), (2, named.identity))), "pair": (2, ONE, ONE)}
    made.order([made.transaction("_lifecycle", definition(*each)) for each in rules.items()])
    spaced = Member(named.msp_id, b"\n" + named.certificate, named.key)  # Left to Python
    cases = (
        ([first], "named"),
        ([named], "named"),
        ([named, spaced], "pair"),
        ([named, other], "pair"),
    )
    made.order([transaction(made.creator, *each) for each in cases])
    assert verdicts(check(made.blocks), made.blocks[-1]) == [POLICY, "VALID", POLICY, "VALID"]


def elements(der):
    return [(head[0], content) for head, content in codec.elements(der)]


def signed_part(member):
    return x509.load_pem_x509_certificate(member.certificate).tbs_certificate_bytes


def resigned(authority, member, signed):
    algorithm = tagged(0x30, bytes.fromhex("06082a8648ce3d040302"))  # ECDSA with SHA-256
    signature = tagged(3, b"\0" + authority.key.sign(signed, ec.ECDSA(SHA256())))
    text = base64.encodebytes(tagged(0x30, signed + algorithm + signature))
    pem = b"-----BEGIN CERTIFICATE-----\n%s-----END CERTIFICATE-----\n" % text
    return Member(member.msp_id, pem, member.key)


def test_units_out_of_order_as_older_fabric_cas_wrote_them(asked):
    made = Ledger()
    own = made.authority("org1")
    a, b = (tagged(0x30, b"\x06\x03\x55\x04\x0b" + tagged(12, u)) for u in (b"org1", b"client"))
    fleet = [
        resigned(signer, member, signed_part(member).replace(a + b, b + a))
        for signer in (Authority.create("stranger"), own, own)
        for member in [device(own, "meter")]
    ]
    with pytest.raises(ValueError, match="Ordering"):
        signed_part(fleet[1])
    made.order([transaction(each, made.peers) for each in fleet])
    assert verdicts(check(made.blocks), made.blocks[-1]) == [CREATOR, "VALID", "VALID"]
    assert fleet[2].certificate not in asked


def mutate(chance, der):
    """One odd element, at any depth, with the lengths around it kept right."""
    parts = elements(der)
    encoded = [tagged(*each) for each in parts]
    tag, content = parts[at := chance.randrange(len(parts))]
    is_nested = tag & 0x20 or (tag == 4 and content[0] == 0x30 and content[1] == len(content) - 2)
    if is_nested and content and chance.random() < 0.85:
        encoded[at] = tagged(tag, mutate(chance, content))
    else:
        place, byte = chance.randrange(len(content) + 1), chance.choice(b"\0\x80\xff*@_0239Z")
        encoded[at] = chance.choice(
            [
                b"",
                2 * encoded[at],
                bytes([tag, 0x82]) + len(content).to_bytes(2) + content,
                tagged(
                    chance.choice([2, 4, 12, 19, 20, 22, 23, 24, 30, 0x81, 0x86, 0x87]), content
                ),
                tagged(tag, content[:place]),
                tagged(tag, content[:place] + bytes([byte]) + content[place:]),
                *3 * [tagged(tag, content[:place] + bytes([byte]) + content[place + 1 :])],
            ]
        )
    return b"".join(encoded)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("count", [1500, pytest.param(60_000, marks=pytest.mark.long)])
def test_odd_certificates_get_the_librarys_verdict(asked, count):
    made, chance = Ledger(), random.Random(count)
    authority, key = made.authority("org1"), new_key()
    usual = device(authority, "usual", key)
    ((_, signed),) = elements(signed_part(usual))
    odd = (tagged(0x30, mutate(chance, signed)) for _ in range(count))
    fleet = [usual, *(resigned(authority, usual, each) for each in odd)]
    for first in range(0, len(fleet), 500):
        made.order([transaction(each, []) for each in fleet[first : first + 500]])
    report = check(made.blocks)
    slow = set(asked)
    assert sum(each.certificate not in slow for each in fleet) > count / 20
    own = public_key_of(x509.load_pem_x509_certificate(usual.certificate))
    with Channel(made.blocks[0]) as channel:
        for member, finding in zip(fleet, report.invalid, strict=True):
            said = channel.creator(member.identity)
            is_member = not said.refusal and said.public_key == own
            assert finding.code == (POLICY if is_member else CREATOR), member.certificate
