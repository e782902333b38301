"""Blocks that a member or a peer could hand an auditor. test_network.py reads real ones."""

import hashlib
import ssl
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding
from hypothesis import given
from hypothesis import strategies as st

from sigmote.fabric import blocks, identity
from sigmote.protobuf import encode


def nest(data, *numbers):
    for number in numbers:
        data = encode((number, data))
    return data


def envelope(argument, seconds=1, kind=3, sender=b""):
    channel = encode((1, kind), (3, encode((1, seconds))), (7, nest(b"cc", 2, 2)))
    call = nest(argument, 1, 3, 1, 1, 1, 2, 1)
    return nest(encode((1, encode((1, channel), (2, sender))), (2, call)), 1)


def read(envelopes, codes):
    header = encode((1, 9), (3, hashlib.sha256(b"".join(envelopes)).digest()))
    data = encode(*((1, each) for each in envelopes))
    metadata = encode((1, b""), (1, b""), (1, bytes(codes)))
    return list(blocks.transactions(encode((1, header), (2, data), (3, metadata))))


def test_only_valid_chaincode_calls_count():
    group = b"\x0b\x0c"
    envelopes = [envelope(b"lost"), envelope(b"config", kind=1), group, envelope(b"kept")]
    (found,) = read(envelopes, [11, 0, 0, 0])
    assert (found.block, found.index, found.chaincode, found.args) == (9, 3, "cc", [b"kept"])
    assert found.time_ns == 10**9


def test_an_absurd_time_is_unknown():
    assert [found.time_ns for found in read([envelope(b"", -1), envelope(b"", 2**40)], [0, 0])] == [
        None
    ] * 2


def test_a_certificate_with_unsorted_units_names_its_sender():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=a,OU=client+OU=org1-a")
    own = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now).sign(key, SHA256())
    der = own.public_bytes(Encoding.DER)
    unsorted = der.replace(b"client", b"zlient")
    assert unsorted != der
    creator = encode((1, "Org1MSP"), (2, ssl.DER_cert_to_PEM_cert(unsorted)))
    (found,) = read([envelope(b"", sender=nest(creator, 1))], [0])
    assert found.sender() == identity.public_key_of(own)


@given(st.binary(max_size=12), st.binary(max_size=12))
def test_junk_hides_no_neighbour_and_proves_no_signer(junk, sender):
    found = read([junk, envelope(b"kept", sender=sender)], [0, 0])[-1]
    assert (found.args, found.signer()) == ([b"kept"], None)
