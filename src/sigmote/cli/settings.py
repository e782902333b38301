"""Ties each flag to its environment variable and its line in sigmote.toml."""

import functools
from collections.abc import Callable, Iterator, Mapping
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from sigmote.settings import Stored, known

Command = Callable[..., None]
Flag = tuple[Any, Any]
"""A parameter's annotation and its default."""

_TYPES = {bool: "bool", int: "int", float: "float", Path: "path"}


def flag(kind: Any, text: str, *names: str, default: Any = None, **details: Any) -> Flag:
    option = typer.Option(*names, help=text, **details)
    default = False if kind is bool else default
    return Annotated[kind | None if default is None else kind, option], default


def gathered(
    table: Mapping[str, Flag],
    name: str = "flags",
    build: Callable[[typer.Context, dict[str, Any]], object] = lambda context, values: values,
) -> Callable[[Command], Command]:
    """Give a command the flags of `table`. Its parameter `name` gets `build` of their values."""

    def decorate(command: Command) -> Command:
        own = signature(command).parameters

        @functools.wraps(command)
        def run(context: typer.Context, **values: Any) -> None:
            values[name] = build(context, {each: values.pop(each) for each in table})
            command(**values, **({"context": context} if "context" in own else {}))

        kept = [Parameter("context", Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)]
        kept += [each for each in own.values() if each.name not in (name, "context")]
        kept += [
            Parameter(each, Parameter.KEYWORD_ONLY, annotation=kind, default=value)
            for each, (kind, value) in table.items()
        ]
        run.__signature__ = Signature(kept)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in kept}
        return run

    return decorate


def source(context: typer.Context, parameter: str) -> str | None:
    found = context.get_parameter_source(parameter)
    return found.name if found else None


def _options(command: Any) -> Iterator[tuple[str, Any]]:
    for parameter in command.params:
        if names := [name for name in parameter.opts if name.startswith("--")]:
            yield names[0][2:].replace("-", "_"), parameter


def _inner(command: Any) -> dict[str, Any]:
    return getattr(command, "commands", {})


def attach(command: Any) -> None:
    """Give each option of `command` and its subcommands an environment variable."""
    for key, option in _options(command):
        option.envvar = option.envvar or known.PREFIX + key.upper()
        option.show_envvar = False
    for subcommand in _inner(command).values():
        attach(subcommand)


def defaults(command: Any, stored: Stored, *path: str) -> dict[str, Any]:
    """The file's values, as a default map."""
    values = stored.in_file(*path)
    found = {name: defaults(each, stored, *path, name) for name, each in _inner(command).items()}
    for key, option in _options(command):
        if key in values:
            many = option.multiple and not isinstance(values[key], list)
            found[option.name] = [values[key]] if many else values[key]  # type: ignore[assignment]
    return found


def _describe(option: Any) -> known.Flag:
    form = option.type_descriptor
    element = get_args(form.annotation)[0] if form.is_list else form.annotation
    facts = {
        "type": "literal" if form.choices else _TYPES.get(element, "str"),
        "many": option.multiple or None,
        "ge": form.parameter_info.min,
        "le": form.parameter_info.max,
        "expected": form.choices and list(map(str, form.choices)),
        "default": option.default if isinstance(option.default, str | int | float) else None,
    }
    return {key: fact for key, fact in facts.items() if fact is not None}


def describe(command: Any, name: str) -> dict[str, dict[str, known.Flag]]:
    """For `known.INDEX`."""
    found = {name: {key: _describe(option) for key, option in _options(command)}}
    for inner, subcommand in _inner(command).items():
        found |= describe(subcommand, f"{name} {inner}")
    return found
