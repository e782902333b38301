"""What the common settings mean on Fabric."""

from dataclasses import replace

from sigmote.errors import InputError
from sigmote.fabric import profile
from sigmote.ledgers.base import Settings, registry_id
from sigmote.transport import Options


def profile_of(settings: Settings) -> profile.Profile:
    if len(settings.rpc) != 1:
        raise InputError(
            "for Fabric, give `rpc=` once, with the network's profile file; "
            "`chains.start(ledger=fabric)` starts a network and writes one"
        )
    return profile.load(settings.rpc[0], settings.options)


def transport_of(settings: Settings) -> Options:
    return replace(settings.transport, authorization=None)  # Members are known by certificates.


def registry_of(settings: Settings) -> bytes:
    return registry_id(settings, 20)
