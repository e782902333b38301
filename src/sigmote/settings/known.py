"""Which settings there are and what each takes, so that a wrong one is refused and not ignored.

`flags.json` lists those of all commands, which spares a run from importing them.
"""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from sigmote.errors import InputError

Flag = Mapping[str, Any]
"""Its `type`, and any of `many`, `ge`, `le`, `expected` and `default`."""

INDEX = Path(__file__).with_name("flags.json")
PREFIX = "SIGMOTE_"

_WITHOUT_FLAGS = (
    *(
        "archive_cache",
        "authorization",
        "mqtt_password",
        "cache",
        "config",
        "debian_mirror",
        "hw_core",
        "hw_records",
    ),
    *("lwip_source", "password"),
)
_ROUTE: dict[str, Flag] = {
    **{name: {"type": "str"} for name in ("topic", "file", "channel", "id_column")},
    **{name: {"type": "str"} for name in ("device", "device_column", "devices")},
    "folder": {"type": "path"},
    **{name: {"type": "str", "many": True} for name in ("columns", "series")},
    "stamp": {"type": "bool"},
}
_WANTED = {"bool": "true or false", "int": "a whole number", "float": "a number"}
_WANTED |= {"path": "a path in quotes", "str": "text in quotes", "literal": "text in quotes"}


@cache
def index() -> dict[str, dict[str, Flag]]:
    """The flags of each command, such as "send" and "device add"."""
    return dict(json.loads(INDEX.read_bytes()))


def flags(command: str) -> dict[str, Flag]:
    return index()[command]


def _below(place: tuple[str, ...]) -> list[tuple[str, Flag]]:
    """The flags of a command and of its subcommands, which may differ under one name."""
    inside = (each for name, each in index().items() if tuple(name.split())[: len(place)] == place)
    return [pair for each in inside for pair in each.items()]


def nearest(name: str, names: Iterable[str], cutoff: float = 0) -> str:
    from difflib import get_close_matches

    names = sorted(names)
    swapped = [each for each in names if sorted(each) == sorted(name.lower())]
    return next(iter(swapped or get_close_matches(name.lower()[:100], names, 1, cutoff)), "")


def _one(value: object, flag: Flag) -> object:
    kind = flag["type"]
    if kind == "int" and type(value) is int and flag.get("ge", 0) <= value <= flag.get("le", 2**63):
        return value  # As the chain's id is, for which alone nothing need be loaded.
    if isinstance(value, str | os.PathLike | tzinfo):
        text = os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)
    elif not isinstance(value, Real) or kind == "path":
        raise TypeError
    elif kind == "str" and (isinstance(value, bool) or abs(float(value)) >= 2**63):
        raise TypeError  # An address or a key without quotes has lost its spelling.
    else:
        text = str(value)
    if kind in ("str", "path"):
        return Path(text) if kind == "path" else text
    from pydantic_core import SchemaValidator

    schema: Any = {key: flag[key] for key in ("type", "ge", "le", "expected") if key in flag}
    return SchemaValidator(schema | {"allow_inf_nan": False}).validate_python(text)


def convert(label: str, value: object, flag: Flag, objects: tuple[type, ...] = ()) -> Any:
    """As the flag takes it, but `objects` stay as they are. A refusal never repeats the value."""
    many = "many" in flag
    parts = value if many and isinstance(value, list | tuple) else [value]
    try:
        converted = [each if isinstance(each, objects) else _one(each, flag) for each in parts]
    except (TypeError, ValueError, OverflowError):
        wanted = " or ".join(flag.get("expected", ())) or _WANTED[flag["type"]]
        limits = {"from": flag.get("ge"), "up to": flag.get("le")}
        wanted += "".join(f" {word} {end}" for word, end in limits.items() if end is not None)
        raise InputError(
            f"{label} has the wrong type or size",
            f"give it one value: {wanted}{', or a list of such' * many}",
        ) from None
    return converted if many else converted[0]


def _check_value(key: str, value: object, choices: list[Flag]) -> None:
    """Only its type, since it may be meant for one of several commands."""
    refusals = []
    for flag in choices:
        kind = {"type": flag["type"].replace("literal", "str")}
        try:
            convert(f"`{key}`", value, kind | {"many": True} if "many" in flag else kind)
            return
        except InputError as error:
            refusals.append(error)
    raise refusals[0]


def routes(tables: object) -> list[dict[str, Any]]:
    """The tables [[collect.route]], with their values converted."""
    if not (isinstance(tables, list) and all(isinstance(each, dict) for each in tables)):
        raise InputError("a route is a table in two brackets", "write [[collect.route]]")
    return [_route(table, f"route {at}") for at, table in enumerate(tables, 1)]


def _route(table: Mapping[str, Any], where: str) -> dict[str, Any]:
    own: dict[str, Flag] = {k: v for k, v in flags("readings").items() if k != "json"} | _ROUTE
    found: dict[str, Any] = {}
    for key, value in table.items():
        name, label = key.replace("-", "_"), f"`{key}` of {where}"
        if name not in own:
            near = nearest(name, own)
            raise InputError(f"there is no setting `{key}` in {where}", f"the nearest is `{near}`")
        if name != "devices":
            found[name] = convert(label, value, own[name])
        elif isinstance(value, dict):
            found[name] = {alias: convert(label, each, own[name]) for alias, each in value.items()}
        else:
            raise InputError(f"{label} is no table", 'write devices = { "A4:C1:38" = "hall" }')
    return found


def check_table(table: Mapping[str, Any], place: tuple[str, ...] = ()) -> None:
    if not table:
        return
    below, seen = _below(place), dict[str, Any]()
    paths = (tuple(name.split()) for name in index())
    commands = {path[-1] for path in paths if path[:-1] == place}
    where = f" under [{'.'.join(place)}]" if place else ""
    for key, value in table.items():
        name = key.replace("-", "_")
        choices = [flag for each, flag in below if each == name]
        if (*place, key) == ("collect", "route"):
            routes(value)
        elif isinstance(value, dict) and key in commands:
            check_table(value, (*place, key))
        elif isinstance(value, dict) and not choices:
            near = nearest(key, commands)
            raise InputError(
                f"[{'.'.join((*place, key))}] is no command",
                f"the nearest is [{'.'.join((*place, near))}]" if near else "remove that table",
            )
        elif not choices:
            near = nearest(name, dict(below))
            raise InputError(f"there is no setting `{key}`{where}", f"the nearest is `{near}`")
        elif seen.setdefault(name, value) is not value and seen[name] != value:
            raise InputError(f"`{key}` is set twice{where}, in two spellings", "keep one")
        else:
            _check_value(key, value, choices)


def check_variables(variables: Iterable[str]) -> None:
    """One that resembles none of ours may be another program's, and is left alone."""
    names = {*dict(_below(())), *_WITHOUT_FLAGS}
    real = {PREFIX + name.upper() for name in names}
    for variable in variables:
        if variable not in real and (near := nearest(variable[len(PREFIX) :], names, 0.8)):
            raise InputError(
                f"there is no variable {variable}", f"unset it, or set {PREFIX}{near.upper()}"
            )
