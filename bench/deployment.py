"""A registry with one registered device, on a running chain, and a relay for it."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sigmote import ledgers
from sigmote.chains import Chain
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey, Settings
from sigmote.relay import service


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    key: Key


def deploy(chain: Chain) -> Deployment:
    assert chain.admin is not None
    key = Key.generate()
    with ledgers.connect(Settings(chain.ledger, (chain.url,))) as ledger:
        settings = ledger.deploy(chain.admin)
        ledger.add(chain.admin, [NewKey(secrets.token_bytes(16), key.public_key)], 10**20)
    return Deployment(settings, key)


@contextmanager
def relay(settings: Settings, payer: Key, database: Path) -> Iterator[str]:
    with service.start(settings, payer, service.Options(database, port=0)) as running:
        thread = threading.Thread(target=running.run)
        thread.start()
        try:
            yield running.url
        finally:
            running.stop()
            thread.join()
