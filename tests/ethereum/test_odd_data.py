"""Logs without their last padding, text that is not UTF-8, and names that are macros."""

import json
import re
import subprocess

import eth_abi
import pytest

from sigmote import abi, cbor, protobuf, rlp
from sigmote.abi import header, interface
from sigmote.errors import InputError

HEADERS = (
    "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal "
    "stdarg stddef stdint stdio stdlib string time wchar wctype"
)
COMPILERS = [("gcc", "c"), ("clang", "c"), ("g++", "c++")]


@pytest.mark.parametrize(
    ("kind", "value", "padding"),
    [("string", "door", 28), ("bytes", b"\1" * 33, 31), ("string[]", ("a", "bc"), 30)],
)
def test_a_log_may_lack_its_last_padding_and_no_more(kind, value, padding):
    event, data = f"Note(uint8,{kind})", eth_abi.encode(["uint8", kind], [7, value])
    topics = [abi.event_topic(event)]
    for cut in (1, padding):
        assert abi.decode_event(event, topics, data[:-cut]) == (7, value)
        with pytest.raises(InputError):
            abi.decode(["uint8", kind], data[:-cut])
    for wrong in (data[: -padding - 1], data[:-padding] + b"\1"):
        with pytest.raises(InputError):
            abi.decode_event(event, topics, wrong)


LATIN = eth_abi.encode(["bytes"], [b"caf\xe9"])
DECODERS = [
    lambda data: abi.decode(["string"], data),
    lambda data: abi.decode_call("substring(string)", abi.selector("substring(string)") + data),
    lambda data: abi.decode_event("E(string)", [abi.event_topic("E(string)")], data),
    lambda data: abi.decode_event("event E(string) anonymous", [], data),
    lambda data: abi.decode_revert(abi.selector("Error(string)") + data),
]


@pytest.mark.parametrize("decode", DECODERS)
def test_a_string_that_is_not_utf8_is_refused_as_such(decode):
    with pytest.raises(InputError, match="not UTF-8"):
        decode(LATIN)
    with pytest.raises(InputError, match="does not follow its format"):
        decode(eth_abi.encode(["string"], ["cafe"])[:-1] + b"\1")


@pytest.mark.parametrize(
    "call",
    [
        lambda: abi.encode(["string"], ["\ud800"]),
        lambda: rlp.encode("\ud800"),
        lambda: protobuf.encode((1, "\ud800")),
        lambda: cbor.decode(b"\x81\x61\xe9"),
    ],
)
def test_other_codecs_name_utf8_too(call):
    with pytest.raises(InputError, match="UTF-8"):
        call()


def generated(folder, names, prefix="p", function="f"):
    """Each name is an argument, a result, and a member of a struct and of an error."""
    entries = []
    for at in range(0, len(names), 50):
        members = [{"type": "uint8", "name": name} for name in names[at : at + 50]]
        inputs = [*members, {"type": "tuple", "name": "all", "components": members}]
        name = f"{function}{at or ''}"
        entries.append({"type": "function", "name": name, "inputs": inputs, "outputs": members})
        entries.append({"type": "error", "name": name, "inputs": members})
    (folder / "abi.json").write_text(json.dumps(entries))
    return header.generate(interface.load(folder / "abi.json")[1], prefix).text


def compile_text(root, compiler, language, text, *flags):
    command = [compiler, *flags, "-Wall", "-Werror", f"-I{root}/sdk/include", "-x", language, "-"]
    ended = subprocess.run(command, input=text, text=True, capture_output=True)
    assert ended.returncode == 0, ended.stderr[:2000]
    return ended.stdout


@pytest.mark.parametrize(("compiler", "language"), COMPILERS)
def test_no_macro_of_the_standard_headers_breaks_a_header(root, tmp_path, compiler, language):
    headers = HEADERS.split() + ["stdatomic", "stdnoreturn", "threads"] * (language == "c")
    before = "".join(f"#include <{name}.h>\n" for name in headers)
    defined = compile_text(root, compiler, language, before, "-dM", "-E")
    names = re.findall(r"^#define ([A-Za-z]\w*)", defined, re.M)
    assert {"EOF", "BUFSIZ", "stdin", "EDOM"} <= set(names)
    (tmp_path / "all.h").write_text(generated(tmp_path, names))
    (tmp_path / "seek.h").write_text(generated(tmp_path, ["a"], "SEEK", "SET"))
    (tmp_path / "va.h").write_text(generated(tmp_path, ["a"], "va", "start"))
    text = before + '#include "all.h"\n#include "seek.h"\n#include "va.h"\n'
    text += "int after(p_f_result *r) { return r == NULL ? EOF : SIGKILL + SEEK_SET; }\n"
    compile_text(root, compiler, language, text, "-fsyntax-only", f"-I{tmp_path}")


def test_ordinary_names_stay_and_a_board_keeps_its_macros(root, tmp_path):
    kept = ["owner", "tokenId", "MAX_SUPPLY", "ETH", "EXPIRY", "SIGNER", "URI", "I", "complex"]
    (tmp_path / "p.h").write_text(generated(tmp_path, [*kept, "EOF", "HIGH"]))
    members = " + ".join(f"r->{name}" for name in [*kept, "EOF_"])
    text = '#include <stdio.h>\n#define HIGH 1\n#include "p.h"\n'
    text += f"int sum(p_f_result *r) {{ return {members} + HIGH; }}\n"
    compile_text(root, "gcc", "c", text, "-fsyntax-only", f"-I{tmp_path}")
