"""A fresh registry on a chain, and devices that submit batches through eth-account."""

import csv
import gzip
import json
import secrets
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import eth_abi
import pytest
import rlp
from eth_utils import keccak

from sigmote import batch, ledgers
from sigmote.ethereum.ledger import contract
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from sigmote.rows import Row, format_time
from support.chains import Client

START_NS = 1_700_000_000 * 10**9


def make_rows(count, first=0, timed=True):
    """Rows a minute apart, with channels `t` and `rh`."""
    return [
        Row(
            START_NS + n * 60 * 10**9 if timed else None,
            {"t": Decimal(2000 + n * 7 % 90).scaleb(-2), "rh": Decimal(40 + n % 13)},
        )
        for n in range(first, first + count)
    ]


@dataclass
class Sender:
    site: "Site"
    id: bytes
    key: Key
    stream: bytes = field(default_factory=lambda: secrets.token_bytes(16))
    head: batch.Head = field(default_factory=batch.Head)

    def submit(self, data, **fields):
        call = keccak(text="submit(bytes)")[:4] + eth_abi.encode(["bytes"], [data])
        to = self.site.settings.contract
        receipt = self.site.client.transact(self.key, to=to, data=call, **fields)
        if receipt["status"] == "0x1":
            self.head = batch.head_after(data)
        return receipt["status"] == "0x1"

    def send(self, rows, per_batch=1000, **fields):
        for at in range(0, len(rows), per_batch):
            data = batch.encode(self.stream, self.head, rows[at : at + per_batch])
            assert self.submit(data, **fields)

    def give_up(self, count, reason):
        assert self.submit(batch.encode_gap(self.stream, self.head, count, reason))


class Site:
    def __init__(self, chain, ledger):
        self.chain, self.ledger, self.client = chain, ledger, Client(chain)
        self.settings = ledger.deploy(chain.admin)
        self.env = {
            "SIGMOTE_LEDGER": chain.ledger,
            "SIGMOTE_RPC": chain.url,
            "SIGMOTE_CHAIN_ID": str(chain.chain_id),
            "SIGMOTE_CONTRACT": self.settings.contract,
            "SIGMOTE_PASSWORD": "",
        }

    def device(self, name):
        sender = Sender(self, name.encode().ljust(16, b"\0"), Key.generate())
        self.ledger.add(self.chain.admin, [NewKey(sender.id, sender.key.public_key)], 10**18)
        return sender

    def rotate(self, sender):
        sender.key = Key.generate()
        self.ledger.rotate(self.chain.admin, [NewKey(sender.id, sender.key.public_key)], 10**18)


def site_on(chain):
    with ledgers.connect(ledgers.Settings(chain.ledger, (chain.url,))) as ledger:
        yield Site(chain, ledger)


site_of = contextmanager(site_on)


def released_site_on(chain):
    """With the release's build of the registry, which keeps no census."""
    with gzip.open(Path(__file__).parents[1] / "released/data/chain/blocks.jsonl.gz") as blocks:
        creation = bytes.fromhex(json.loads(blocks.readline())["transactions"][0])
    build = replace(contract.ARTIFACT, bytecode=rlp.decode(creation[1:])[7])
    with ledgers.connect(ledgers.Settings(chain.ledger, (chain.url,))) as ledger:
        with patch.object(contract, "ARTIFACT", build):
            site = Site(chain, ledger)
        yield site


@pytest.fixture
def site(embedded):
    yield from site_on(embedded)


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["time", *rows[0].values])
        writer.writerows([format_time(row.time_ns), *row.values.values()] for row in rows)
    return path
