"""Slips that published a file, or cost a key, an id or a registry."""

import json
import os
import pty
import socket

import pytest
from Crypto.Cipher import AES

from cli.test_commands import new_key, run  # noqa: F401
from devices.test_lists import ONE, RECORDS, read  # noqa: F401
from sigmote import chains, hashes, keystore, passwords
from sigmote.cli import demo
from sigmote.devices import enrolment, ids, lists
from sigmote.errors import InputError
from sigmote.ledgers import Settings
from support.registry import make_rows, write_csv

AWAY = "https://node.invalid"
BARE = enrolment.make(ONE)


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*arguments, **more):
        pytest.fail("it reached for the network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr("sigmote.ledgers.connect", refuse)
    monkeypatch.setattr(demo.signal, "signal", lambda *arguments: None)


def test_the_demo_publishes_nothing_unasked(run, no_network, tmp_path):  # noqa: F811
    new_key("admin.json")
    write_csv(tmp_path / "a.csv", make_rows(2))
    line = "demo a.csv --admin-key admin.json"
    assert "publish a.csv" in run(f"{line} --rpc localhost:1 --rpc {AWAY}", 2)
    assert "--yes" in run(line, 2, {"SIGMOTE_RPC": AWAY, "SIGMOTE_YES": "1"})
    assert "Nothing is kept" not in run("demo --help")


@pytest.mark.parametrize("answer", ["y", "n", ""])
def test_the_demo_asks_at_a_terminal(monkeypatch, no_network, answer):
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal) as stdin:
        keys.write(f"{answer}\n".encode())
        monkeypatch.setattr("sys.stdin", stdin)
        try:
            demo._ask_before_publishing(Settings(rpc=(AWAY,)), "a.csv", sealed=False)
            went_on = True
        except demo.typer.Abort:
            went_on = False
    assert went_on == (answer == "y")


def test_deploy_does_not_pass_anothers_registry_for_yours(run, site, tmp_path):  # noqa: F811
    mine = new_key("mine.json")
    refusal = run("deploy --admin-key mine.json", 1)
    assert f"{chains.DEVELOPMENT_KEY.address}, the development key" in refusal
    assert not (tmp_path / "sigmote.toml").exists()
    site.ledger.offer_admin(site.chain.admin, mine.address)
    site.ledger.accept_admin(site.client.fund(mine))
    assert run("deploy --json")["admin"] == mine.address
    new_key("third.json")
    assert mine.address in run("deploy --admin-key third.json", 1)
    run("deploy --admin-key mine.json")


@pytest.mark.parametrize(
    "line",
    [
        "abi header abi.json --output k.svg",
        "rng test abi.json --plot k.svg",
        "hash choose --plot k.svg",
        "platform sweep --html k.svg",
        "verify block abi.json --state k.svg",
    ],
)
def test_no_output_replaces_a_key(run, tmp_path, line):  # noqa: F811
    key = new_key("k.svg")
    (tmp_path / "abi.json").write_text(json.dumps([{"type": "function", "name": "f"}]))
    assert "k.svg" in run(line, 2)
    assert keystore.load("k.svg", "") == key


@pytest.mark.parametrize(
    ("one", "other", "released"),
    [
        (b"p\x81w", b"p\x8dw", "p\ufffdw"),
        (b"\xe9\x90\r\n", b"\xe9\x9d\r\n", "\xe9\ufffd"),
        (b"\xff\xfep\0\0\xd8", b"\xff\xfep\0\1\xd8", "p\ufffd"),
    ],
)
def test_passwords_that_are_no_text_differ(tmp_path, one, other, released):
    def password(raw):
        (tmp_path / "password").write_bytes(raw)
        return passwords.given(str(tmp_path / "password"))

    locked = keystore.encrypt(ONE, password(one), light=True)
    assert keystore.decrypt(locked, password(one)) == ONE
    with pytest.raises(InputError, match="password is wrong"):
        keystore.decrypt(locked, password(other))
    assert keystore.decrypt(keystore.encrypt(ONE, released, light=True), password(one)) == ONE


@pytest.mark.parametrize("stored", [b"\0" + b"\x80" * 32, b"\7" * 31, b"\7" * 30])
def test_a_secret_with_a_zero_more_or_less(stored):
    key = keystore.Key("secp256k1", int.from_bytes(stored).to_bytes(32))
    document = keystore.encrypt(key, "")
    crypto = document["crypto"]
    derived, iv = keystore.derive("scrypt", crypto["kdfparams"], b""), crypto["cipherparams"]["iv"]
    cipher = AES.new(derived[:16], AES.MODE_CTR, nonce=b"", initial_value=bytes.fromhex(iv))
    locked = cipher.encrypt(stored)
    crypto |= {"ciphertext": locked.hex()}
    crypto |= {"mac": hashes.keccak256(derived[16:] + locked).digest().hex()}
    assert keystore.decrypt(document, "") == key


@pytest.mark.parametrize(
    ("form", "name"),
    [
        *[(f"SN-0003{mark}{{}}", "SN-0003") for mark in (",", ";", "\t", " ", ", ", " | ")],
        ('"{}","SN-0003"', "SN-0003"),
        ("serial,record\n1003,{}", "1003"),
        ("2026-01-01 10:00:00,SN-0003,{}", "SN-0003"),
        ("E,{}", "E"),
        ("Hall (N),{}", "Hall (N)"),
        *[(log, None) for log in ("{}", "12:00:01,{}", "[0.21] I {}", "uart0: {}", "0.2,I,{}")],
    ],
)
def test_the_id_beside_a_record(read, form, name):  # noqa: F811
    assert read(form.format(BARE)) == [(name, ONE.public_key)]


def test_no_id_is_dropped_or_guessed(read):  # noqa: F811
    assert lists.read(f"SN-0003,{BARE}", "secp256k1")[0].device == ids.parse("SN-0003")
    with pytest.raises(InputError, match="unclear"):
        read(f"SN-0003,north,{BARE}")
    with pytest.raises(InputError, match="is for device hall"):
        read(f"SN-0003,{RECORDS[0]}")
