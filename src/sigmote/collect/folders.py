"""Finds the files that have changed, and follows them through rotation."""

import hashlib
import os
import secrets
import stat
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from sigmote.collect.journal import Journal
from sigmote.collect.routes import Route

QUIET_S, LONGEST_WAIT_S = 1.5, 10
"""A file is read once it has been left alone, or at the latest after the second of these."""
RETRY_S = 60
_SCAN_S, _RESCAN_S = 0.5, 30
_HEAD_BYTES = 4096
_FACT = "file "
_CHANGES = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]


@dataclass(frozen=True)
class _Known:
    path: str
    matched: str
    """Its name when a route last matched it."""
    alias: str
    """Stands for its path in an outbox, which knows rows without a time by their file."""
    head_size: int
    head: str
    taken: str = ""
    """Its size and its time of change when all of it had been stored."""

    def starts(self, head: bytes) -> bool:
        return hashlib.sha256(head[: self.head_size]).hexdigest() == self.head


_Listing = dict[str, tuple[Path, os.stat_result]]


def _head(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:  # The reader will say what is wrong.
        return file.read(_HEAD_BYTES)
    return b""


@dataclass(frozen=True)
class Change:
    route: Route
    path: Path
    inode: str
    version: str
    known: _Known

    def is_in_place(self) -> bool:
        """False if another file has taken its name since the scan."""
        with suppress(OSError):
            return self.inode.startswith(f"{self.path.stat().st_ino} ")
        return False


class Folders(events.FileSystemEventHandler):
    def __init__(self, routes: Sequence[Route], journal: Journal) -> None:
        self._routes, self._journal = [each for each in routes if each.folder], journal
        self._folders = list(dict.fromkeys(each.folder for each in routes if each.folder))
        self._known = {inode: _Known(**each) for inode, each in journal.facts(_FACT).items()}
        self._noticed: dict[str, tuple[str, float, float]] = {}
        """For a file that has changed: its version, since when it is that, and since when any."""
        self._put_off: dict[str, tuple[str, float]] = {}
        self._stirred, self._scanned = threading.Event(), -float("inf")
        self.fault: str | None = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._stirred.set()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Events only hasten the next scan. A network share has none, and is scanned anyway."""
        (observer := Observer()).start()
        try:
            for folder in self._folders:
                with suppress(OSError):
                    observer.schedule(self, str(folder), event_filter=list(_CHANGES))
            yield
        finally:
            observer.stop()
            observer.join()

    def due(self) -> list[Change]:
        """The oldest first. Answer each with `taken` or `put_off`."""
        now = time.monotonic()
        if now - self._scanned < (
            _SCAN_S if self._stirred.is_set() or self._noticed else _RESCAN_S
        ):
            return []
        self._stirred.clear()
        self._scanned, present = now, self._list()
        noticed, self._noticed, due = self._noticed, {}, []
        by_path = defaultdict(list)
        for inode, each in self._known.items():
            by_path[each.path].append((inode, each))
        for inode, (path, status) in sorted(present.items(), key=lambda e: e[1][1].st_mtime_ns):
            version, known = f"{status.st_size} {status.st_mtime_ns}", self._known.get(inode)
            if known and (known.taken, known.path) == (version, str(path)):
                continue
            if not (known or self._route(path)):
                continue
            failed, until = self._put_off.get(inode, ("", 0))
            if failed == version and now < until:
                continue
            was, since, first = noticed.get(inode, (version, now, now))
            since = since if was == version else now
            if now - since < QUIET_S and now - first < LONGEST_WAIT_S:
                self._noticed[inode] = version, since, first
                continue
            known = self._identify(inode, path, present, by_path)
            if known and (route := self._route(path.with_name(known.matched))):
                due.append(Change(route, path, inode, version, known))
        waiting = {str(present[inode][0]) for inode in self._noticed}
        for inode in () if self.fault else self._known.keys() - present.keys():
            if self._known[inode].path not in waiting:
                self._keep(inode, None)
        return due

    def _list(self) -> _Listing:
        present, self.fault = {}, None
        for folder in self._folders:
            try:
                paths = list(folder.iterdir())
            except OSError as error:
                self.fault = f"cannot read {folder}: {error.strerror}; check the folder"
                continue
            for path in paths:
                with suppress(OSError):
                    if stat.S_ISREG((status := path.stat()).st_mode):
                        # Not the device's number, which may differ after a restart.
                        present[f"{status.st_ino} {folder!a}"] = path, status
        return present

    def _route(self, path: Path) -> Route | None:
        here = (each for each in self._routes if each.folder == path.parent)
        return next((each for each in here if each.match(path.name) is not None), None)

    def _identify(
        self,
        inode: str,
        path: Path,
        present: _Listing,
        by_path: dict[str, list[tuple[str, _Known]]],
    ) -> _Known | None:
        """An inode is used again, and a log may be emptied in place. So its start must agree."""
        head, same = _head(path), self._known.get(inode)
        if same and not same.starts(head):
            self._keep(f"{inode} before", same)  # Its rows may turn up in another file.
            same = None
        # It may have been written anew under its name, or copied away before that was emptied.
        for other, each in () if same else by_path[str(path.with_suffix(""))] + by_path[str(path)]:
            lives = other in present and each.starts(_head(present[other][0]))
            if each.head_size and each.starts(head) and not (lives and each.path == str(path)):
                same = each
        if not (matched := path.name if self._route(path) else same and same.matched):
            self._keep(inode, None)
            return None
        alias = same.alias if same else f"/{secrets.token_hex(8)}"
        known = _Known(str(path), matched, alias, len(head), hashlib.sha256(head).hexdigest())
        self._keep(inode, known)
        return known

    def _keep(self, inode: str, known: _Known | None) -> None:
        with self._journal.writing():
            self._journal.set_fact(_FACT + inode, known and asdict(known))
        self._put_off.pop(inode, None)
        if known:
            self._known[inode] = known
        else:
            self._known.pop(inode, None)

    def taken(self, change: Change) -> None:
        self._keep(change.inode, replace(change.known, taken=change.version))

    def put_off(self, change: Change) -> None:
        """Until it changes, or for a while."""
        self._put_off[change.inode] = change.version, time.monotonic() + RETRY_S
