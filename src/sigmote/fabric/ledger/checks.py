"""What `sigmote doctor` looks at on Fabric."""

import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial

from sigmote.errors import SigmoteError
from sigmote.fabric import identity
from sigmote.fabric.client import Client
from sigmote.fabric.profile import Profile
from sigmote.ledgers.base import Check


def run(
    profile: Profile, client: Client, registry: Callable[[], str], public_key: bytes | None
) -> Iterator[Check]:
    """`registry` describes it, or raises why there is none."""
    peers = [
        _attempt(f"peer {number + 1}", partial(_peer, client, number))
        for number in range(len(profile.peers))
    ]
    yield from peers
    if not any(check.ok for check in peers):
        return
    yield Check(
        "clock", True, f"a peer accepts this clock's {time.strftime('%H:%M', time.gmtime())} UTC"
    )
    for number in range(len(profile.orderers)):
        yield _attempt(f"orderer {number + 1}", partial(client.reach, len(peers) + number))
    if public_key is not None:
        yield _attempt("certificate", partial(_certificate, profile, public_key))
    yield _attempt("contract", registry)


def _attempt(name: str, look: Callable[[], str]) -> Check:
    try:
        return Check(name, True, look())
    except SigmoteError as error:
        return Check.failed(name, error)


def _peer(client: Client, number: int) -> str:
    return f"{client.network.connections[number].name} has block {client.newest(number):,}"


def _certificate(profile: Profile, public_key: bytes) -> str:
    found = identity.find(profile, public_key)
    if found is None and profile.authority:
        return "the development CA will issue one when the key first sends"
    if found is None:
        raise SigmoteError(
            f"{profile.certificates} has none for this key; "
            "give the output of `identity.signing_request()` to the network's CA"
        )
    span = f"{found.not_valid_before_utc:%Y-%m-%d} to {found.not_valid_after_utc:%Y-%m-%d}"
    if not found.not_valid_before_utc <= datetime.now(UTC) <= found.not_valid_after_utc:
        raise SigmoteError(f"it is valid only from {span}; renew it, or correct the clock")
    return f"{found.subject.rfc4514_string()}, valid from {span}"
