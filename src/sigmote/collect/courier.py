"""One device's outbox and client. A step never waits for a block, so one thread serves them all."""

import time
from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import compress, groupby, islice

from sigmote import sealed
from sigmote.blocks import NO_TIME, Block, Spool, from_rows
from sigmote.collect.journal import Entry, Journal
from sigmote.collect.messages import STAMPED
from sigmote.collect.routes import Route
from sigmote.delivery import owner, privacy
from sigmote.delivery.accounts import Accounts
from sigmote.delivery.client import Client, Policy
from sigmote.delivery.gate import Gate
from sigmote.delivery.inputs import Whole
from sigmote.delivery.intake import Intake, Wishes
from sigmote.delivery.prints import Index, Prints, span
from sigmote.delivery.sieve import NEW, Sifted
from sigmote.keystore import Key
from sigmote.ledgers import Ledger
from sigmote.notes import Note
from sigmote.outbox import Outbox, OutboxFullError
from sigmote.readings import Readings
from sigmote.rows import format_time

_HAND_OVER_ROWS = 2000
_FULL_PAUSE_S = 10
_MAX_DISPUTES = 100


class _Stamping(Intake):
    """The outbox remembers such rows without their stamps, and so knows them in the file again."""

    def _stage(self, block: Block, pack: bool) -> None:
        now = time.time_ns()
        times = array("q", (now if each == NO_TIME else each for each in block.times))
        note = block.note and replace(block.note, times=STAMPED)
        super()._stage(replace(block, times=times, note=note), pack)


class Courier:
    """After an error, close it. The next one finds out how far this one came."""

    def __init__(
        self,
        device: str,
        key: Key,
        outbox: Outbox,
        ledger: Ledger,
        journal: Journal,
        policy: Policy,
        notify: Callable[[str], None],
    ) -> None:
        self._device, self._outbox, self._journal, self._notify = device, outbox, journal, notify
        owner.check(ledger, key, outbox, policy.confirmations)
        if reader := privacy.recipient(outbox, policy):
            self._sealer = sealed.Sealer(reader)
            policy = replace(policy, wrapper=self._sealer.wrapper, encrypt_to=reader)
            privacy.commit_to(outbox, reader, notify)
        with ExitStack() as stack:
            link = stack.enter_context(ledger.link(key, policy.confirmations))
            self._client = client = stack.enter_context(
                closing(Client(outbox, link, policy, notify))
            )
            self._gate = gate = Gate(ledger, key, outbox, link, policy, notify)
            self._memory = memory = gate.enter(client, has_input=True)
            self._accounts = Accounts(ledger, key, memory, gate, client, policy, False, notify)
            memory.release()
            self._reconcile()
            self._stack = stack.pop_all()
        self._released, self._full_until, self._stirred = 0, 0.0, True
        self.backlog = outbox.next - outbox.confirmed.next
        self.settled = False
        """Whether every row is final, so that nothing is left to watch."""
        self.fault: str | None = None

    def close(self) -> None:
        self._stack.close()
        self._outbox.close()

    def _reconcile(self) -> None:
        with self._journal.writing():
            self._journal.reconcile(self._device, self._outbox.stream, self._outbox.next)

    def step(self) -> bool:
        """Whether it is amid a request, and would like the next step soon."""
        client, outbox = self._client, self._outbox
        if not (self._stirred or client.exchanging or client.idle_s == 0):
            return False
        if not self._gate.allows(client, True, 0):
            self.fault = self._gate.trouble
            return False
        if not client.checking:
            self._accounts.on_contact(patient=True)
        client.poll(patient=True, sleep_ms=0)
        confirmed, facts = outbox.confirmed.next, outbox.facts
        self._stirred, self.backlog = False, outbox.next - confirmed
        self.settled = outbox.final == outbox.next and not client.checking
        self.fault = client.trouble
        if facts.set_aside and not self.fault:
            self.fault = f"rows were set aside; see why with `outbox.Outbox({outbox.path})`"
        if confirmed > self._released:
            with self._journal.writing():
                self._journal.release(self._device, confirmed)
        self._released = confirmed
        return client.exchanging

    @property
    def can_take(self) -> bool:
        """Until the ledger has said what the device has, messages wait in the journal."""
        return not self._client.checking and time.monotonic() >= self._full_until

    def take_messages(self) -> bool:
        """Whether that was all."""
        entries = self._journal.waiting(self._device, _HAND_OVER_ROWS)
        if any(entry.copies is not None for entry in entries):
            self._accounts.before_storing()

        def store() -> None:
            for note, alike in groupby(entries, lambda entry: entry.note):
                self._store(list(alike), note)

        return self._storing(store) and len(entries) < _HAND_OVER_ROWS

    def take_file(self, file: Readings, route: Route, hear: Callable[[str], None]) -> bool:
        """False if the outbox is full. `hear` is told of rows that it leaves out."""
        outbox, before = self._outbox, self._outbox.next
        with closing(Spool()) as spool:
            whole = Whole(file, spool)
            if whole.period:
                self._accounts.before_storing()
            kind = _Stamping if route.stamp and whole.timeless else Intake
            series = (c for name in route.series for c in file.channels_named(name, "`series`"))
            wishes = Wishes(series=tuple(series), unattended=True)
            intake = kind(self._memory, self._gate.publisher, wishes, notify=self._notify)
            done = self._storing(lambda: intake.take(whole, self._accounts.settle))
        for time_ns, names in islice((intake.sieve.disputed or {}).items(), _MAX_DISPUTES):
            hear(_dispute(self._device, time_ns, names))
        if outbox.next > before:
            with self._journal.writing():
                self._journal.add_stored(self._device, outbox.next - 1)
        return done

    def _storing(self, store: Callable[[], None]) -> bool:
        try:
            store()
        except OutboxFullError:
            self._full_until = time.monotonic() + _FULL_PAUSE_S
            self._reconcile()
            return False
        finally:
            self._outbox.sync()
            self._memory.release()
            self._stirred, self.settled = True, False
            self.backlog = self._outbox.next - self._outbox.confirmed.next
        return True

    def _store(self, entries: Sequence[Entry], note: Note) -> None:
        """As one sending. Unlike a file's, these rows never stand in for one another."""
        fresh, beside = self._sift(entries)
        with self._journal.writing():
            self._journal.drop(compress(entries, (not each for each in fresh)))
            self._journal.promise(entries := list(compress(entries, fresh)), self._outbox.next)
        blocks = list(from_rows(entry.row for entry in entries))
        times = [entry.row.time_ns for entry in entries if entry.row.time_ns is not None]
        period = {"since_ns": min(times, default=None), "until_ns": max(times, default=None)}
        signed = replace(note, **period) if beside or note != Note() else None  # type: ignore[arg-type]
        self._gate.publisher.announce(blocks, signed)
        plan = [Sifted(bytearray(len(block)), beside=beside) for block in blocks]
        Intake(self._memory, self._gate.publisher).store(blocks, plan, NEW, signed)

    def _sift(self, entries: Sequence[Entry]) -> tuple[list[bool], bool]:
        """Which rows the device does not have yet, and whether any shares its time with one that
        it has. The journal has seen to most repeats, but it forgets, and may be an old copy."""
        ours = [Prints.of(block) for block in from_rows(entry.row for entry in entries)]
        times = memoryview(array("q", (time for each in ours for time in each.times)))
        index, held = Index(times, times, bytearray(len(times))), Counter[tuple[int, object]]()
        shut = False
        for run in self._memory.during(*span(times)[:2]):
            shut |= run.shut
            for row in compress(range(2**32), index.meet(run.prints.times) if run.pieces else b""):
                held[_identity(run.prints, row)] += 1
        own = [_identity(each, row) for each in ours for row in range(len(each))]
        fresh = [e.copies is None or held[o] <= e.copies for e, o in zip(entries, own, strict=True)]
        shared = {time for time, _ in held}
        return fresh, shut or any(time in shared for time in compress(times, fresh))


def _dispute(device: str, time_ns: int, names: Sequence[str]) -> str:
    channels = ", ".join(f'"{each}"' for each in names)
    return (
        f"the row of {format_time(time_ns)} is left out, since device {device} has other values "
        f"for that time, in {channels}; if these are right, sign them with "
        "`delivery.send(FILE, correct=REASON)`; if they are another sensor's, name the column that "
        "tells them apart as the route's `series`"
    )


def _identity(prints: Prints, row: int) -> tuple[int, object]:
    return prints.times[row], frozenset(prints.cells(row).items())
