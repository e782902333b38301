"""A contract's JSON ABI, as solc, Foundry, Hardhat or a block explorer writes it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sigmote._core import textfile
from sigmote._core.forms import shown
from sigmote._core.nesting import json_depth
from sigmote.abi.grammar import Signature, parse_signature
from sigmote.abi.native import AbiType, Kind
from sigmote.errors import InputError

MAX_BYTES = 32 << 20
MAX_DEPTH = 256  # An artifact may hold the syntax tree too.
MAX_ENTRIES = 4096
_KINDS = ("function", "event", "error", "constructor")


@dataclass(frozen=True)
class Parameter:
    """A type with the names that the source gave to it and, for a struct, to its members."""

    name: str
    type: AbiType
    struct: str = ""
    members: tuple["Parameter", ...] = ()


@dataclass(frozen=True)
class Entry:
    kind: str
    signature: Signature
    inputs: Parameter
    outputs: Parameter | None
    mutability: str


def load(path: Path, contract: str | None = None) -> tuple[str, list[Entry]]:
    """The contract's name, as far as the file tells, and its entries."""
    text = textfile.read(path, MAX_BYTES)
    name, entries = _find(_json(text, path), contract, path)
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{path} has over {MAX_ENTRIES} entries; keep those that you call")
    found = {}
    for number, each in enumerate(entries, 1):
        try:
            if entry := _entry(each):
                found[entry.kind, entry.signature] = entry
        except InputError as error:
            raise InputError(f"{path}, entry {number}: {error}") from None
    if not found:
        raise InputError(f"{path} has no function, event or error; is it the contract's ABI?")
    return name or path.name.partition(".")[0], list(found.values())


def _json(text: str, path: Path) -> Any:
    if json_depth(text) > MAX_DEPTH:
        raise InputError(f"{path} nests over {MAX_DEPTH} deep; give the ABI alone")
    try:
        return json.loads(text)
    except ValueError as error:
        raise InputError(f"{path} is not JSON ({error}); `solc --abi` writes an ABI") from None


def _find(document: Any, contract: str | None, path: Path) -> tuple[str, list[Any]]:
    name = ""
    if isinstance(document, dict) and isinstance(document.get("contracts"), dict):
        known = _contracts(document["contracts"])
        name = contract or (next(iter(known)) if len(known) == 1 else "")
        if name not in known:
            raise InputError(f"choose a contract of {path} with `name=`: {', '.join(known)}")
        document = known[name]
    if isinstance(document, dict):
        name = name or str(document.get("contractName", ""))
        document = document.get("abi", document.get("result"))
    if isinstance(document, str):
        document = _json(document, path)
    if not isinstance(document, list):
        raise InputError(f'{path} is no ABI; give a JSON list, or an artifact with the key "abi"')
    return name, document


def _contracts(listed: dict[str, Any]) -> dict[str, Any]:
    """solc's --combined-json has "FILE:NAME"; its standard JSON has names within files."""
    found: dict[str, Any] = {}
    for key, value in listed.items():
        if isinstance(value, dict):
            found |= {key.rpartition(":")[2]: value} if "abi" in value else value
    return found


def _entry(entry: Any) -> Entry | None:
    if not isinstance(entry, dict):
        raise InputError(f"{shown(entry)} is no object; give the compiler's JSON ABI")
    kind = entry.get("type", "function")
    if kind in ("fallback", "receive"):
        return None
    if kind not in _KINDS:
        raise InputError(f"the type {shown(kind)} is not one of {', '.join(_KINDS)}")
    signature = parse_signature(entry | {"name": kind} if kind == "constructor" else entry)
    outputs = None
    if kind == "function" and (listed := entry.get("outputs")):
        outputs = _named(listed, parse_signature({"name": "f", "inputs": listed}).arguments)
    inputs = _named(entry.get("inputs", []), signature.arguments)
    mutability = entry.get("stateMutability") or ("view" if entry.get("constant") else "")
    return Entry(kind, signature, inputs, outputs, str(mutability))


def _named(components: Any, arguments: AbiType) -> Parameter:
    return _parameter({"components": components}, arguments)


def _parameter(entry: dict[str, Any], parsed: AbiType) -> Parameter:
    name = str(entry.get("name") or "")
    if parsed.kind == Kind.ARRAY:
        return Parameter(name, parsed, members=(_parameter(entry, parsed.members[0]),))
    if parsed.kind != Kind.TUPLE:
        return Parameter(name, parsed)
    components = entry.get("components")
    if not isinstance(components, list) or len(components) != len(parsed.members):
        components = [{}] * len(parsed.members)
    struct = re.match(r"struct (?:[\w$]+\.)?([\w$]+)", str(entry.get("internalType")))
    members = tuple(map(_parameter, components, parsed.members))
    return Parameter(name, parsed, struct[1] if struct else "", members)
