"""Around the parser: refuses what it would drop in silence, and spares it needless work."""

import os
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any, get_args

from sigmote.errors import InputError


def guard(command: Any) -> None:
    inner = getattr(command, "commands", {})
    for subcommand in inner.values():
        guard(subcommand)
    if inner:  # A group has no flags, and may rearrange its arguments.
        return
    parse = command.parse_args

    def checked(context: Any, arguments: list[str]) -> Any:
        _refuse_repeats(command, context, arguments)
        return parse(context, arguments)

    command.parse_args = checked


def _refuse_repeats(command: Any, context: Any, arguments: list[str]) -> None:
    """Parses with a twin of the command in which every option gathers its values."""
    twin = copy(command)
    twin.params = [copy(parameter) for parameter in command.params]
    single = [
        each
        for each in twin.params
        if each.param_type_name == "option" and not (each.multiple or each.count)
    ]
    for option in single:
        option.multiple = True
    values, _, _ = twin.make_parser(context).parse_args(args=list(arguments))
    for option in single:
        if len(set(values.get(option.name) or ())) > 1:
            flag = "/".join([max(option.opts, key=len), *option.secondary_opts])
            raise InputError(f"{flag} takes one value, but was given different ones; keep one")


def hasten(command: Any) -> None:
    """Typer loads Pydantic to check even a flag that is not given, which takes a sixth of a short
    command's time. Now only a value that must be converted or refused goes that way."""
    for subcommand in getattr(command, "commands", {}).values():
        hasten(subcommand)
    for parameter in command.params:
        if not (parameter.callback or parameter.type_descriptor.parameter_info.parser):
            parameter.process_value = partial(_processed, parameter, parameter.process_value)
    command.get_help_option = partial(_help_option, command.get_help_option)


def _help_option(get: Any, context: Any) -> Any:
    if option := get(context):
        option.default = False  # Typer checks no switch that has one.
    return option


def _processed(parameter: Any, check: Any, context: Any, value: Any) -> Any:
    form = parameter.type_descriptor
    if value is None and not parameter.required:
        return () if parameter.multiple or parameter.nargs == -1 else None
    kind, items = form.annotation, [value]
    if form.is_list:
        kind, items = get_args(kind)[0], [*value] if isinstance(value, list | tuple) else []
    if not (items and all(_is_plain(form, kind, each) for each in items)):
        return check(context, value)
    items = [kind(each) if kind in (Path, float) else each for each in items]
    return items if form.is_list else items[0]


def _is_plain(form: Any, kind: Any, value: Any) -> bool:
    info = form.parameter_info
    if kind is Path and isinstance(value, str | Path):
        strict = info.exists or info.writable or info.resolve_path or info.path_type
        readable = os.access(value, os.R_OK) or not os.path.lexists(value)
        return readable and info.file_okay and info.dir_okay and not strict
    if kind in (int, float) and type(value) in (int, kind):
        return (info.min is None or info.min <= value) and (info.max is None or value <= info.max)
    return type(value) is str and (value in form.choices if form.choices else kind is str)
