"""The archive, the devices and the period that a call's settings name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sigmote import archive, audit, ledgers
from sigmote.archive import Archive, Period
from sigmote.audit import Subject
from sigmote.devices import Roster, lists
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Readable
from sigmote.ledgers.ties import TIE
from sigmote.readings import Options, zones
from sigmote.session.call import Call

_DAYS_BACK = {"today": 0, "yesterday": 1}
_ISO_OR_COUNT = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?|\d{8}(T.+)?|\d{9,}(\.\d+)?", re.IGNORECASE)


def _time(call: Call, name: str) -> int | None:
    if (given := call.flags[name]) is None:
        return None
    from sigmote.session import tables

    zone = call.flags["timezone"]
    if isinstance(given, str) and (back := _DAYS_BACK.get(given.strip().lower())) is not None:
        today = datetime.now(zones.named(zone) if zone else UTC).date()
        given = (today - timedelta(back)).isoformat()
    if isinstance(given, str) and re.fullmatch(r"\d{4}-\d\d", given.strip()):
        given = f"{given.strip()}-01"
    if isinstance(given, str) and not _ISO_OR_COUNT.fullmatch(given := given.strip()):
        raise InputError(
            f"`{name}=` is not in ISO 8601",
            "write it as 2026-03-01, 2026-03-01T08:30:00Z, yesterday or today",
        )
    if isinstance(given, str) and re.fullmatch(r"\d{8}", given):
        given = f"{given[:4]}-{given[4:6]}-{given[6:]}"
    return tables.Clock(Options(timezone=zone)).read(given, name)


def period(call: Call) -> Period:
    """A date alone is the midnight that begins it, and `until` is not in the period."""
    since, until = _time(call, "since"), _time(call, "until")
    if since is not None and until is not None and since >= until:
        if since > until:
            raise InputError("`since=` is later than `until=`", "swap them")
        raise InputError(
            "`since=` and `until=` are the same, and a period ends before `until=`",
            "for one whole day, give `until=` the next day",
        )
    return Period(since, until)


def names(call: Call) -> list[str]:
    """A key from the environment or the file is for sending: it must not narrow an audit."""
    given, key = call.flags["device"], call.flags["key"]
    if given is None and call.flags.typed("key"):
        return [key.public_key.hex() if isinstance(key, Key) else str(key)]
    return list(given or ())


@contextmanager
def opened(call: Call, keys: Sequence[Key] = ()) -> Iterator[tuple[Archive, list[Subject]]]:
    """Up to date unless `offline`, with the devices that were chosen. `keys` open their rows."""
    flags, settings, named = call.flags, call.settings, names(call)
    path, progress, chosen = flags["archive"], call.listener.progress, list[bytes]()
    if path and str(path) == "-":
        raise InputError("- is no archive", "give `archive=` a file's name")

    def choose(source: Readable) -> list[bytes]:
        """Once only, as a name may be a pipe's."""
        chosen[:] = chosen or (device.id for device in lists.select(source, named))
        return chosen

    with ExitStack() as stack:
        if not flags["offline"]:
            ledger = stack.enter_context(ledgers.connect(settings))
            source = archive.opened(ledger, path, choose if named else None, progress)
        elif path and flags.given("archive") and not flags.given("contract"):
            # The file says which registry it is of, whatever sigmote.toml is set to.
            chain_id = settings.chain_id if flags.given("chain_id") else None
            source = archive.offline(
                replace(settings, contract=None, chain_id=chain_id), path, progress
            )
        else:
            source = archive.offline(settings, path, progress)
        held = stack.enter_context(source)
        if path and held.ledger and (untied := held.blocks_without(TIE)):
            from sigmote.proof import blocks

            blocks.keep_all(held, untied, progress)
        yield held, subjects(held, choose(held) if named else None, keys)


def subjects(held: Archive, devices: Sequence[bytes] | None, keys: Sequence[Key]) -> list[Subject]:
    """As the archive has them now. None stands for all."""
    known = Roster(held).devices
    found = audit.subjects(held, [known[each] for each in devices or known if each in known])
    return [replace(subject, readers=tuple(keys)) for subject in found]
