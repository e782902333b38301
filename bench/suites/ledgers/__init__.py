"""Building and signing each ledger's request, beside that ledger's official client.

Each module here has `rows() -> list[Row]`. Name some to run only those: bench/run ledgers fabric
"""

import pkgutil
from importlib import import_module

from harness import Result
from sigmote.errors import InputError


def run(arguments: list[str]) -> Result:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    if unknown := set(arguments) - set(names):
        raise InputError(f"no ledger {min(unknown)!r} is measured; choose from {', '.join(names)}")
    modules = [import_module(f"{__name__}.{name}") for name in arguments or names]
    return Result([row for module in modules for row in module.rows()])
