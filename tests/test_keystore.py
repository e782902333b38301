import base64
import copy
import gzip
import io
import json
import os
import pty
import re
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from eth_account import Account
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote import keystore, passwords
from sigmote._core import toolchain
from sigmote._core.nesting import json_depth
from sigmote.chains.process import Process
from sigmote.errors import InputError
from sigmote.ethereum.nodes import geth
from sigmote.keystore import Key

KEY = Key("secp256k1", bytes(range(32)))
CURVES = {"secp256k1": ec.SECP256K1(), "p256": ec.SECP256R1()}
CHEAP = Account.encrypt(KEY.secret, "pw", kdf="scrypt", iterations=2)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(autouse=True)
def no_password(monkeypatch):
    monkeypatch.delenv("SIGMOTE_PASSWORD", raising=False)
    monkeypatch.delenv("SIGMOTE_PASSWORD_FILE", raising=False)


def changed(path, value):
    document = table = copy.deepcopy(CHEAP)
    *parents, name = path.split(".")
    for parent in parents:
        table = table[parent]
    table[name] = value
    return document


def paths(table):
    for name, value in table.items():
        yield name
        if isinstance(value, dict):
            yield from (f"{name}.{inner}" for inner in paths(value))


@pytest.mark.parametrize("kdf", ["scrypt", "pbkdf2"])
def test_files_pass_to_and_from_eth_account(kdf):
    ours = keystore.encrypt(KEY, "pässword", kdf=kdf, light=True)
    assert Account.decrypt(ours, "pässword") == KEY.secret
    theirs = Account.encrypt(KEY.secret, "pässword", kdf=kdf, iterations=16)
    assert keystore.decrypt(theirs, "pässword") == KEY
    assert keystore.decrypt(theirs, "pa\u0308ssword") == KEY
    assert KEY.address == Account.from_key(KEY.secret).address
    with pytest.raises(InputError, match="password is wrong"):
        keystore.decrypt(theirs, "password")


@pytest.mark.system
def test_files_pass_to_and_from_geth(tmp_path):
    (tmp_path / "password").write_text("pw\n")
    account = [geth.program(), "account"]
    toolchain.run([*account, "new", "--keystore", "made", "--password", "password"], tmp_path)
    (made,) = (tmp_path / "made").iterdir()
    assert made.name.endswith(keystore.load(made, "pw").address[2:].lower())

    keystore.save(tmp_path / "keystore" / "ours.json", KEY, "pw", light=True)
    command = [geth.program(), "--dev", "--datadir", tmp_path, "--password", tmp_path / "password"]
    command += ["--nodiscover", "--maxpeers", "0", "--nat", "none", "--ipcdisable"]
    with Process("geth", command, tmp_path / "log", lambda: True) as node:
        node.wait(
            lambda: re.search(f"developer account +address={KEY.address}", node.log.read_text())
        )


@pytest.mark.system
def test_published_key_files(shared):
    cases = json.loads(
        (shared / "vectors/ethereum-tests/KeyStoreTests/basic_tests.json").read_text()
    )
    assert len(cases) == 5
    for case in cases.values():
        assert keystore.decrypt(case["json"], case["password"]).secret.hex() == case["priv"]

    wallets = json.loads(gzip.decompress((shared / "vectors/ethers/wallets.json.gz").read_bytes()))
    assert len(wallets) == 9
    for case in wallets:
        document, password = json.loads(case["content"]), bytes.fromhex(case["password"][2:])
        if case["type"] == "keystore":
            assert keystore.decrypt(document, password.decode()).address == case["address"]
        else:
            with pytest.raises(InputError, match="not a version 3"):
                keystore.decrypt(document, password.decode())


@pytest.mark.system
def test_published_derivations(shared):
    checked = 0
    for case in json.loads(gzip.decompress((shared / "vectors/ethers/pbkdf.json.gz").read_bytes())):
        if case["dkLen"] < 32:
            continue  # too short for a keystore
        common = {"salt": case["salt"], "dklen": case["dkLen"]}
        password, scrypt, pbkdf2 = (
            bytes.fromhex(case["password"][2:]),
            case["scrypt"],
            case["pbkdf2"],
        )
        cost = {"n": scrypt["N"], "r": scrypt["r"], "p": scrypt["p"]}
        assert keystore.derive("scrypt", common | cost, password).hex() == scrypt["key"][2:]
        if pbkdf2["algorithm"] == "sha256":
            cost = {"c": pbkdf2["iterations"], "prf": "hmac-sha256"}
            assert keystore.derive("pbkdf2", common | cost, password).hex() == pbkdf2["key"][2:]
        checked += 1
    assert checked > 100


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_is_private_and_never_overwritten(tmp_path, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", Mock(side_effect=PermissionError))
    path = tmp_path / "keys" / "device.json"
    key = Key.generate("p256")
    keystore.save(path, key, "")
    with pytest.raises(InputError, match="never overwritten"):
        keystore.save(path, KEY, "")
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(path.parent.iterdir()) == [path]
    assert keystore.load(path, "") == key
    assert key.secret.hex() not in path.read_text()
    document = keystore.read(path)
    assert keystore.stated_public_key(document) == key.public_key
    with pytest.raises(InputError, match="publicKey"):
        keystore.stated_public_key(document | {"publicKey": Key.generate("p256").public_key.hex()})
    assert repr(key) == "Key(curve='p256')"


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("crypto.kdfparams.n", 2**40, "over the limit"),
        ("crypto.kdfparams.p", 2**20, "over the limit"),
        ("crypto.kdfparams.n", 3, '"n" is missing or not valid'),
        ("crypto.kdfparams.dklen", 2**30, '"dklen"'),
        ("crypto.cipherparams.iv", "00" * 16, "does not match the file's address"),
        ("curve", "p256", "does not match the file's address"),
        ("version", 1, "not a version 3"),
    ],
)
def test_damaged_and_costly_files_are_refused(path, value, message):
    with pytest.raises(InputError, match=message):
        keystore.decrypt(changed(path, value), "pw")


def test_pbkdf2_has_a_limit_too():
    with pytest.raises(InputError, match="over the limit"):
        keystore.derive("pbkdf2", {"salt": "", "dklen": 32, "prf": "hmac-sha256", "c": 10**9}, b"")


@settings(max_examples=150)
@given(st.sampled_from([*paths(CHEAP), "curve"]), JSON)
def test_any_change_gives_the_same_key_or_a_clear_error(path, value):
    try:
        key = keystore.decrypt(changed(path, value), "pw")
    except InputError:
        return
    assert key == KEY


@given(JSON)
def test_json_depth(value):
    def depth(item):
        if not isinstance(item, list | dict):
            return 0
        return 1 + max(map(depth, item.values() if isinstance(item, dict) else item), default=0)

    assert json_depth(json.dumps([value, '[{\\"['])) == 1 + depth(value)


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff\x00", b'{"a":' * 9000, bytes(70_000)], ids=len
)
def test_other_files_are_named_as_such(tmp_path, content):
    (tmp_path / "key").write_bytes(content)
    with pytest.raises(InputError, match=r"not a keystore file|is it the right file"):
        keystore.load(tmp_path / "key", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows(tmp_path, encoding):
    (tmp_path / "key").write_text(json.dumps(CHEAP, indent=1), encoding, newline="\r\n")
    (tmp_path / "password").write_text("pw\nignored\n", encoding, newline="\r\n")
    assert keystore.load(tmp_path / "key", password_file=tmp_path / "password") == KEY


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("form", ["PKCS8", "TraditionalOpenSSL"])
def test_pem_from_openssl(curve, form):
    theirs = ec.derive_private_key(0xC0FFEE << 200, CURVES[curve])
    pem = theirs.private_bytes(
        serialization.Encoding.PEM,
        getattr(serialization.PrivateFormat, form),
        serialization.NoEncryption(),
    )
    key = Key.parse(pem.decode())
    point = (serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)
    assert (key.curve, key.public_key) == (curve, theirs.public_key().public_bytes(*point))

    der = base64.b64decode("".join(pem.decode().splitlines()[1:-1]))
    for place in range(len(der)):
        for damaged in (der[:place], der[:place] + bytes([der[place] ^ 0x81]) + der[place + 1 :]):
            text = f"-----BEGIN PRIVATE KEY-----{base64.b64encode(damaged).decode()}-----END"
            with suppress(InputError):
                assert Key.parse(text).curve == curve


@pytest.mark.parametrize("secret", ["00" * 32, "ff" * 32, "12" * 31, "twelve words"])
def test_a_bad_secret_is_refused_without_being_repeated(secret):
    with pytest.raises(InputError) as refusal:
        Key.parse(secret)
    assert secret not in str(refusal.value)


def test_an_empty_password_must_be_explicit(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    with pytest.raises(InputError, match="set SIGMOTE_PASSWORD"):
        passwords.ask("key.json")
    monkeypatch.setenv("SIGMOTE_PASSWORD", "")
    assert passwords.ask("key.json") == ""


def test_the_command(cli):
    env = {"SIGMOTE_PASSWORD": "pw"}
    secret = f"0x{KEY.secret.hex()}"
    made = cli("key", "import", "a.json", "--light", "--json", stdin=f"{secret}\r\n", env=env)
    assert json.loads(made.stdout)["public_key"] == f"0x{KEY.public_key.hex()}"
    assert cli("key", "show", "a.json", "--json", env=env).stdout == made.stdout
    assert cli("key", "show", "a.json", "--json").stdout == made.stdout
    assert "never overwritten" in cli("key", "new", "a.json", status=2).stderr
    assert secret[2:] not in cli("key", "import", secret, status=2).stderr


def test_a_new_password_is_typed_twice_and_not_shown(tmp_path):
    command = [sys.executable, "-m", "sigmote", "key", "new", str(tmp_path / "k"), "--light"]
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(sys.executable, command)
    shown = b""
    for prompt in (b"New password", b"Again"):
        while prompt not in shown:
            shown += os.read(terminal, 1024)
        os.write(terminal, b"s3cret\n")
    while b"public key" not in shown:
        shown += os.read(terminal, 1024)
    assert os.waitpid(pid, 0)[1] == 0
    os.close(terminal)
    assert b"s3cret" not in shown
    assert keystore.load(tmp_path / "k", "s3cret").address.encode() in shown
