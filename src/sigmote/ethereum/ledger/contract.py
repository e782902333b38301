"""Calls, events and errors of the registry, by the names in the compiler's ABI."""

from typing import Any

from sigmote import abi, contracts
from sigmote.ethereum.ledger.rpc import data, well_formed

ARTIFACT = contracts.load("Registry")
VERSION = 1
HASH_WITHOUT_CENSUS = "db6aa88f5c81fc1ce13e966f9aaaf0d1ebae93be04f079af535034caabb95bf5"
"""Of the code of the registries that were deployed before the contract had `census`."""

_ENTRIES = {entry["name"]: entry for entry in ARTIFACT.abi if "name" in entry}
_MEANINGS = {
    "NotAdmin": "this key is not the registry's admin; check `admin_key=`",
    "BadDevice": "a device's registration changed meanwhile; run the command again",
    "KeyTaken": "a key was registered meanwhile; run the command again",
    "BadFunding": "a key's account refuses funds; register it with `funds=0`",
}


def encode(function: str, *arguments: object) -> bytes:
    return abi.encode_call(_ENTRIES[function], arguments)


def request(address: str, function: str, *arguments: object, at: str = "latest") -> list[object]:
    """The parameters of `eth_call`."""
    return [{"to": address, "data": "0x" + encode(function, *arguments).hex()}, at]


@well_formed(passing=())
def result(function: str, reply: str) -> tuple[Any, ...]:
    return abi.decode([each["type"] for each in _ENTRIES[function]["outputs"]], data(reply))


def topic(event: str) -> str:
    return "0x" + abi.event_topic(_ENTRIES[event]).hex()


def id_topic(identifier: bytes) -> str:
    return "0x" + abi.topic("bytes16", identifier).hex()


@well_formed(passing=())
def fields(event: str, log: dict[str, Any]) -> dict[str, Any]:
    values = abi.decode_event(_ENTRIES[event], log["topics"], log["data"])
    return dict(zip((each["name"] for each in _ENTRIES[event]["inputs"]), values, strict=True))


def meaning(revert_data: object) -> str | None:
    """What an admin should make of a revert."""
    for name, text in _MEANINGS.items():
        if str(revert_data).startswith("0x" + abi.selector(_ENTRIES[name]).hex()):
            return text
    return None
