import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from hypothesis import given
from hypothesis import strategies as st

from sigmote.devices import enrolment, ids
from sigmote.errors import InputError
from sigmote.keystore import Key

CURVES = {"secp256k1": ec.SECP256K1(), "p256": ec.SECP256R1()}
RECORD = enrolment.make(Key("p256", b"\1" * 32), ids.parse("greenhouse-1"))


@pytest.mark.parametrize("curve", CURVES)
def test_openssl_accepts_the_sdks_record_and_we_accept_openssls(curve):
    key = Key.generate(curve)
    theirs = ec.derive_private_key(int.from_bytes(key.secret), CURVES[curve])
    claim = f"sigmote-enrol:1:{curve}:{'0' * 32}:{key.public_key.hex()}:"
    record = enrolment.make(key)
    assert record[:-128] == claim
    ours = utils.encode_dss_signature(int(record[-128:-64], 16), int(record[-64:], 16))
    theirs.public_key().verify(ours, claim.encode(), ec.ECDSA(hashes.SHA256()))

    r, s = utils.decode_dss_signature(theirs.sign(claim.encode(), ec.ECDSA(hashes.SHA256())))
    verified = enrolment.verify(f"{claim}{r:064x}{s:064x}")
    assert verified == enrolment.Enrolment(curve, None, key.public_key)


@given(st.integers(0, len(RECORD) - 1), st.sampled_from(["", "0", "7", "f", ":", "é", "00"]))
def test_no_changed_record_is_accepted(at, text):
    if text != RECORD[at]:
        with pytest.raises(InputError):
            enrolment.verify(RECORD[:at] + text + RECORD[at + 1 :])


def test_a_later_version_is_named():
    with pytest.raises(InputError, match="newer sigmote"):
        enrolment.verify(RECORD.replace(":1:", ":2:"))


@given(st.binary(min_size=1, max_size=16).filter(any))
def test_an_id_reads_back_as_it_is_shown(start):
    device = start.ljust(16, b"\0")
    assert ids.parse(ids.show(device)) == device


@pytest.mark.parametrize("text", ["", "seventeen-letters", "é" * 9, "a\nb", "0" * 32])
def test_bad_ids(text):
    with pytest.raises(InputError, match="no device id"):
        ids.parse(text)
