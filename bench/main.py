"""Run one suite of `suites/`: a module or package with `run(arguments) -> Result`."""

import argparse
import pkgutil
import sys
from dataclasses import asdict
from importlib import import_module
from typing import Any

import suites
from harness import Result, figure, machine, scatter
from publish import publish
from sigmote.cli import output
from sigmote.errors import SigmoteError


def _as_json(name: str, result: Result) -> dict[str, Any]:
    rows = [
        asdict(row)
        | {"speedup": row.speedup}
        | scatter("ours", row.ours)
        | scatter("peer", row.peer)
        for row in result.rows
    ]
    return {**result.summary, "suite": name, "machine": machine(), "rows": rows}


def _cell(value: float | None) -> str:
    if not (found := scatter("", value)):
        return figure(value)
    return f"{figure(value)} (median {figure(found['_median'])}, spread {found['_spread']:.0%})"


def _show(result: Result) -> None:
    for key, value in result.summary.items():
        if value and isinstance(value, list) and isinstance(value[0], dict):
            output.say(f"{key}:")
            output.table(list(value[0]), (entry.values() for entry in value))
        else:
            output.say(f"{key}: {value}")
    output.table(
        ("name", "unit", "ours", "peer", "speedup", "peer name"),
        (
            (
                row.name,
                row.unit,
                _cell(row.ours),
                _cell(row.peer),
                figure(row.speedup),
                row.peer_name,
            )
            for row in result.rows
        ),
    )
    for why in dict.fromkeys(row.unlike for row in result.rows if row.unlike):
        names = ", ".join(row.name for row in result.rows if row.unlike == why)
        output.say(f"No speedup for {names}: {why}.")


def main() -> int:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="bench/run", epilog="Example: bench/run host --json")
    parser.add_argument("suite", choices=[*names, "all"])
    parser.add_argument("--json", action="store_true", help="print the result alone, as JSON")
    parser.add_argument("--publish", action="store_true", help="write the figures into the docs")
    chosen, arguments = parser.parse_known_args()
    status, results = 0, []
    for name in names if chosen.suite == "all" else [chosen.suite]:
        try:
            result: Result = import_module(f"suites.{name}").run(arguments)
        except SigmoteError as error:
            output.error(f"{name}: {error}")
            status = error.exit_status
            continue
        whole = _as_json(name, result)
        output.print_json(whole) if chosen.json else _show(result)
        if not result.passed:
            status = 1
        elif chosen.publish:
            results.append(whole)
            publish([whole])
    if chosen.publish and chosen.suite == "all" and (stale := publish(results)):
        output.error(f"no suite gave these figures; mend their markers: {', '.join(stale)}")
        return status or 1
    return status


if __name__ == "__main__":
    sys.exit(main())
