"""The flags that say how to reach a ledger, for every command that needs one.

@app.command()
@connection.options()
def read(settings: Settings, as_json: output.Json = False) -> None:
    with ledgers.connect(settings) as ledger: ...
"""

import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from sigmote._core import textfile
from sigmote.errors import InputError
from sigmote.ledgers import LEDGERS, Settings

Command = Callable[..., None]


def _flag(text: str, metavar: str = "FILE") -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel="Ledger", show_default=False)


def _gather(
    *,
    ledger: Annotated[str, _flag(f"{', '.join(LEDGERS)}; the first by default.", "NAME")] = "",
    rpc: Annotated[list[str] | None, _flag("A node; several are compared.", "URL")] = None,
    chain_id: Annotated[int | None, _flag("A node on another chain is refused.", "N")] = None,
    contract: Annotated[str | None, _flag("The registry, from `deploy`.", "ADDRESS")] = None,
    key: Annotated[Path | None, _flag("The device's key.")] = None,
    admin_key: Annotated[Path | None, _flag("The key of the registry's admin.")] = None,
    tls_ca: Annotated[Path | None, _flag("Trust these certificates, not the system's.")] = None,
    tls_cert: Annotated[Path | None, _flag("A client certificate.")] = None,
    tls_key: Annotated[Path | None, _flag("The client certificate's key.")] = None,
    authorization_file: Annotated[
        Path | None, _flag("Holds the Authorization header; or set SIGMOTE_AUTHORIZATION.")
    ] = None,
    allow_http: Annotated[
        list[str] | None, _flag("Send this host the authorization even over http://.", "HOST")
    ] = None,
    option: Annotated[
        list[str] | None, _flag("A setting that only this ledger has.", "NAME=VALUE")
    ] = None,
    relay: Annotated[
        list[str] | None, _flag("A `sigmote relay` to use. May be repeated.", "URL")
    ] = None,
) -> Settings:
    name = ledger.strip().lower() or Settings.ledger
    if relay and name in LEDGERS and LEDGERS[name] != LEDGERS["ethereum"]:
        raise InputError(f"there is no relay for {name}; leave --relay out")
    return Settings(
        ledger=name,
        rpc=tuple(url.strip() for url in rpc or ()),
        chain_id=chain_id,
        contract=contract,
        key=key,
        admin_key=admin_key,
        tls_ca=tls_ca,
        tls_cert=tls_cert,
        tls_key=tls_key,
        authorization=_authorization(authorization_file),
        options=dict(map(_pair, option or ())),
        relay=tuple(url.strip() for url in relay or ()),
        allow_http=tuple(allow_http or ()),
    )


def _pair(option: str) -> tuple[str, str]:
    name, equals, value = option.partition("=")
    if not equals:
        raise InputError(f"--option {option!r} has no value; write NAME=VALUE")
    return name.strip().replace("-", "_"), value.strip()


def _authorization(path: Path | None) -> str | None:
    value = textfile.read(path, 1 << 14) if path else os.environ.get("SIGMOTE_AUTHORIZATION", "")
    value = value.strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError("the authorization must be one line of ASCII, such as: Bearer TOKEN")
    return value or None


def options(
    *, without: tuple[str, ...] = ("admin_key",), relay: bool = False
) -> Callable[[Command], Command]:
    """Replace a command's `settings` parameter with the flags, less those named in `without`."""
    without = without if relay else (*without, "relay")
    flags = [p for p in inspect.signature(_gather).parameters.values() if p.name not in without]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            settings = _gather(**{flag.name: values.pop(flag.name) for flag in flags})
            command(settings=settings, **values)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
        run.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in (*own, *flags)}
        return run

    return decorate


def typed(context: typer.Context, parameter: str) -> bool:
    """Whether its flag is on the command line."""
    return _source(context, parameter) == "COMMANDLINE"


def given(context: typer.Context, parameter: str) -> bool:
    """Whether a flag or its environment variable set it, as opposed to sigmote.toml."""
    return _source(context, parameter) in ("COMMANDLINE", "ENVIRONMENT")


def _source(context: typer.Context, parameter: str) -> str | None:
    source = context.get_parameter_source(parameter)
    return source.name if source else None
