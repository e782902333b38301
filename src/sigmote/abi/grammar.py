"""ABI types and signatures, from the ways people write them to what the SDK's parser takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sigmote._core.forms import shown, wrong_type
from sigmote.abi import native
from sigmote.abi.native import AbiType
from sigmote.errors import InputError

_ALIASES = {
    "uint": "uint256",
    "int": "int256",
    "ufixed": "ufixed128x18",
    "fixed": "fixed128x18",
    "byte": "bytes1",
    "tuple": "",
}
_ALIAS = re.compile(r"\b(u?int|u?fixed|byte|tuple(?=\())\b")
_SIGNATURE = re.compile(
    r"\s*(?:(?:function|event|error)\s+)?([A-Za-z_$][\w$]*)\s*\((.*)\)(\s+anonymous)?\s*",
    re.ASCII | re.DOTALL,
)
# What may follow a type: a keyword, a name, or both.
_LABEL = re.compile(
    r"(?<=[\w\])])(?:\s+(?:indexed|memory|calldata|payable))?(?:\s+[A-Za-z_$][\w$]*)?\s*(?=[,)]|$)"
)


@dataclass(frozen=True, slots=True)
class Signature:
    name: str
    arguments: AbiType
    indexed: int = 0  # bit i is set when argument i is indexed
    anonymous: bool = False

    @property
    def text(self) -> str:
        return self.name + self.arguments.text


@lru_cache(maxsize=1024)
def parse_type(text: str) -> AbiType:
    return native.parse(_ALIAS.sub(lambda alias: _ALIASES[alias[0]], text), shown(text))


@lru_cache(maxsize=1024)
def parse_types(types: tuple[str, ...]) -> AbiType:
    """The tuple of these types. Each is parsed alone first, so that an error names it."""
    return parse_type(f"({','.join(parse_type(text).text for text in types)})")


def parse_signature(signature: str | Mapping[str, Any]) -> Signature:
    """From text, with or without argument names, or from an entry of a compiler's JSON ABI."""
    if isinstance(signature, Mapping):
        try:
            inputs = ",".join(map(_argument, signature.get("inputs", ())))
            text = signature["name"] + f"({inputs})"
        except (KeyError, TypeError, AttributeError):
            raise InputError("an ABI entry needs a name, and a type for each input") from None
        return _parse_signature(text + " anonymous" * bool(signature.get("anonymous")))
    if not isinstance(signature, str):
        raise wrong_type("a signature", "text or an entry of a JSON ABI", signature)
    return _parse_signature(signature)


@lru_cache(maxsize=1024)
def _parse_signature(text: str) -> Signature:
    match = _SIGNATURE.fullmatch(" ".join(text.split()))
    if match is None:
        raise InputError(f"{shown(text)} is not a signature such as transfer(address,uint256)")
    arguments = _split(match[2])
    types = (re.sub(r"(?<=[,(]) ", "", _LABEL.sub("", item)) for item in arguments)
    indexed = sum(1 << i for i, item in enumerate(arguments) if "indexed" in item.split())
    if indexed.bit_count() > 4 or indexed >> 64:
        raise InputError(f"{match[1]} can index at most 4 arguments, all among its first 64")
    return Signature(match[1], parse_types(tuple(types)), indexed, bool(match[3]))


def _split(arguments: str) -> list[str]:
    """Split at the commas outside any tuple."""
    items: list[str] = []
    depth = 0
    for piece in arguments.split(",") if arguments.strip() else ():
        items.append(f"{items.pop()},{piece}" if depth else piece)
        depth += piece.count("(") - piece.count(")")
    return [item.strip() for item in items]


def _argument(entry: Mapping[str, Any]) -> str:
    text: str = entry["type"]
    if text.startswith("tuple"):
        text = f"({','.join(map(_argument, entry['components']))}){text.removeprefix('tuple')}"
    return text + " indexed" * bool(entry.get("indexed"))
