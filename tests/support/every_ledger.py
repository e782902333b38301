"""One device on each kind of ledger."""

import pytest

from sigmote import batch, ledgers
from sigmote.fabric import profile
from sigmote.fabric.client import Client
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from sigmote.sawtooth.family import Call
from support.chains import system
from support.registry import Sender, Site

DEVICE = b"d".ljust(16, b"\0")


@pytest.fixture(params=["embedded", "sawtooth_chain", system("fabric")])
def place(request):
    """A ledger with one device, and a function that submits a batch as that device."""
    chain = request.getfixturevalue(request.param)
    with ledgers.connect(ledgers.Settings(chain.ledger, (chain.url,))) as ledger:
        key = Key.generate(ledger.curve)
        site = Site(chain, ledger)
        ledger.add(chain.admin, [NewKey(DEVICE, key.public_key)], 10**18)
        registry = site.settings.contract[2:]

        def submit(data):
            if chain.ledger == "fabric":
                with Client(profile.load(chain.url), key) as client:
                    client.invoke("submit", registry, data)
            elif chain.ledger == "sawtooth":
                ledger._commit(key, Call("submit", bytes.fromhex(registry), [data]))
            else:
                assert Sender(site, DEVICE, key).submit(data)
            return batch.head_after(data)

        yield ledger, submit
