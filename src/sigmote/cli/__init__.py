"""The command line. Each command is a module here with a Typer `app`, imported when it is used."""

import os
import sys
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from sigmote.cli import output, repeats, settings
from sigmote.errors import SigmoteError

# In the order of --help. A command whose module is absent is not listed.
COMMANDS = (
    "demo",
    "readings",
    "send",
    "read",
    "audit",
    "outbox",
    "chain",
    "key",
    "deploy",
    "device",
    "relay",
    "doctor",
    "abi",
    "hash",
    "cid",
    "rng",
    "verify",
    "hw",
    "platform",
)


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [name for name in COMMANDS if find_spec(f"{__name__}.{name}")]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        app = import_module(f"{__name__}.{cmd_name}").app
        app._add_completion = False
        command = typer.main.get_command(app)
        command.name = cmd_name
        settings.attach(command)
        repeats.refuse(command)
        return command


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sigmote {version('sigmote')}")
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
    context.default_map = settings.defaults(context)


def main() -> None:
    try:
        app(prog_name="sigmote")
    except SigmoteError as error:
        output.error(str(error))
        sys.exit(error.exit_status)
    except BrokenPipeError:
        # The reader has all it wants, as with `| head`. Spare Python its own final flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        output.error(f"{place}{error.strerror or error}; check the path and its permissions")
        sys.exit(2)
