"""The C client's link to the readings chaincode."""

from collections.abc import Iterator
from contextlib import contextmanager

from sigmote._core.native import check, ffi, lib
from sigmote.fabric.client import Network
from sigmote.fabric.ledger.settings import profile_of, registry_of, transport_of
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings
from sigmote.ledgers.link import NativeLink


@contextmanager
def open_link(settings: Settings, key: Key) -> Iterator[NativeLink]:
    profile, registry = profile_of(settings), registry_of(settings)
    network = Network(profile, key, transport_of(settings))
    link = ffi.new("sigmote_fabric_link *")
    chaincode = network.hold("char[]", profile.chaincode.encode())
    status = lib.sigmote_fabric_link_init(link, network.config, chaincode, registry)
    check(status, "cannot set up the link to the ledger")
    try:
        yield NativeLink(
            ffi.addressof(link, "link"),
            network.connections,
            (network, link),
            failed=lambda: network.last_used(link.client),
        )
    finally:
        lib.sigmote_fabric_cancel(ffi.addressof(link, "client"))
