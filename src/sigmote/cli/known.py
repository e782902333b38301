"""Which settings there are, so that a misspelt one is refused and not ignored.

`flags.json` lists the flags of all commands, which spares a run from importing the others.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sigmote.errors import InputError

Flags = dict[str, Any]
"""`{"flags": {name: kind}, "commands": {name: Flags}}`. The kind of a repeatable flag ends in *."""

INDEX = Path(__file__).with_name("flags.json")

_PREFIX = "SIGMOTE_"
_WITHOUT_FLAGS = (
    *("authorization", "cache", "config", "debian_mirror", "hw_core", "hw_records"),
    *("lwip_source", "password"),
)
_KINDS = {bool: "switch", int: "integer", float: "number", Path: "path"}
_WANTED = {
    "switch": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "path": "a path in quotes",
    "text": "text in quotes",
}
_SWITCHES = ("true", "false", "yes", "no", "on", "off", "1", "0", "t", "f", "y", "n")


def options(command: Any) -> Iterator[tuple[str, Any]]:
    for parameter in command.params:
        flags = [flag for flag in parameter.opts if flag.startswith("--")]
        if flags:
            yield flags[0][2:].replace("-", "_"), parameter


def _kind(option: Any) -> str:
    annotation = option.type_descriptor.annotation
    element = getattr(annotation, "__args__", [annotation])[0]
    return _KINDS.get(element, "text") + ("*" if option.multiple else "")


def describe(command: Any) -> Flags:
    inner = getattr(command, "commands", {})
    return {
        "flags": {name: _kind(option) for name, option in options(command)},
        "commands": {name: describe(each) for name, each in inner.items()},
    }


def everything(running: Any) -> Flags:
    commands = json.loads(INDEX.read_bytes()) | {running.name: describe(running)}
    return {"flags": {}, "commands": commands}


def _kinds(level: Flags) -> dict[str, set[str]]:
    """Of a command's flags and its subcommands', which may differ under one name."""
    found = {name: {kind} for name, kind in level["flags"].items()}
    for inner in level["commands"].values():
        for name, kinds in _kinds(inner).items():
            found.setdefault(name, set()).update(kinds)
    return found


def _nearest(name: str, names: Iterable[str], cutoff: float = 0) -> str | None:
    from difflib import get_close_matches

    names = sorted(names)
    swapped = [each for each in names if sorted(each) == sorted(name.lower())]
    return next(iter(swapped or get_close_matches(name.lower()[:100], names, 1, cutoff)), None)


def _fits(value: object, kind: str) -> bool:
    if isinstance(value, list):
        return kind.endswith("*") and all(_fits(each, kind[:-1]) for each in value)
    kind = kind.removesuffix("*")
    if kind == "switch":
        return str(value).lower() in _SWITCHES
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return False
    if kind in ("text", "path"):
        # An address or a key without quotes is a huge number, and has lost its spelling.
        return isinstance(value, str) or (kind == "text" and abs(value) < 2**63)
    try:
        return float(value).is_integer() or kind == "number"
    except (ValueError, OverflowError):
        return False


def _check_value(key: str, value: object, kinds: set[str]) -> None:
    if not any(_fits(value, kind) for kind in kinds):
        kind = min(kinds)
        wanted = _WANTED[kind.removesuffix("*")] + ", or a list of such" * kind.endswith("*")
        raise InputError(f"`{key}` has the wrong type; give it one value: {wanted}")


def check_table(table: Mapping[str, Any], level: Flags, place: tuple[str, ...] = ()) -> None:
    kinds, seen = _kinds(level), dict[str, Any]()
    where = f" under [{'.'.join(place)}]" if place else ""
    for key, value in table.items():
        name = key.replace("-", "_")
        if isinstance(value, dict) and key in level["commands"]:
            check_table(value, level["commands"][key], (*place, key))
        elif isinstance(value, dict) and name not in kinds:
            near = _nearest(key, level["commands"])
            raise InputError(
                f"[{'.'.join((*place, key))}] is no command; "
                + (f"the nearest is [{'.'.join((*place, near))}]" if near else "remove that table")
            )
        elif name not in kinds:
            raise InputError(
                f"there is no setting `{key}`{where}; the nearest is `{_nearest(name, kinds)}`"
            )
        elif seen.setdefault(name, value) is not value and seen[name] != value:
            raise InputError(f"`{key}` is set twice{where}, in two spellings; keep one")
        else:
            _check_value(key, value, kinds[name])


def variables() -> list[str]:
    return [name for name in os.environ if name.upper().startswith(_PREFIX)]


def check_variables(level: Flags) -> None:
    """One that resembles none of ours may be another program's, and is left alone."""
    names = {*_kinds(level), *_WITHOUT_FLAGS}
    real = {_PREFIX + name.upper() for name in names}
    for variable in variables():
        if variable not in real and (near := _nearest(variable[len(_PREFIX) :], names, 0.8)):
            raise InputError(
                f"there is no variable {variable}; unset it, or set {_PREFIX}{near.upper()}"
            )


def check_ledger_options(ledger: str, pairs: Iterable[str], stored: bool) -> None:
    """`deploy` leaves the options of an earlier ledger in the file, so those may be `stored`."""
    from sigmote.fabric.profile import OPTIONS

    known = {"fabric": OPTIONS, "sawtooth": ("batcher_key",)}
    owners = {name: owner for owner, names in known.items() for name in names}
    for pair in pairs:
        name = pair.partition("=")[0].strip().replace("-", "_")
        if name not in owners:
            near = _nearest(name, known.get(ledger, owners))
            raise InputError(
                f"there is no --option {name[:40]!r}; the nearest is {near}, "
                f"of {owners[near or '']}"
            )
        if owners[name] != ledger and not stored:
            raise InputError(f"--option {name} is for {owners[name]}, not {ledger}; leave it out")
