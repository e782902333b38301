"""Refuses arguments that the parser would drop in silence."""

from copy import copy
from typing import Any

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
