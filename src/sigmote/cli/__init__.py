"""The command line. Each command is a module here with a Typer `app`, imported when it is used."""

import errno
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import sigmote
from sigmote.cli import arguments, manual, output, settings, streams
from sigmote.errors import SigmoteError
from sigmote.settings import Stored

# In the order of --help.
COMMANDS = (
    "demo",
    "readings",
    "send",
    "read",
    "audit",
    "proof",
    "outbox",
    "chain",
    "key",
    "deploy",
    "device",
    "relay",
    "collect",
    "doctor",
    "abi",
    "hash",
    "cid",
    "rng",
    "verify",
    "hw",
    "soc",
    "platform",
)


@cache
def load(name: str) -> Any:
    app = import_module(f"{__name__}.{name}").app
    app._add_completion = False
    command = typer.main.get_command(app)
    command.name = name
    settings.attach(command)
    arguments.guard(command)
    arguments.hasten(command)
    manual.plain(command)
    return command


def describe() -> dict[str, Any]:
    """What `scripts/flags.py` writes down."""
    return dict(pair for name in COMMANDS for pair in settings.describe(load(name), name).items())


class _Commands(TyperGroup):
    def __init__(self, **details: Any) -> None:
        super().__init__(**details)
        arguments.hasten(self)
        manual.plain(self, is_root=True)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return load(cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # Typer would end without a word.
            raise streams.Unheard(
                "a pipe was closed before the command was done; write to a file, or to -"
            ) from None


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sigmote {sigmote.__version__}")
        raise typer.Exit


@app.callback()
def root(
    context: typer.Context,
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Sign sensor readings on the device, deliver them to a ledger, and prove them later.

    Example: sigmote demo readings.csv
    """
    name = context.invoked_subcommand
    stored = Stored.if_sound() if name == "proof" else Stored.load()
    if name:
        context.default_map = {name: settings.defaults(load(name), stored, name)}
    if context.obj:
        context.obj()


def _explain(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{place}the disk is full ({error.strerror}); free some space, or write elsewhere"
    return f"{place}{error.strerror or error}; check the path and its permissions"


def main(started: Callable[[], object] | None = None) -> None:
    """`started` is called once the command is imported and about to run."""
    streams.protect()
    try:
        try:
            app(prog_name="sigmote", obj=started)
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except SigmoteError as error:
        output.error(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        output.error(_explain(error))
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
