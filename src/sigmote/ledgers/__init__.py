"""Ledgers as an operator and an auditor see them. `base` says what each one implements."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module

from sigmote.errors import InputError
from sigmote.ledgers.base import Ledger, Settings

__all__ = ["LEDGERS", "Ledger", "Settings", "connect"]

# Each name's class, as "MODULE:CLASS". It is imported on use and called with the `Settings`.
LEDGERS = {
    "ethereum": "sigmote.ledgers.ethereum:Ethereum",
    "besu": "sigmote.ledgers.ethereum:Ethereum",
    "quorum": "sigmote.ledgers.ethereum:Ethereum",
    "fabric": "sigmote.ledgers.fabric:Fabric",
    "sawtooth": "sigmote.ledgers.sawtooth:Sawtooth",
}


@contextmanager
def connect(settings: Settings) -> Iterator[Ledger]:
    if settings.ledger not in LEDGERS:
        raise InputError(f"there is no ledger {settings.ledger!r}; choose {', '.join(LEDGERS)}")
    module, _, name = LEDGERS[settings.ledger].partition(":")
    with closing(getattr(import_module(module), name)(settings)) as ledger:
        yield ledger
