"""Where a setting comes from when it is not given: `SIGMOTE_*`, then `sigmote.toml`.

The keyword `rows_per_tx` is also SIGMOTE_ROWS_PER_TX, and `rows_per_tx` at the top of the file or
under a command's table, such as `[send]`.
"""

import os
import tomllib
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from sigmote._core import textfile
from sigmote.errors import InputError
from sigmote.settings import known

FORMAT_VERSION = 1
MAX_BYTES = 1 << 20


def file() -> Path:
    return Path(os.environ.get("SIGMOTE_CONFIG") or "sigmote.toml")


def _parse(path: Path) -> dict[str, Any]:
    if not os.environ.get("SIGMOTE_CONFIG") and not path.exists():
        return {}
    text = textfile.read(path, MAX_BYTES)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}", "correct that line") from None
    if str(table.pop("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError(f"{path} is not version {FORMAT_VERSION}", "use a newer sigmote")
    return table


class Chosen(ChainMap[str, Any]):
    """Every setting of a command: the keywords, the environment, the file, and the defaults."""

    def typed(self, name: str) -> bool:
        return name in self.maps[0]

    def given(self, name: str) -> bool:
        """Whether it was set for this run, and not merely found in the file."""
        return self.typed(name) or name in self.maps[1]


@dataclass(frozen=True)
class Stored:
    table: Mapping[str, Any] = field(default_factory=dict, repr=False)
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def load(cls) -> Self:
        """Refuses whatever no command would heed."""
        path = file()
        variables = {k: v for k, v in os.environ.items() if k.upper().startswith(known.PREFIX)}
        table = _parse(path)
        known.check_variables(variables)
        try:
            known.check_table(table)
        except InputError as error:
            raise InputError(f"{path}: {error.cause}", error.remedy) from None
        return cls(table, variables)

    @classmethod
    def if_sound(cls, note: Callable[[str], None] = lambda text: None) -> Self:
        """For a command that needs no settings, and so is not stopped by faulty ones."""
        try:
            return cls.load()
        except (InputError, OSError) as error:
            note(f"Going on without any settings: {error}.")
            return cls()

    def in_file(self, *command: str) -> dict[str, Any]:
        """The file's values for a command or a subcommand, as they are written."""
        tables = [self.table]
        for name in command:
            tables.append(inner if isinstance(inner := tables[-1].get(name), dict) else {})
        pairs = (pair for table in tables for pair in table.items())
        return {key.replace("-", "_"): value for key, value in pairs if not isinstance(value, dict)}

    def choose(self, command: str, keywords: Mapping[str, Any]) -> Chosen:
        """`keywords` have been through `known.convert`."""
        flags, written = known.flags(command), self.in_file(*command.split())
        chosen = Chosen(dict(keywords), {}, {}, {})
        _, environment, in_file, defaults = chosen.maps
        for name, flag in flags.items():
            if name in keywords:
                continue
            if text := self.variables.get(variable := known.PREFIX + name.upper()):
                parts = text.split(os.pathsep if flag["type"] == "path" else None)
                environment[name] = known.convert(variable, parts if "many" in flag else text, flag)
            elif name in written:
                in_file[name] = known.convert(f"`{name}` in {file()}", written[name], flag)
            else:
                defaults[name] = flag.get("default")
        return chosen
