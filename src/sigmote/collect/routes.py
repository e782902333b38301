"""Which topics and files are collected, and whose rows they bring."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from sigmote._core import mqtt
from sigmote.errors import InputError
from sigmote.readings import Options, zones
from sigmote.rows import Row
from sigmote.session.call import reading_options

_DEVICE, _CHANNEL = "{device}", "{channel}"
_ROTATED = r"(?:[._-]\d[\d._-]*)?(?:\.gz)?"
_UNFINISHED = re.compile(r"^[.~]|~$|\.(tmp|part|partial|filepart|crdownload|swp)$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Route:
    """docs/operate/collect.md describes each field as a setting."""

    options: Options
    topic: str = ""
    folder: Path | None = None
    file: str = "*"
    device: str = ""
    device_column: str = ""
    devices: Mapping[str, str] = field(default_factory=dict)
    channel: str = ""
    columns: Sequence[str] = ()
    id_column: str = ""
    series: Sequence[str] = ()
    stamp: bool = False

    @cached_property
    def filter(self) -> str:
        levels = self.topic.split("/")
        return "/".join("+" if _DEVICE in each or _CHANNEL in each else each for each in levels)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        marks = {_DEVICE: "(?P<device>[^/]+?)", _CHANNEL: "(?P<channel>[^/]+)"}
        if self.topic:
            marks |= {"/#": "(?:/.*)?", "#": ".*", "+": "[^/]*"}
        else:
            marks |= {"*": ".*", "?": "."}
        parts = re.split(f"({'|'.join(map(re.escape, marks))})", self.topic or self.file)
        body = "".join(marks.get(part) or re.escape(part) for part in parts)
        return re.compile(body, re.S) if self.topic else re.compile(body + _ROTATED, re.I | re.S)

    def match(self, name: str) -> dict[str, str] | None:
        """The device and the channel, as far as a topic or a file's name has them."""
        if not self.topic and _UNFINISHED.search(name):
            return None
        found = self._pattern.fullmatch(name)
        return found.groupdict() if found else None

    def device_named(self, name: str) -> str:
        """That of a topic or a file that matches."""
        return self.resolve(self.device or (self.match(name) or {}).get("device", ""))

    def resolve(self, name: str) -> str:
        return self.devices.get(name, name)

    def device_of(self, row: Row, otherwise: str = "") -> str:
        return self.resolve(spelling(row, self.device_column) or otherwise)


def spelling(row: Row, channel: str) -> str:
    value = row.values.get(channel)
    return row.text.get(channel) or ("" if value is None else f"{value:f}")


def _check(route: Route, given: Mapping[str, Any]) -> None:
    if bool(route.topic) == bool(route.folder):
        raise InputError("it needs one source", "give it either `topic` or `folder`")
    others = ("file", "folder", "series") if route.topic else ("channel", "columns", "id_column")
    if wrong := next((name for name in others if name in given), None):
        raise InputError(f"`{wrong}` is for the other kind of source", "leave it out")
    pattern = route.topic or route.file
    if pattern.count(_DEVICE) + bool(route.device) + bool(route.device_column) != 1:
        raise InputError(
            "it needs one way to tell the device",
            f"put {_DEVICE} in `topic` or `file`, or give `device` or `device_column`",
        )
    rest = pattern.replace(_DEVICE, "").replace(_CHANNEL, "", bool(route.topic))
    if unknown := re.search(r"\{.*?\}", rest):
        raise InputError(f"{unknown[0]} is not understood there", f"write {_DEVICE}")
    if "/" in route.file:
        raise InputError("`file` is a name without a folder", "add a route for each `folder`")
    if route.device_column in route.options.ignore:
        raise InputError("its `device_column` is under `ignore`", "leave it out of that")
    if route.topic:
        mqtt.check_filter(route.filter)
    if route.folder and not route.folder.is_dir():
        raise InputError(f"{route.folder} is no folder", "make it, or correct `folder`")
    if route.options.timezone:
        zones.named(route.options.timezone)  # Refuses a zone that there is not.


def parse(tables: Sequence[Mapping[str, Any]], defaults: Mapping[str, Any]) -> list[Route]:
    """From `settings.known.routes`. `defaults` has the command's `stamp` and reading flags."""
    if not tables:
        raise InputError(
            "nothing is to be collected",
            'add [[collect.route]] to sigmote.toml, with a line such as topic = "sensors/{device}"',
        )
    routes, names = [], {each.name for each in fields(Route)}
    for at, table in enumerate(tables, 1):
        values = {**defaults, **table}
        # A column that must stay private is not let in again by a route's own list.
        values["ignore"] = [*(defaults.get("ignore") or ()), *table.get("ignore", ())]
        own = {name: values[name] for name in names & values.keys()}
        try:
            _check(route := Route(reading_options(values), **own), table)
        except InputError as error:
            raise InputError(f"route {at}: {error.cause}", error.remedy) from None
        routes.append(route)
    return routes


def filters(routes: Sequence[Route]) -> list[str]:
    """Without those that another covers, for which a broker may send a message twice."""
    from paho.mqtt.client import topic_matches_sub

    def covers(wide: str, narrow: str) -> bool:
        return wide != narrow and topic_matches_sub(wide, narrow.replace("#", "+/" * 64 + "+"))

    every = list(dict.fromkeys(route.filter for route in routes if route.topic))
    return [each for each in every if not any(covers(other, each) for other in every)]
