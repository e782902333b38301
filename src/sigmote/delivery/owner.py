"""Keeps one device's key from using another's outbox, whose rows it would sign as its own."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sigmote import keystore
from sigmote.delivery import note, past
from sigmote.errors import InputError, SigmoteError
from sigmote.outbox import Outbox

if TYPE_CHECKING:
    from sigmote.ledgers import Ledger


def _key_beside(path: Path) -> str | None:
    """An outbox lies beside its key by default, which is all that an older one may show of it."""
    with suppress(InputError, OSError):
        if public_key := keystore.stated_public_key(keystore.read(path.with_suffix(".json"))):
            return note.fingerprint(public_key)
    return None


def check(ledger: Ledger, key: keystore.Key, outbox: Outbox, confirmations: int | None) -> None:
    """Asks the ledger only if the outbox was last used with another key."""
    kept, mine = note.read(outbox), note.fingerprint(key.public_key)
    if kept.key == mine or not (outbox.next or kept.key):
        return
    former = kept.key or _key_beside(outbox.path)
    if not kept.key:
        last = outbox.facts.identity
        with ledger.link(key, confirmations) as link:
            if last == bytes(link.pointer.identity):
                return
        if not outbox.confirmed.next and (former == mine or not (former or any(last))):
            return
    remedy = (
        "use that key or its successor, or another `outbox=` "
        f"(`Outbox.pending({outbox.path})` lists the rows in this one)"
    )
    try:
        own = _is_own(past.ask(ledger, key), outbox, kept, former)
    except past.Unregistered:
        own = False
    except SigmoteError as error:
        if former == mine:
            return
        raise InputError(
            f"{outbox.path} was last used with another key, and the ledger cannot be asked whether "
            f"both are one device's: {error}"
        ) from None
    if not own:
        raise InputError(f"{outbox.path} belongs to the key of another device; {remedy}")


def _is_own(device: past.Past, outbox: Outbox, kept: note.Note, former: str | None) -> bool:
    if device.owns(outbox.stream) or kept.device == device.device.hex():
        return True
    if kept.key:
        return kept.key in device.keys
    if device.disowns(outbox.stream):
        return False
    # Where nothing names the former key, a device that has had several may well have had it.
    return former in device.keys if former else len(device.keys) > 1


def claim(outbox: Outbox, key: keystore.Key) -> None:
    """Call it after `check`, and before the key's first row is stored."""
    note.remember(outbox, key=note.fingerprint(key.public_key))
