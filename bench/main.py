"""Run one suite of `suites/`: a module or package with `run(arguments) -> Result`."""

import argparse
import pkgutil
import sys
from dataclasses import asdict
from importlib import import_module

import suites
from harness import Result, machine
from sigmote.cli import output
from sigmote.errors import SigmoteError


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def _show(result: Result, as_json: bool) -> None:
    if as_json:
        rows = [asdict(row) | {"speedup": row.speedup} for row in result.rows]
        output.print_json({**result.summary, "machine": machine(), "rows": rows})
        return
    for key, value in result.summary.items():
        if value and isinstance(value, list) and isinstance(value[0], dict):
            output.say(f"{key}:")
            output.table(list(value[0]), (entry.values() for entry in value))
        else:
            output.say(f"{key}: {value}")
    output.table(
        ("name", "unit", "ours", "peer", "speedup", "peer name"),
        (
            (row.name, row.unit, *map(_figure, (row.ours, row.peer, row.speedup)), row.peer_name)
            for row in result.rows
        ),
    )


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="bench/run", epilog="Example: bench/run host --json")
    parser.add_argument("suite", choices=[*names, "all"])
    parser.add_argument("--json", action="store_true", help="print the result alone, as JSON")
    chosen, arguments = parser.parse_known_args()
    passed = True
    for name in names if chosen.suite == "all" else [chosen.suite]:
        try:
            result: Result = import_module(f"suites.{name}").run(arguments)
        except SigmoteError as error:
            output.error(str(error))
            return error.exit_status
        _show(result, chosen.json)
        passed &= result.passed
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
