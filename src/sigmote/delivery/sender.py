"""One run of `send`: store the rows, deliver them, and say what became of them."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

from sigmote import sealed
from sigmote.delivery import bookmarks, note, owner, privacy
from sigmote.delivery.client import Client, DeliveryError, Policy
from sigmote.delivery.gate import Gate
from sigmote.errors import InputError
from sigmote.outbox import Outbox, OutboxFullError
from sigmote.rows import Row

if TYPE_CHECKING:
    from sigmote.keystore import Key
    from sigmote.ledgers import Ledger

_BURST = 4096
_LIVE_POLL_MS = 20


@dataclass(frozen=True)
class Report:
    rows: int
    """Of the input; without one, those that were pending."""
    committed: int
    verified: int
    """Committed rows under a running hash that this run found equal on the ledger."""
    lost: int
    """Dropped from a full outbox, found damaged or discarded, since these rows went in."""
    duplicates: int
    """Rows that the ledger's stream has beyond those that the outbox numbered."""
    pending: int
    set_aside: int
    sent_before: int
    transactions: int
    stream: str
    problem: str | None
    """Why delivery stopped short."""

    @property
    def ok(self) -> bool:
        return self.verified == self.rows and not (self.problem or self.lost or self.duplicates)


class _Run:
    def __init__(self, gate: Gate, client: Client, progress: Callable[[int], None]) -> None:
        outbox = gate.outbox
        self.outbox, self.client, self._gate, self._progress = outbox, client, gate, progress
        self._lost_before = outbox.lost
        self.rows = self.sent_before = 0
        self._of_pending = False
        # The input's rows from `_skip` on have the sequence numbers from `_start` on.
        self._skip, self._start = 0, outbox.next

    def _stored_end(self) -> int:
        return min(self.outbox.next, self._start + self.rows - self._skip)

    def _settled(self) -> int:
        return max(
            0, self._skip + min(self.outbox.confirmed.next, self._stored_end()) - self._start
        )

    def _poll(self, patient: bool = False, sleep_ms: int = 1000, final: bool = False) -> bool:
        if not self._gate.allows(self.client, patient, sleep_ms):
            return False
        done = self.client.poll(patient=patient, sleep_ms=sleep_ms, final=final)
        if self._of_pending and (undone := self._start - self.outbox.confirmed.next) > 0:
            self._start -= undone
            self.rows = self.sent_before = self.rows + undone
        self._progress(self._settled())
        return done

    def _store(self, row: Row, patient: bool = False) -> None:
        """Delivers meanwhile if the outbox is full."""
        drained = False
        while True:
            try:
                return self.outbox.stage(row)
            except OutboxFullError:
                if drained:
                    raise OutboxFullError(
                        f"{self.outbox.path} is full of set-aside rows; see `Outbox.set_aside()`"
                    ) from None
                drained = self._poll(patient, final=True)

    def drain(self) -> None:
        self.outbox.sync()
        self.client.flush()
        while not self._poll():
            pass

    def take_pending(self) -> None:
        self._start, self._lost_before = (
            self.outbox.confirmed.next,
            self.outbox.facts.lost_confirmed,
        )
        self.rows = self.sent_before = self.outbox.next - self._start
        self._of_pending = True

    def take_file(self, rows: Iterable[Row], again: bool) -> None:
        bookmark = bookmarks.begin(self.outbox, rows, again)
        self.rows, self._skip, self._start = bookmark.rows, bookmark.skip, bookmark.start
        self.sent_before, self._lost_before = bookmark.stored(self.outbox), bookmark.lost
        if self.sent_before < self.rows:
            for row in islice(rows, self.sent_before, self.rows):
                self._store(row)

    def take_live(self, rows: Iterable[Row]) -> None:
        """Never gives up on the ledger while the input lasts."""
        bookmarks.close(self.outbox)
        arrivals: queue.Queue[Row | Exception | None] = queue.Queue(_BURST)
        threading.Thread(target=_read_into, args=(arrivals, rows), daemon=True).start()
        idle = False
        while True:
            burst = _take_waiting(arrivals, self.client.idle_s if idle else 0)
            for item in burst:
                if item is None:
                    return
                if isinstance(item, Exception):
                    self.outbox.sync()
                    raise item
                self._store(item, patient=True)
                self.rows += 1
            if burst:
                self.outbox.sync()
            idle = self._poll(patient=True, sleep_ms=0 if burst else _LIVE_POLL_MS)

    def report(self, problem: str | None) -> Report:
        outbox = self.outbox
        own = range(self._start - self._skip, self._stored_end())
        aside = sum(span.start in own for span, _ in outbox.spans(aside=True))
        lost = max(0, outbox.lost - self._lost_before)
        committed = max(0, self._settled() - aside - lost)
        return Report(
            rows=self.rows,
            committed=committed,
            verified=committed if self.client.checked else 0,
            lost=lost,
            duplicates=max(0, self.client.latest - outbox.next),
            pending=max(0, self.rows - committed - aside - lost),
            set_aside=aside,
            sent_before=self.sent_before,
            transactions=self.client.batches,
            stream=outbox.current_stream.hex(),
            problem=problem,
        )


def _read_into(arrivals: queue.Queue[Row | Exception | None], rows: Iterable[Row]) -> None:
    try:
        for row in rows:
            arrivals.put(row)
        arrivals.put(None)
    except Exception as error:
        arrivals.put(error)


def _take_waiting(
    arrivals: queue.Queue[Row | Exception | None], wait_s: float | None
) -> list[Row | Exception | None]:
    burst = []
    with suppress(queue.Empty):
        burst.append(arrivals.get(timeout=wait_s))
    return burst + [arrivals.get() for _ in range(arrivals.qsize())]


def send(
    ledger: Ledger,
    key: Key,
    outbox: Outbox,
    rows: Iterable[Row] | None = None,
    policy: Policy | None = None,
    *,
    live: bool = False,
    again: bool = False,
    progress: Callable[[int], None] = lambda settled: None,
    notify: Callable[[str], None] = lambda message: None,
) -> Report:
    """Deliver what `outbox` holds, and `rows`. A held-up delivery is reported, not raised.

    Unless `live`, `rows` is read more than once, and those that this outbox took in before are
    skipped. Rows without a time are known again only if they come from `readings.open`.

    `InputError` says that the outbox is another device's, or that the device has sealed rows
    before and the policy has neither `encrypt_to` nor `in_clear`.
    """
    if isinstance(rows, Iterator) and not live:
        raise InputError("these rows can be read only once; pass a list, or set live=True")
    policy = policy or Policy()
    if rows is not None and not (live or again) and note.read(outbox).state == "damaged":
        raise InputError(
            f"{outbox.path} is damaged, and no longer knows which files it has sent; deliver its "
            "rows without naming a file, and send those that `audit.of_file()` finds absent "
            "with `again=True`"
        )
    owner.check(ledger, key, outbox, policy.confirmations)
    if reader := privacy.recipient(outbox, policy):
        if policy.wrapper:
            raise InputError("sealed batches take no other wrapper; use another outbox")
        sealer = sealed.Sealer(reader)
        policy = replace(policy, wrapper=sealer.wrapper, encrypt_to=reader)
        privacy.commit_to(outbox, reader, notify)  # Even if the ledger turns out to be away.
    with (
        ledger.link(key, policy.confirmations) as link,
        closing(Client(outbox, link, policy, notify)) as client,
    ):
        gate = Gate(ledger, key, outbox, link, policy, notify)
        gate.try_early(client, rows, live=live, again=again)
        owner.claim(outbox, key)
        run = _Run(gate, client, progress)
        try:
            if rows is None:
                run.take_pending()
            elif live:
                run.take_live(rows)
            else:
                run.take_file(rows, again)
            run.drain()
        except DeliveryError as error:
            outbox.sync()
            return run.report(str(error))
        return run.report(None)
