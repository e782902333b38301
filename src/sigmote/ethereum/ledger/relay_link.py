"""The C client's link to relays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sigmote import ecdsa
from sigmote._core.native import check, ffi, lib
from sigmote.errors import InputError
from sigmote.ethereum.ledger.link import destination
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings
from sigmote.ledgers.link import HTTP_BUFFER_SIZE, NativeLink, connections

MAX_REQUEST = 32 << 10


@contextmanager
def open_link(settings: Settings, key: Key, confirmations: int | None) -> Iterator[NativeLink]:
    if confirmations:
        raise InputError("a relay counts the confirmations; give `confirmations=` to it instead")
    place = destination(settings, key)
    # The authorization is the node's secret. A relay's goes in its URL.
    with connections(replace(settings, authorization=None), settings.relay) as relays:
        signer = ecdsa.software_key(key.curve, key.secret)
        endpoints = ffi.new("sigmote_endpoint[]", [relay.endpoint[0] for relay in relays])
        buffer = ffi.new("uint8_t[]", HTTP_BUFFER_SIZE)
        config = place | {
            "key": ffi.addressof(signer, "key"),
            "endpoints": endpoints,
            "endpoint_count": len(relays),
            "buffer": buffer,
            "buffer_size": len(buffer),
        }
        link = ffi.new("sigmote_relay_link *")
        status = lib.sigmote_relay_link_init(link, ffi.new("sigmote_relay_link_config *", config))
        check(status, "cannot set up the link to the relay")
        keep = (signer, endpoints, buffer, link)
        yield NativeLink(ffi.addressof(link, "link"), relays, keep, MAX_REQUEST)
