"""Hashes and their kin beside the fastest peers, on one core.

Each module here has `rows(wanted) -> Iterator[Row]`. `bench/run hashes WORD...` keeps the rows
whose names hold one of the words.
"""

import pkgutil
from collections.abc import Sequence
from importlib import import_module

from harness import Result, Row
from sigmote.errors import InputError


def run(arguments: Sequence[str]) -> Result:
    def wanted(name: str) -> bool:
        return not arguments or any(word in name for word in arguments)

    rows: list[Row] = []
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            rows += import_module(f"{__name__}.{module.name}").rows(wanted)
    if not rows:
        raise InputError(f"no row matches {' '.join(arguments)}; leave the words out to see all")
    return Result(rows)
