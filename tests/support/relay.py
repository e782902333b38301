"""Relays in this process or in one of their own, and batches that eth-account signs."""

import http.client
import json
import os
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from dataclasses import replace

import eth_abi
from eth_account import Account
from eth_account.messages import encode_typed_data
from eth_utils import keccak

from sigmote import batch, delivery, ledgers
from sigmote._core.native import ffi, lib, status_name
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from sigmote.outbox import MIN_SIZE, Outbox
from sigmote.relay import service, wire
from support.chains import eventually
from support.registry import Sender, make_rows


def post(relay, body, path="/device", method="POST", **headers):
    with closing(http.client.HTTPConnection(relay.url.removeprefix("http://"))) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def offer(relay, sender, data, rows=b""):
    return status_name(post(relay, request(sender, data, rows))[1][1])


def ask(relay, sender, operation, rest=b""):
    opening = bytes([1, operation]) + typed(sender.site, b"").header[:4]
    return post(relay, opening + question(sender).key + rest)[1]


def final_view(relay, sender):
    """The latest, the settled and the final head's next sequence number."""
    reply = ask(relay, sender, 3, sender.stream)
    assert reply[107:] == sender.id, reply
    return tuple(int.from_bytes(reply[at : at + 8]) for at in (11, 43, 75))


def view(relay, sender):
    """The latest and the settled head's next sequence number."""
    reply = ask(relay, sender, 2, sender.stream)
    assert len(reply) == 75, reply
    return int.from_bytes(reply[11:19]), int.from_bytes(reply[43:51])


def chain_of(sender, count, rows=1):
    head, batches = batch.Head(), []
    for _ in range(count):
        batches.append(batch.encode(sender.stream, head, make_rows(rows)))
        head = batch.head_after(batches[-1])
    return batches


def drain(relay):
    eventually(lambda: not relay.submitter.step())


def question(sender):
    return wire.Question(bytes.fromhex(sender.key.address[2:]), sender.stream)


def unfunded(site, *names):
    senders = [Sender(site, name.encode().ljust(16, b"\0"), Key.generate()) for name in names]
    site.ledger.add(site.chain.admin, [NewKey(each.id, each.key.public_key) for each in senders])
    return senders


def typed(site, data, **other):
    domain = {
        "name": "sigmote Registry",
        "version": "1",
        "chainId": site.chain.chain_id,
        "verifyingContract": site.settings.contract,
    }
    types = {"Batch": [{"name": "batch", "type": "bytes"}]}
    return encode_typed_data(domain | other, types, {"batch": data})


def signature(sender, data, **other):
    return bytes(
        Account.sign_message(typed(sender.site, data, **other), sender.key.secret).signature
    )


def request(sender, data, rows=b""):
    """A submission, as docs/reference/formats/relay.md lays it out."""
    return b"\1\1" + typed(sender.site, data).header[:4] + signature(sender, data) + data + rows


def submit_signed(site, entries):
    call = keccak(text="submitSigned(bytes[])")[:4] + eth_abi.encode(["bytes[]"], [entries])
    return site.client.transact(to=site.settings.contract, data=call)


def as_root(data):
    """A batch of rows as the C SDK turns it into a root batch, and the rows behind that."""
    root, values = ffi.new("uint8_t[32]"), ffi.new("sigmote_value[]", 255)
    assert lib.sigmote_merkle_root(root, values, 255, data, len(data)) == lib.SIGMOTE_OK
    return b"\1\3" + data[2 : batch.HEADER_SIZE] + bytes(root), data[batch.HEADER_SIZE :]


def send(sender, url, folder, rows, **policy):
    """Through the C client, with an outbox that lasts as long as `folder`."""
    path = folder / f"{sender.id.hex()}.outbox"
    # A device behind a relay reaches no node: the relay does not speak JSON-RPC.
    settings = replace(sender.site.settings, **({"relay": (url,), "rpc": (url,)} if url else {}))
    with ledgers.connect(settings) as ledger, Outbox(path, size=MIN_SIZE) as outbox:
        return delivery.send(ledger, sender.key, outbox, rows, delivery.Policy(**policy))


@contextmanager
def running(relay):
    thread = threading.Thread(target=relay.run)
    thread.start()
    try:
        yield relay
    finally:
        relay.stop()
        thread.join()


def started(site, folder, payer=None, node=None, **options):
    """It answers devices, but submits only while `running`, or at each `submitter.step()`."""
    payer = payer or site.client.fund(Key.generate())
    settings = replace(site.settings, rpc=(node.url,)) if node else site.settings
    return service.start(settings, payer, service.Options(folder / "r.db", port=0, **options))


@contextmanager
def command(site, folder, *flags):
    """`sigmote relay`, killed at the end. Yields the process, with its `.url`."""
    with (
        (folder / "relay.log").open("a") as log,
        subprocess.Popen(
            [sys.executable, "-m", "sigmote", "relay", "--json", *map(str, flags)],
            cwd=folder,
            env=os.environ | site.env,
            stdout=subprocess.PIPE,
            stderr=log,
        ) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line, (folder / "relay.log").read_text()
            process.facts = json.loads(line)
            process.url = process.facts["url"]
            yield process
        finally:
            process.kill()
    assert "Traceback" not in (folder / "relay.log").read_text()
