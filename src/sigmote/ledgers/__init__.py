"""Ledgers as an operator and an auditor see them. `base` says what each one implements."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module

from sigmote._core.homes import HOMES
from sigmote.errors import InputError
from sigmote.ledgers.base import Ledger, Settings

__all__ = ["LEDGERS", "Ledger", "Settings", "connect"]

LEDGERS = {name: home.ledger for name, home in HOMES.items() if home.ledger}


@contextmanager
def connect(settings: Settings) -> Iterator[Ledger]:
    if settings.ledger not in LEDGERS:
        raise InputError(f"there is no ledger {settings.ledger!r}; choose {', '.join(LEDGERS)}")
    module, _, name = LEDGERS[settings.ledger].partition(":")
    with closing(getattr(import_module(module), name)(settings)) as ledger:
        yield ledger
