"""The library speaks Python, and the command line says the same in flags and commands."""

import ast
import pickle
import re
from importlib import import_module

import pytest

from sigmote import ledgers
from sigmote.cli import wording
from sigmote.errors import InputError, SigmoteError
from sigmote.settings import known

# These write other programs' command lines, and a comment in generated code. A proof names its
# format, and tells its reader which commands to run.
EXCEPT = re.compile(
    r"-Wl,|--hash=|read_slang|\nproc\n|solc --abi|--version|^--\S*\s*$|Made by `sigmote"
)
EXCEPT = re.compile(EXCEPT.pattern + r"|sigmote proof( page|$| check $)|--csv rows|audit rows\.csv")
HOMES = {
    "Governed": "ledgers.base",
    "Key": "keystore",
    "Ledger": "ledgers",
    "Outbox": "outbox",
    "Session": "session",
    "doctor": "devices",
    "identity": "fabric",
}


@pytest.fixture(scope="module")
def texts(root):
    """Every string of the library but its docstrings, with its place."""
    found = []
    for file in (root / "src/sigmote").rglob("*.py"):
        if file.relative_to(root / "src/sigmote").parts[0] == "cli":
            continue
        nodes = list(ast.walk(ast.parse(file.read_text())))
        docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        found += [
            (f"{file.name}:{node.lineno}", node.value)
            for node in nodes
            if isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and id(node) not in docstrings
        ]
    return found


def test_only_the_command_line_speaks_of_flags_and_commands(texts):
    spoken = re.compile(rf"(?<![\w-])--[a-z]|\bsigmote ({'|'.join(known.index())})\b")
    assert [each for each in texts if spoken.search(each[1]) and not EXCEPT.search(each[1])] == []


def test_each_setting_that_a_message_names_has_a_flag(texts):
    named = {name for _, text in texts for name in re.findall(r"`([a-z_]+)=", text)}
    flags = set().union(*known.index().values())
    assert "chain_id" in named
    assert {wording.FLAGS.get(name, name).replace("-", "_") for name in named} <= flags


@pytest.mark.parametrize(("call", "command"), wording.COMMANDS.items())
def test_each_call_and_its_command_exist(call, command):
    owner, name = call.split(".")
    if owner.islower():
        found = import_module(".".join(filter(None, ["sigmote", HOMES.get(owner), owner])))
    else:
        found = getattr(import_module(f"sigmote.{HOMES[owner]}"), owner)
    assert callable(getattr(found, name))
    assert " ".join(filter(str.isalpha, command.split())) in known.index()


@pytest.mark.parametrize(
    ("python", "command_line"),
    [
        ("check `chain_id=`, or give `rpc=URL`", "check --chain-id, or give --rpc URL"),
        ("use `again=True` or `funds=0`", "use --again or --fund 0"),
        ("give ``ledger=besu, rpc=URL``", "give `--ledger besu --rpc URL`"),
        ("run `Key.generate(curve=p256)`", "run `sigmote key new --curve p256`"),
        ("`Ledger.rotate(DEVICE, KEY)`", "`sigmote device rotate DEVICE KEY`"),
        ("`Outbox.pending(a (1), b)`", "`sigmote outbox a (1), b --rows`"),
        ("Ledger.add(a.json, funds=ETHER)", "sigmote device add a.json --fund ETHER"),
        ("a cell with rpc=1 and `x`", "a cell with rpc=1 and `x`"),
    ],
)
def test_python_names_become_flags_and_commands(python, command_line):
    assert wording.spoken(python) == command_line


def test_one_error_in_both_voices(cli):
    settings = ledgers.Settings(rpc=("ftp://127.0.0.1",))
    with pytest.raises(InputError) as caught, ledgers.connect(settings) as ledger:
        ledger.keys()
    assert caught.value.cause == "`rpc=` is no HTTP address"
    assert caught.value.remedy == "write it like http://127.0.0.1:8545"
    printed = cli("device", "list", "--rpc", "ftp://127.0.0.1", status=2).stderr
    assert printed == "error: --rpc is no HTTP address; write it like http://127.0.0.1:8545\n"


def test_the_fields_survive_a_trip_to_another_process():
    error = pickle.loads(pickle.dumps(SigmoteError("a; b", "c; d")))
    assert (error.cause, error.remedy, str(error)) == ("a; b", "c; d", "a; b; c; d")
