"""Signing requests, certificates and profiles."""

import json
from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from hypothesis import given
from hypothesis import strategies as st

from sigmote import keystore
from sigmote.errors import InputError
from sigmote.fabric import identity, profile
from sigmote.fabric.authority import Authority
from sigmote.keystore import Key

PROFILE = """
channel = "plant"
msp_id = "Org1MSP"
certificates = "certificates"
[[peers]]
url = "grpcs://127.0.0.1:1"
tls_ca = "ca.pem"
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "certificates").mkdir()
    (tmp_path / "fabric.toml").write_text(PROFILE)
    return tmp_path / "fabric.toml"


@given(
    st.integers(1, 2**255),
    st.text(st.characters(categories="LN"), min_size=1, max_size=16)
    | st.sampled_from(["n" * n for n in (18, 19, 20, 21, 63, 64)]),
)
def test_openssl_reads_and_verifies_a_signing_request(secret, name):
    key = Key("p256", secret.to_bytes(32))
    request = x509.load_pem_x509_csr(identity.signing_request(key, name))
    assert request.is_signature_valid
    assert [attribute.value for attribute in request.subject] == [name]
    point = request.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    assert point == key.public_key


def test_the_command_prints_a_request(cli, tmp_path):
    keystore.save(tmp_path / "p256.json", key := Key.generate("p256"), "")
    keystore.save(tmp_path / "other.json", Key.generate(), "")
    env = {"SIGMOTE_PASSWORD": ""}
    printed = json.loads(cli("key", "request", "p256.json", "--json", env=env).stdout)
    request = x509.load_pem_x509_csr(printed["request"].encode())
    assert request.subject.rfc4514_string() == f"CN={key.address}"
    assert "--curve p256" in cli("key", "request", "other.json", status=2, env=env).stderr
    with pytest.raises(InputError, match="1 to 64 bytes"):
        identity.signing_request(key, "n" * 65)


def test_a_key_finds_its_own_certificate(path):
    network, key, authority = profile.load(path), Key.generate("p256"), Authority.create("ca")
    with pytest.raises(InputError, match="signing_request"):
        identity.certificate_for(network, key)
    own, other = (authority.enrol(identity.signing_request(k)) for k in (key, Key.generate("p256")))
    bundle = f"a comment\n{other.decode()}{own.decode()}".replace("\n", "\r\n")
    (network.certificates / "bundle.crt").write_text(bundle, encoding="utf-16")
    assert identity.certificate_for(network, key) == own
    (network.certificates / "cut.pem").write_bytes(own[:100] + own[200:])
    with pytest.raises(InputError, match="damaged"):
        identity.certificate_for(network, key)


def test_a_development_authority_issues_once(path):
    authority, key = Authority.create("ca"), Key.generate("p256")
    authority.save(path.parent / "authority.pem")
    network = replace(profile.load(path), authority=path.parent / "authority.pem")
    issued = identity.certificate_for(network, key)
    x509.load_pem_x509_certificate(issued).verify_directly_issued_by(authority.certificate)
    assert identity.certificate_for(network, key) == issued


def test_a_profiles_paths_count_from_its_folder(path):
    network = profile.load(path, {"channel": "other"})
    assert (network.channel, network.chaincode, network.orderers) == ("other", "sigmote", ())
    assert network.peers == (profile.Node("https://127.0.0.1:1", path.parent / "ca.pem"),)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version = 2" + PROFILE, "newer sigmote"),
        ("endorsers = 2" + PROFILE, "from 1 to 1"),
        ("chanel = 'x'" + PROFILE, "no setting here"),
        (PROFILE.replace('"plant"', "7"), "one line of text"),
        (PROFILE.replace("msp_id", "#"), "msp_id is missing"),
        (PROFILE.replace("[[peers]]", "[peers]"), r"\[\[peers\]\]"),
        (PROFILE.partition("[[")[0], "no peer"),
        (PROFILE + "[[peers]]\nurl='a'\n" * 16, "16 at most"),
        ("a = " + "[" * 20_000, "not valid TOML"),
        ("#" * 70_000, "over 65536 bytes"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_profile_is_explained(path, text, words):
    path.write_text(text)
    with pytest.raises(InputError, match=words):
        profile.load(path)


@given(
    at=st.integers(0, len(PROFILE)),
    cut=st.integers(0, 9),
    new=st.text('[]"=~\n\\u0.1a', max_size=4),
)
def test_a_damaged_profile_is_read_or_refused(tmp_path_factory, at, cut, new):
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_text(PROFILE[:at] + new + PROFILE[at + cut :])
    try:
        assert profile.load(path).peers
    except InputError as error:
        assert str(path) in str(error)
