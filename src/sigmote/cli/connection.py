"""The flags that say how to reach a ledger, for every command that needs one.

@app.command()
@connection.options()
def doctor(settings: Settings, as_json: output.Json = False) -> None:
    with ledgers.connect(settings) as ledger: ...
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import typer

import sigmote
from sigmote.cli import output
from sigmote.cli.settings import Command, Flag, flag, gathered, source
from sigmote.cli.wording import spoken
from sigmote.ledgers import LEDGERS
from sigmote.settings import ledger


def _flag(kind: Any, text: str, metavar: str = "FILE") -> Flag:
    return flag(kind, text, metavar=metavar, rich_help_panel="Ledger", show_default=False)


_FLAGS = {
    "ledger": _flag(str, f"{', '.join(LEDGERS)}; the first by default.", "NAME"),
    "rpc": _flag(list[str], "A node's URL. Give several to fail over and compare.", "URL"),
    "chain_id": _flag(int, "The chain's id. A node on another is refused.", "N"),
    "contract": _flag(str, "The registry's address, which `deploy` prints.", "ADDRESS"),
    "key": _flag(Path, "The device's key file."),
    "admin_key": _flag(Path, "The key of the registry's admin."),
    "tls_ca": _flag(Path, "Trust these certificates, not the system's."),
    "tls_cert": _flag(Path, "A client certificate."),
    "tls_key": _flag(Path, "The client certificate's key."),
    "authorization_file": _flag(
        Path, "A file with the Authorization header's value. Or set SIGMOTE_AUTHORIZATION."
    ),
    "allow_http": _flag(list[str], "Send this host the authorization even over http://.", "HOST"),
    "option": _flag(list[str], "A setting that only this ledger has.", "NAME=VALUE"),
    "relay": _flag(list[str], "The URL of a relay. May be repeated.", "URL"),
}


ARCHIVE = {
    "archive": flag(
        Path, "Keep the local copy of the ledger in this file, not in the cache.", metavar="FILE"
    ),
    "offline": flag(bool, "Ask no node: use the archive as it stands.", "--offline"),
}
PERIOD = {
    "since": flag(
        str,
        "The period's start: ISO 8601, today or yesterday. A date means its first moment.",
        metavar="TIME",
    ),
    "until": flag(str, "The period's end, which is not itself in the period.", metavar="TIME"),
}


def flags(*without: str) -> dict[str, Flag]:
    return {name: each for name, each in _FLAGS.items() if name not in without}


def options(*, without: tuple[str, ...] = ("admin_key",)) -> Callable[[Command], Command]:
    """Replace a command's `settings` parameter with the flags, less those named in `without`."""

    def build(context: typer.Context, values: Mapping[str, Any]) -> object:
        return ledger.settings(values, stored_options=not given(context, "option"))

    return gathered(flags("relay", *without), "settings", build)


def typed(context: typer.Context, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those on the command line. A session finds the others for itself."""
    return {name: each for name, each in values.items() if source(context, name) == "COMMANDLINE"}


def given(context: typer.Context, parameter: str) -> bool:
    """Whether a flag or its environment variable set it, as opposed to sigmote.toml."""
    return source(context, parameter) in ("COMMANDLINE", "ENVIRONMENT")


def listener() -> "sigmote.session.Listener":
    from sigmote.session import Listener

    return Listener(output.note, output.progress, spoken)


def session(context: typer.Context, values: Mapping[str, Any]) -> "sigmote.Session":
    return sigmote.connect(listener=listener(), **typed(context, values))
