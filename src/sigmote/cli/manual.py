"""The text of --help. It is plain, since loading Typer's boxes takes longer than all the rest."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

SUMMARIES = Path(__file__).with_name("summaries.json")
"""What `summary` says of each command, which spares the list of them from importing all."""


def summary(command: Any) -> str:
    return " ".join((command.short_help or command.help or "").split("\n\n")[0].split())


def plain(command: Any, is_root: bool = False) -> None:
    for subcommand in getattr(command, "commands", {}).values():
        plain(subcommand)
    command.format_help = partial(_format, command, is_root)


def _format(command: Any, is_root: bool, context: Any, formatter: Any) -> None:
    command.format_usage(context, formatter)
    for paragraph in filter(None, (command.help or "").split("\n\n")):
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(paragraph)
    sections = defaultdict[str, list[tuple[str, str]]](list, Arguments=[], Options=[])
    for parameter in command.get_params(context):
        if record := parameter.get_help_record(context):
            panel = getattr(parameter, "rich_help_panel", None)
            sections[panel or f"{parameter.param_type_name.title()}s"].append(record)
    known = json.loads(SUMMARIES.read_bytes()) if is_root else {}
    for name in command.list_commands(context) if hasattr(command, "commands") else ():
        if name in known or not command.get_command(context, name).hidden:
            text = known.get(name) or summary(command.get_command(context, name))
            sections["Commands"].append((name, text))
    for title, records in sections.items():
        if records:
            with formatter.section(title):
                formatter.write_dl(records)
    command.format_epilog(context, formatter)
