"""A registry with one registered device, on a running chain."""

import secrets
from dataclasses import dataclass

from sigmote import ledgers
from sigmote.chains import Chain
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey, Settings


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
