"""From a file that has changed to its devices' outboxes, as `send` would take it."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from sigmote import readings
from sigmote.blocks import Spool
from sigmote.collect import shares, unread
from sigmote.collect.folders import Change
from sigmote.collect.journal import Journal, digest
from sigmote.collect.keys import Keys
from sigmote.collect.routes import Route
from sigmote.collect.unread import Unread
from sigmote.errors import InputError

_ABANDONED_S = 600
Store = Callable[[str, readings.Readings, Route, Callable[[str], None]], bool]
"""Given a device, its rows, their route, and whom to tell of any that it leaves out. False if they
must come again."""


class Files:
    def __init__(self, keys: Keys, journal: Journal, record: Unread, store: Store) -> None:
        self._keys, self._journal, self._unread, self._store = keys, journal, record, store

    def take(self, change: Change) -> bool:
        """Whether nothing is left to do until it changes again."""
        route, heard = change.route, list[str]()
        options = replace(route.options, hold_back=True, skip_bad_rows=True)

        def hear(warning: str) -> None:
            if ": skipped line " in warning and len(heard) < 1000:
                heard.append(warning)

        try:
            with (
                readings.open(change.path, options, warn=hear) as file,
                closing(Spool()) as spool,
            ):
                if not change.is_in_place():
                    return False
                file.path = change.known.alias
                whole = [(route.device_named(change.known.matched), file)] * bool(file.count)
                parts = shares.divide(file, route, spool) if route.device_column else whole
                done = all([self._take_part(change, *part) for part in parts])  # noqa: C419
        except Exception as error:  # Else the file would stop us at each start.
            heard += [unread.reason(error)] * change.is_in_place()
            done = False
        else:
            if file.held_back:
                done = False
                with suppress(OSError):
                    if time.time() - change.path.stat().st_mtime > _ABANDONED_S:
                        heard.append(f"line {file.held_back} seems to be cut; give it a line end")
        for reason in heard:
            self._record(change, reason)
        return done

    def _take_part(self, change: Change, device: str, rows: readings.Readings) -> bool:
        try:
            self._keys.require(device)
            for name in change.route.series:
                rows.channels_named(name, "`series`")
        except InputError as error:
            self._record(change, str(error))
            return False
        return self._store(device, rows, change.route, partial(self._record, change))

    def _record(self, change: Change, reason: str) -> None:
        """Once, however often the file is read."""
        what = digest(reason.removeprefix(str(change.path)))
        with self._journal.writing():
            if not self._journal.see(what, digest(change.known.alias))[0]:
                self._unread.file(change.path, reason)
