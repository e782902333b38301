import json
import subprocess
from contextlib import suppress
from pathlib import Path

import eth_abi
import pytest
from eth_utils import keccak
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote import contracts
from sigmote.abi import header, interface
from sigmote.errors import InputError

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wcast-qual", "-Wshadow", "-pedantic", "-Werror"]


def of(*texts):
    parts = [text.split() for text in texts]
    return [
        {"type": p[0], "name": p[-1] if len(p) > 1 else "", "indexed": "indexed" in p}
        for p in parts
    ]


ECHO = [
    *of("int24 small", "int256 wide", "bool", "bytes3 default", "bytes sink", "uint8[2][2] grid"),
    {
        "type": "tuple[]",
        "name": "samples",
        "internalType": "struct Every.Sample[]",
        "components": of("int16 level", "string[] notes"),
    },
    *of("address[] owners"),
]
ECHO_TYPES = ["(int16,string[])[]" if "components" in each else each["type"] for each in ECHO]
EVERY = [
    {"type": "constructor", "inputs": of("string name")},
    {"type": "receive"},
    {"type": "function", "name": "ping", "inputs": []},
    {"type": "function", "name": "ping", "inputs": of("uint24 n")},
    {"type": "function", "name": "echo", "inputs": ECHO, "outputs": ECHO},
    {"type": "event", "name": "Tick", "inputs": []},
    {
        "type": "event",
        "name": "Seen",
        "inputs": of("string indexed tag", "string note", "int16 indexed level"),
    },
    {"type": "error", "name": "Cold", "inputs": of("int64 level")},
]


def call(name, types, values):
    return (keccak(text=f"{name}({','.join(types)})")[:4] + eth_abi.encode(types, values)).hex()


def text_of(folder, document, name=None):
    (folder / "abi.json").write_text(json.dumps(document))
    return header.generate(interface.load(folder / "abi.json", name)[1], "p").text


def compiles(root, header_file, compiler, language):
    text = f'#include "{header_file}"\n'
    command = [compiler, "-fsyntax-only", *STRICT, f"-I{root}/sdk/include", "-x", language, "-"]
    result = subprocess.run(command, input=text, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_typed_calls_agree_with_eth_abi(root, cli, program, tmp_path):
    (tmp_path / "Every.json").write_text(json.dumps(EVERY))
    cli("abi", "header", "Every.json", "-o", "every.h")
    source, library = Path(__file__).with_name("typed_calls.c"), program("sdk/libsigmote.a")
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{root}/sdk/include"]
    subprocess.run(["cc", *STRICT, *flags, "-I.", source, library], cwd=tmp_path, check=True)
    tidy = ["clang-tidy", "--quiet", source, "--", flags[-1], f"-I{tmp_path}"]
    subprocess.run(tidy, check=True)
    samples = [(-3, ["a", "é" * 40]), (7, []), (-32768, ["", "x", "y"])]
    owners = ["0x" + "12" * 20, "0x" + "34" * 20]
    values = [-(2**23), -(2**200), True, b"abc", bytes(range(33)), [[1, 2], [3, 255]]]
    values += [samples, owners]
    topics = keccak(text="Seen(string,string,int16)") + keccak(text="tag")
    inputs = [
        eth_abi.encode(ECHO_TYPES, values).hex(),
        (topics + eth_abi.encode(["int16"], [-40])).hex(),
        eth_abi.encode(["string"], ["frost"]).hex(),
        call("Cold", ["int64"], [-(2**63)]),
    ]
    ran = subprocess.run([tmp_path / "a.out", *inputs], capture_output=True, text=True)
    assert ran.stdout.splitlines() == [
        call("ping", [], []),
        call("ping", ["uint24"], [0xFFFFFF]),
        eth_abi.encode(["string"], ["née"]).hex(),
        call("echo", ECHO_TYPES, values),
        "-40 frost",
        str(-(2**63)),
    ]
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize(("compiler", "language"), [("cc", "c"), ("clang", "c++")])
def test_real_and_awkward_contracts_compile(root, tmp_path, compiler, language):
    names = ["int", "class", "_", "$", "out", "arguments", "a", "a_size", "*/ é", "9", "size_t"]
    fields = [{"type": "bytes", "name": name} for name in [*names, "a"]]
    awkward = [
        {"name": name, "inputs": fields, "outputs": [{"type": "tuple[2]", "components": fields}]}
        for name in ("f", "f_decode", "f_result", "tuple", "$", "_")
    ]
    for abi in (contracts.load("Registry").abi, contracts.load("Payloads").abi, EVERY, awkward):
        (tmp_path / "p.h").write_text(text_of(tmp_path, abi))
        compiles(root, tmp_path / "p.h", compiler, language)


@pytest.mark.parametrize(
    "document",
    [
        {"abi": EVERY, "bytecode": "0x"},
        {"status": "1", "result": json.dumps(EVERY)},
        {"contracts": {"a.sol:Every": {"abi": EVERY}, "a.sol:Other": {"abi": []}}},
        {"contracts": {"a.sol": {"Every": {"abi": EVERY}, "Other": {"abi": []}}}},
    ],
)
def test_each_tool_s_file_gives_the_same_header(tmp_path, document):
    assert text_of(tmp_path, document, "Every") == text_of(tmp_path, EVERY)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("contract A {}", "is not JSON"),
        ("[" * 300, "nests over"),
        ("[]", "has no function"),
        ('{"a": 1}', "is no ABI"),
        ('{"contracts": {"a:A": {"abi": []}, "a:B": {"abi": []}}}', "`name=`: A, B"),
        ('[{"name": "f", "inputs": [{"type": "uint7"}]}]', "entry 1"),
        ('[{"name": null, "inputs": []}]', "needs a name"),
        ('[{"name": "f*/", "inputs": []}]', "entry 1"),
    ],
)
def test_bad_files_are_named(tmp_path, text, words):
    (tmp_path / "abi.json").write_text(text)
    with pytest.raises(InputError, match=words):
        interface.load(tmp_path / "abi.json")


KEYS = st.sampled_from(["abi", "name", "type", "inputs", "outputs", "components", "contracts"])
WORDS = st.sampled_from([None, 1, "f", "event", "tuple", "tuple[]", "(bool,bool)", "bool,bool"])
VALUES = st.recursive(WORDS, lambda v: st.lists(v, max_size=2) | st.dictionaries(KEYS, v))


@settings(max_examples=60)
@given(st.dictionaries(KEYS, VALUES), VALUES)
def test_any_entry_gives_a_header_or_a_clear_error(tmp_path_factory, entry, argument):
    for document in (entry, [{"name": "f"} | entry], [{"name": "f", "inputs": [argument]}]):
        with suppress(InputError):
            assert text_of(tmp_path_factory.getbasetemp(), document).endswith("#endif\n")
