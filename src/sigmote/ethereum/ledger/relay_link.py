"""The C client's link to relays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sigmote.errors import InputError
from sigmote.ethereum.ledger.link import destination
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings
from sigmote.ledgers.link import NativeLink, over_http
from sigmote.ledgers.nodes import connections

MAX_REQUEST = 32 << 10


@contextmanager
def open_link(settings: Settings, key: Key, confirmations: int | None) -> Iterator[NativeLink]:
    if confirmations:
        raise InputError("a relay counts the confirmations; give `confirmations=` to it instead")
    place = destination(settings, key)
    # The authorization is the node's secret. A relay's goes in its URL.
    with connections(replace(settings, authorization=None), settings.relay) as relays:
        link = over_http("relay", {"key": key}, relays, place)
        yield replace(link, max_transaction=MAX_REQUEST)
