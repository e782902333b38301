"""A C header for a contract: an encoder for each call, and a decoder for each reply and log."""

import re
from collections import Counter
from dataclasses import dataclass, field

from sigmote.abi import c_types
from sigmote.abi.c_names import Names, shielded
from sigmote.abi.c_types import CType, Types
from sigmote.abi.interface import Entry
from sigmote.errors import InputError

_TOP = """\
/* Made by `sigmote abi header`; do not edit. Names that end in _ are private.
 *
 * An encoder writes call data to a sink, and nothing if a value does not fit its type. A decoder
 * checks all of its input and zeroes its output on failure; bytes, strings and lists in the output
 * point into the input. Integers over 64 bits are sigmote_u256, in two's complement if signed. */
#ifndef {guard}
#define {guard}

#include <sigmote/abi_typed.h>
#include <sigmote/eth_logs.h>
#include <string.h>
"""


@dataclass
class Header:
    text: str = ""
    functions: list[dict[str, str]] = field(default_factory=list)
    """Each C function, with the kind and the signature that it serves."""


def default_prefix(contract: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", contract).lower()
    words = re.sub(r"[^a-z0-9]+", "_", words).strip("_")
    return words if _is_prefix(words) and words != "abi" else "contract"


def _is_prefix(text: str) -> bool:
    return re.fullmatch(r"(?!sigmote(_|$))[a-z]\w{0,63}", text, re.ASCII | re.I) is not None


def generate(entries: list[Entry], prefix: str) -> Header:
    if not _is_prefix(prefix):
        raise InputError("`prefix=` must be a C name of up to 64 characters, other than sigmote")
    names, header, parts = Names(), Header(), []
    types = Types(prefix, names)
    overloads = Counter((entry.kind, entry.signature.name) for entry in entries)
    # Claimed before any type's, so that a new struct never renames a function.
    stems = [_stem(entry, prefix, overloads, names) for entry in entries]

    def add(entry: Entry, name: str, code: str) -> None:
        parts.append(code)
        listed = {"name": name, "kind": entry.kind, "signature": entry.signature.text}
        header.functions.append(listed)

    for entry, stem in zip(entries, stems, strict=True):
        if entry.kind not in ("function", "constructor"):
            add(entry, f"{stem}_decode", _decoder(entry, stem, types))
            continue
        add(entry, stem, _encoder(entry, stem, types))
        if entry.outputs:
            add(entry, f"{stem}_decode", _decoder(entry, stem, types))
    top = _TOP.format(guard=f"{prefix.upper()}_ABI_H")
    header.text = "\n".join([top, shielded("\n".join([*types.definitions, *parts])), "#endif\n"])
    return header


def _stem(entry: Entry, prefix: str, overloads: Counter[tuple[str, str]], names: Names) -> str:
    stem = f"{prefix}_{entry.signature.name}"
    if overloads[entry.kind, entry.signature.name] > 1:
        arguments = entry.signature.arguments.text.replace("[]", "_list")
        stem = "_".join([stem, *re.findall(r"[a-z0-9]+", arguments)])
    suffix = f"_{entry.kind}" if entry.kind in ("event", "error") else ""
    return names.claim(stem + suffix, "_decode", "_result")


def _argument(name: str, kind: CType) -> tuple[str, str]:
    """How a function takes this argument, and its sigmote_abi_value."""
    if kind is c_types.TEXT:
        return f"const char *{name}", f"sigmote_abi_string({name})"
    if kind is c_types.BYTES:
        return (
            f"const uint8_t *{name}, size_t {name}_size",
            f"sigmote_abi_bytes({name}, {name}_size)",
        )
    if kind.element:
        declared = f"const {kind.element.name} *{name}, size_t {name}_count"
        return declared, f"{kind.name}_value_({name}, {name}_count)"
    if kind.scalar or kind.extent:
        return "const " * bool(kind.extent) + kind.declare(name), kind.value.format(x=name)
    return f"const {kind.name} *{name}", kind.value.format(x=f"(*{name})").replace(
        f"&(*{name})", name
    )


def _encoder(entry: Entry, name: str, types: Types) -> str:
    members = entry.inputs.members
    names = Names(["sink", "arguments"]).of(members, "_size", "_count")
    arguments = [_argument(*each) for each in zip(names, map(types.of, members), strict=True)]
    parameters = ", ".join(["sigmote_sink *sink", *(declared for declared, _ in arguments)])
    values = "".join(f"        {value},\n" for _, value in arguments)
    body = f"    const sigmote_abi_value arguments[] = {{\n{values}    }};\n" if values else ""
    if entry.kind == "constructor":
        note = "these follow the creation code"
        call = f'sigmote_abi_encode(sink, "{entry.signature.arguments.text}"'
    else:
        note = "call it" if entry.mutability in ("view", "pure") else "send it"
        call = f'sigmote_abi_encode_call(sink, "{entry.signature.text}"'
    return (
        f"/* {entry.signature.text}: {note}. */\n"
        f"static inline sigmote_status {name}({parameters}) {{\n{body}"
        f"    return {call}, {'arguments' if values else 'NULL'}, {len(arguments)});\n}}\n"
    )


def _decoder(entry: Entry, stem: str, types: Types) -> str:
    signature, source = entry.signature, "const uint8_t *data, size_t size"
    decoded, struct = entry.inputs, stem
    if entry.outputs:
        decoded, struct = entry.outputs, f"{stem}_result"
        note = f"What {signature.name} returns"
        call = f'sigmote_abi_decode(&list, "{decoded.type.text}", data, size)'
    elif entry.kind == "error":
        note = f"error {signature.text}. SIGMOTE_ERR_NOT_FOUND for other revert data"
        call = f'sigmote_abi_decode_call(&list, "{signature.text}", data, size)'
    else:
        source = "const sigmote_eth_log *log"
        note = f"event {signature.text}. SIGMOTE_ERR_NOT_FOUND for another log"
        text = signature.arguments.text if signature.anonymous else signature.text
        call = (
            f'sigmote_abi_decode_event(\n        &list, "{text}", {signature.indexed:#x}U, '
            "log->topics, log->topic_count, log->data, log->size)"
        )
    if not decoded.members:
        return (
            f"/* {note}. */\nstatic inline sigmote_status {stem}_decode({source}) {{\n"
            f"    sigmote_abi_item list;\n    return {call};\n}}\n"
        )
    fields = Names().of(decoded.members)
    # Of an indexed argument that is not one word, a log holds only the hash.
    members = [
        c_types.fixed_bytes(32)
        if signature.indexed >> index & 1
        and (each.members or each.type.text in ("bytes", "string"))
        else types.of(each)
        for index, each in enumerate(decoded.members)
    ]
    return (
        f"/* {note}. */\n"
        f"typedef struct {struct} {{\n{c_types.declarations(fields, members)}}} {struct};\n\n"
        f"static inline sigmote_status {stem}_decode({struct} *out, {source}) {{\n"
        f"    sigmote_abi_item list;\n    sigmote_status status = {call};\n"
        "    memset(out, 0, sizeof *out);\n"
        "    if (status != SIGMOTE_OK) {\n        return status;\n    }\n"
        f"{c_types.reads(fields, members, '&list')}    return SIGMOTE_OK;\n}}\n"
    )
