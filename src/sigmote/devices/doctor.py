"""Checks a set-up from end to end. Each ledger supplies the checks that are its own."""

from collections.abc import Iterator

from sigmote import ledgers
from sigmote.devices import Roster, ids, lists, when
from sigmote.errors import SigmoteError
from sigmote.ledgers.base import Check, Ledger, Settings


def checks(settings: Settings) -> Iterator[Check]:
    try:
        with ledgers.connect(settings) as ledger:
            yield from _checks(ledger, settings)
    except SigmoteError as error:
        yield Check.failed("node", error)


def _checks(ledger: Ledger, settings: Settings) -> Iterator[Check]:
    public_key = None
    if settings.key:
        try:
            public_key = lists.key_file(settings.key, ledger.curve)
        except SigmoteError as error:
            yield Check.failed("key", error)
    passed = set()
    for check in ledger.checks(public_key):
        passed |= {check.name} if check.ok else set()
        yield check
    if "contract" not in passed:
        return
    try:
        roster = Roster(ledger)
    except SigmoteError as error:
        yield Check.failed("history", error)
        return
    if public_key:
        yield _registration(roster, public_key, settings)


def _registration(roster: Roster, public_key: bytes, settings: Settings) -> Check:
    key = roster.keys.get(public_key)
    if key is None:
        remedy = f"Ledger.add({settings.key})"
        return Check("registration", False, "the key is not registered", remedy)
    device = ids.show(key.device)
    if key.state == "active":
        return Check("registration", True, f"the key is device {device}'s")
    since = f" at {when(key.retired)}" if when(key.retired) else ""
    remedies = {
        "replaced": "give `key=` the device's present key",
        "revoked": f"make a new key, then: Ledger.rotate({device}, NEW_KEY)",
    }
    found = f"this key of device {device} was {key.state}{since}"
    return Check("registration", False, found, remedies[key.state])
