"""Ledgers as an operator and an auditor see them. `base` says what each one implements."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import Any

from sigmote._core.homes import HOMES
from sigmote.errors import InputError
from sigmote.ledgers.base import Deployment, Ledger, Settings

__all__ = ["LEDGERS", "Ledger", "Settings", "connect", "signers"]

LEDGERS = {name: home.ledger for name, home in HOMES.items() if home.ledger}


def _class(ledger: str) -> Any:
    if ledger not in LEDGERS:
        raise InputError(f"there is no ledger {ledger!r}; choose {', '.join(LEDGERS)}")
    module, _, name = LEDGERS[ledger].partition(":")
    return getattr(import_module(module), name)


@contextmanager
def connect(settings: Settings) -> Iterator[Ledger]:
    with closing(_class(settings.ledger)(settings)) as ledger:
        yield ledger


def signers(deployment: Deployment, batch: bytes, raw: bytes) -> Iterator[bytes]:
    """Each public key whose signature in the transaction `raw` covers `batch` for this registry.

    No node is asked."""
    yield from _class(deployment.ledger).signers(deployment, batch, raw)
