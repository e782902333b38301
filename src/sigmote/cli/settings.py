"""Where a flag's value comes from when it is not given: `SIGMOTE_*`, then `sigmote.toml`.

Every option takes part without being listed here: `--rows-per-tx` is `SIGMOTE_ROWS_PER_TX` and
`rows_per_tx`, at the top of the file or under a command's table, such as `[send]`.
"""

import os
import tomllib
from pathlib import Path
from typing import Any

from sigmote._core import textfile
from sigmote.cli import known
from sigmote.errors import InputError

FORMAT_VERSION = 1
MAX_BYTES = 1 << 20


def attach(command: Any) -> None:
    """Give each option of `command` and its subcommands an environment variable."""
    for key, option in known.options(command):
        option.envvar = option.envvar or f"SIGMOTE_{key.upper()}"
        option.show_envvar = False
    for subcommand in getattr(command, "commands", {}).values():
        attach(subcommand)


def file() -> Path:
    return Path(os.environ.get("SIGMOTE_CONFIG") or "sigmote.toml")


def _load(path: Path) -> dict[str, Any]:
    if not os.environ.get("SIGMOTE_CONFIG") and not path.exists():
        return {}
    text = textfile.read(path, MAX_BYTES)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}; correct that line") from None
    if str(table.pop("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError(f"{path} is not version {FORMAT_VERSION}; use a newer sigmote")
    return table


def _defaults(command: Any, table: dict[str, Any], inherited: dict[str, Any]) -> dict[str, Any]:
    own = {key.replace("-", "_"): v for key, v in table.items() if not isinstance(v, dict)}
    values = inherited | own
    found = {}
    for key, option in known.options(command):
        if key in values:
            many = option.multiple and not isinstance(values[key], list)
            found[option.name] = [values[key]] if many else values[key]
    for name, subcommand in getattr(command, "commands", {}).items():
        found[name] = _defaults(subcommand, _table(table, name), values)
    return found


def _table(table: dict[str, Any], name: str) -> dict[str, Any]:
    inner = table.get(name)
    return inner if isinstance(inner, dict) else {}


def defaults(context: Any) -> dict[str, Any]:
    """The file's values for the command about to run, as a default map."""
    path, name = file(), context.invoked_subcommand
    table = _load(path)
    if name is None or not (table or known.variables()):
        return {}
    command = context.command.get_command(context, name)
    flags = known.everything(command)
    known.check_variables(flags)
    try:
        known.check_table(table, flags)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    top = {key.replace("-", "_"): v for key, v in table.items() if not isinstance(v, dict)}
    return {name: _defaults(command, _table(table, name), top)}
