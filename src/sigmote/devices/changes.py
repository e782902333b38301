"""Adds, rotates and revokes. Each checks its whole list first, and skips what is done already,
so a command that was cut off is simply run again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sigmote.devices import Roster, ids
from sigmote.devices.lists import Entry
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Ledger, NewKey, Paid


@dataclass(frozen=True)
class Outcome:
    device: bytes
    public_key: bytes
    result: Literal["added", "rotated", "revoked", "unchanged", "retired"]
    """A retired key was once replaced or revoked, and can never serve again."""


def add(ledger: Ledger, admin: Key, entries: Sequence[Entry], funds: int = 0) -> list[Outcome]:
    roster, outcomes = Roster(ledger), []
    for key, where in _distinct(entries, roster).items():
        if not (outcome := _already(key, roster, where)):
            if key.device in roster.devices:
                raise InputError(
                    f"{where}: device {ids.show(key.device)} has another key; choose another id, "
                    "or use `Ledger.rotate()`"
                )
            outcome = Outcome(key.device, key.public_key, "added")
        outcomes.append(outcome)
    _top_up(ledger, admin, outcomes, funds)
    if new := _with(outcomes, "added"):
        ledger.add(admin, new, funds)
    return outcomes


def rotate(ledger: Ledger, admin: Key, entries: Sequence[Entry], funds: int = 0) -> list[Outcome]:
    roster, outcomes = Roster(ledger), []
    for entry in entries:
        if entry.device is None:
            raise InputError(
                f"{entry.where} does not say whose new key this is; write "
                "`Ledger.rotate(DEVICE, KEY)`, or give the list an `id` column"
            )
        roster.find(entry.device)
    for key, where in _distinct(entries, roster).items():
        rotated = Outcome(key.device, key.public_key, "rotated")
        outcomes.append(_already(key, roster, where) or rotated)
    _top_up(ledger, admin, outcomes, funds)
    if new := _with(outcomes, "rotated"):
        ledger.rotate(admin, new, funds)
    return outcomes


def revoke(ledger: Ledger, admin: Key, entries: Sequence[Entry]) -> list[Outcome]:
    """An entry that is only an old key leaves its device's present key alone."""
    roster, outcomes = Roster(ledger), {}
    for entry in entries:
        device = roster.find(entry.device, entry.public_key)
        key = device.public_key if entry.device else entry.public_key or device.public_key
        active = roster.keys[key].state == "active"
        outcomes[key] = Outcome(device.id, key, "revoked" if active else "unchanged")
    if active_keys := _with(list(outcomes.values()), "revoked"):
        ledger.revoke(admin, [key.device for key in active_keys])
    return list(outcomes.values())


def paid(ledger: Ledger) -> Paid:
    if not isinstance(ledger, Paid):
        raise InputError("this ledger has no funds, and devices need none; leave funding out")
    return ledger


def cannot_pay(ledger: Ledger, public_keys: Sequence[bytes]) -> bool:
    """Whether gas has a price here, and one of these keys has nothing."""
    return isinstance(ledger, Paid) and ledger.gas_price() > 0 and 0 in ledger.balances(public_keys)


def _top_up(ledger: Ledger, admin: Key, outcomes: Sequence[Outcome], funds: int) -> None:
    if funds:
        paid(ledger).fund(admin, [key.public_key for key in _with(outcomes, "unchanged")], funds)


def _with(outcomes: Sequence[Outcome], result: str) -> list[NewKey]:
    return [NewKey(each.device, each.public_key) for each in outcomes if each.result == result]


def _distinct(entries: Sequence[Entry], roster: Roster) -> dict[NewKey, str]:
    """Each key with its id and where it was named, once."""
    found: dict[NewKey, str] = {}
    owners: dict[bytes, NewKey] = {}
    for entry in entries:
        assert entry.public_key
        known = roster.keys.get(entry.public_key)
        device = entry.device or (known.device if known else ids.of_key(entry.public_key))
        key = NewKey(device, entry.public_key)
        for what, value in ("id", key.device), ("key", key.public_key):
            if (other := owners.setdefault(value, key)) != key:
                raise InputError(
                    f"{entry.where} has the same {what} as {found[other]}; correct one"
                )
        found.setdefault(key, entry.where)
    return found


def _already(key: NewKey, roster: Roster, where: str) -> Outcome | None:
    if not (known := roster.keys.get(key.public_key)):
        return None
    if known.device != key.device:
        raise InputError(
            f"{where}: this key belongs to device {ids.show(known.device)} for ever; make a new key"
        )
    return Outcome(
        key.device, key.public_key, "unchanged" if known.state == "active" else "retired"
    )
