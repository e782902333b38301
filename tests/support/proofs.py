"""Devices that send through a session, and their proofs."""

import gzip
import json
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sigmote
from sigmote import proof
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from sigmote.proof import document
from sigmote.session import Listener
from support import relay
from support.registry import START_NS, Site

MINUTE = 60 * 10**9


def minutes(first, stop):
    """The period of those rows of `make_rows`."""
    return {"since": START_NS + first * MINUTE, "until": START_NS + stop * MINUTE}


@dataclass
class Truck:
    site: Site
    folder: Path
    name: str
    key: Key
    notes: list

    @property
    def id(self):
        return self.name.encode().ljust(16, b"\0")

    def connect(self, **settings):
        place = {"ledger": self.site.chain.ledger, "rpc": self.site.chain.url}
        place |= {"contract": self.site.settings.contract, "chain_id": self.site.settings.chain_id}
        return sigmote.connect(listener=Listener(self.notes.append), **place | settings)

    def send(self, source, **settings):
        settings = {"outbox": self.folder / f"{self.name}.outbox", "key": self.key} | settings
        with self.connect(**settings) as session:
            return session.send(source)

    def export(self, output="trip.proof", **settings):
        with self.connect(**settings) as session:
            return session.export_proof(self.folder / output, device=self.name).path


def truck(site, folder, name="truck"):
    made = Truck(site, folder, name, Key.generate(site.ledger.curve), [])
    site.ledger.add(site.chain.admin, [NewKey(made.id, made.key.public_key)], 10**18)
    return made


@contextmanager
def way_of(way, site, folder):
    """The settings with which to send, and those with which to export."""
    if way == "sealed":
        reader = Key.generate("p256")
        yield {"encrypt_to": reader.public_key}, {"decrypt_with": reader}
    elif way not in ("relayed", "rooted"):
        yield {}, {}
    else:
        with relay.started(site, folder) as service, relay.running(service):
            yield {"relay": service.url, "merkle": way == "rooted"}, {"relay": service.url}


def opened(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def packed(content):
    return gzip.compress(json.dumps(content).encode(), 1)


def checked(content, pins=()):
    """The verdict, and the rows that it shows."""
    data = content.read_bytes() if isinstance(content, Path) else packed(content)
    verdict, rows = proof.check(document.unpacked(data), pins), []
    verdict.replay(lambda span: rows.extend(span.rows))
    return verdict, rows
