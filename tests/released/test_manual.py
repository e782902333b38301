"""What the released manual shows of Python and of the command line still works."""

import doctest
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

from sigmote import cli
from sigmote.aes import AES
from sigmote.hw.ecc import isa, programs
from sigmote.keystore import Key
from support.chains import Client

MANUAL = Path(__file__).with_name("manual")
CODE = re.findall(r"### (\S+)\n(.*?)(?=\n### |\Z)", (MANUAL / "code.txt").read_text(), re.S)
ALONE = ("batch-verification", "codecs", "crypto", "ethereum", "hashes")


def run(page, address=("", ""), **names):
    """As it is written, but for a server's `address`. `names` are what its text assumes."""
    (code,) = (code for each, code in CODE if each == page)
    exec(code.replace(*address), names)
    return names


def test_every_name_takes_the_calls_that_it_took():
    broken = []
    for line in (MANUAL / "names.txt").read_text().splitlines():
        name, _, written = line.removesuffix(")").partition("(")
        try:
            thing = resolve_name(name)
            if "(" in line and "**" not in written:
                call_as_then(inspect.signature(thing), written.split(", ") if written else [])
        except (AttributeError, ImportError, TypeError, AssertionError) as error:
            broken.append(f"{line}: {error}")
    assert broken == []


def call_as_then(signature, words):
    star = next((at for at, word in enumerate(words) if word[0] == "*"), len(words))
    named = {word.rstrip("="): word for word in words if word[0] not in "*/"}
    in_order = [word.rstrip("=") for word in words[:star] if word != "/"]
    assert list(signature.bind_partial(*in_order).arguments) == in_order
    signature.bind(**named)
    signature.bind(**{name: word for name, word in named.items() if word == name})


def test_every_command_has_the_flags_that_it_had():
    for line in (MANUAL / "flags.txt").read_text().splitlines():
        first, *words = line.split()
        command = cli.load(first)
        while words and words[0][0] != "-":
            command = command.commands[words.pop(0)]
        assert set(words) <= {o for p in command.params for o in (*p.opts, *p.secondary_opts)}, line


@pytest.mark.parametrize(("page", "code"), [c for c in CODE if c[0] in ALONE], ids=lambda s: s[:18])
def test_code_that_stands_alone(page, code):
    if code.startswith(">>>"):
        session = doctest.DocTestParser().get_doctest(code, {}, page, None, 0)
        assert doctest.DocTestRunner().run(session).failed == 0
    else:
        exec(code, {})


def test_aes():
    sealed = run("aes", key=bytes(16), nonce=bytes(12))["sealed"]
    assert AES(bytes(16)).gcm_open(bytes(12), sealed, associated=b"room 1") == b"21.50"


def test_keys_and_readings(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGMOTE_PASSWORD", "")
    assert run("keys", password="")["key"].curve == "secp256k1"
    (tmp_path / "cellar.csv").write_text("time,t\n2024-01-31 23:30,11.50\n")
    run("readings")
    assert capsys.readouterr().out == "1 ['t']\n2 1706740200000000000 {'t': Decimal('11.50')}\n"


def test_ecc_programs():
    writer = programs.Writer(isa.SMALL, programs.VARIABLES)
    assert run("ecc-programs", w=writer, Status=programs.Status)["c"].block


def test_network(embedded):
    assert b"0x539" in run("network", ("https://node.example", embedded.url))["reply"].body


def test_payloads(embedded):
    client, receipts = Client(embedded), []

    def transact(**fields):
        receipts.append(client.transact(**fields))
        return receipts[-1]

    run("payloads", transact=transact, **{name: Key.generate() for name in "abc"})
    assert [receipt["status"] for receipt in receipts] == ["0x1", "0x1"]


@pytest.mark.system
def test_chains():
    assert len(run("chains")["chain"].urls) == 4


@pytest.mark.system
def test_sawtooth(sawtooth_chain, capsys):
    run("sawtooth", ("http://127.0.0.1:8008", sawtooth_chain.url))
    assert "PENDING" in capsys.readouterr().out  # No processor knows its family.
