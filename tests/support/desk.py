"""One device that sends through outboxes of any name, in this process."""

import json
import socket
from contextlib import contextmanager
from dataclasses import replace

from sigmote import batch, delivery, ledgers
from sigmote.delivery import Policy
from sigmote.outbox import MIN_SIZE, Outbox


def on_ledger(site):
    return sum(stream.head.next for stream in site.ledger.streams())


@contextmanager
def socket_that_refuses():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


class Desk:
    def __init__(self, site, folder):
        self.site, self.folder, self.device = site, folder, site.device("meter")

    def outbox(self, name):
        (self.folder / name).parent.mkdir(exist_ok=True)
        return Outbox(self.folder / f"{name}.outbox", size=MIN_SIZE)

    def send(self, name, rows, key=None, via=None, live=False, again=False, **policy):
        settings = replace(self.site.settings, **via or {})
        with ledgers.connect(settings) as ledger, self.outbox(name) as outbox:
            key, policy = key or self.device.key, Policy(**{"wait_s": 0} | policy)
            return delivery.send(ledger, key, outbox, rows, policy, live=live, again=again)

    def offline(self, *arguments, **more):
        with socket_that_refuses() as url:
            return self.send(*arguments, via={"rpc": (url,)}, **more)

    def stored(self, name):
        with self.outbox(name) as outbox:
            return outbox.next

    def as_released(self, name):
        with self.outbox(name) as outbox:
            kept = json.loads(outbox.read_note())
            old = {k: v for k, v in kept.items() if k in ("version", "files", "encrypt_to")}
            outbox.write_note(json.dumps(old).encode())

    def kinds(self):
        ledger = self.site.ledger
        batches = (each.batch for stream in ledger.streams() for each in ledger.history(stream))
        return {batch.read_header(data).kind for data in batches}
