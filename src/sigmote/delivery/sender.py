"""One run of `send`: store the rows, deliver them, and say what became of them."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

from sigmote import sealed
from sigmote.blocks import Block, Spool, from_rows
from sigmote.delivery import inputs, note, owner, privacy, renewal
from sigmote.delivery.accounts import Accounts
from sigmote.delivery.client import Client, DeliveryError, Policy
from sigmote.delivery.gate import Gate, Refused
from sigmote.delivery.intake import Intake, Wishes
from sigmote.delivery.live import Live
from sigmote.delivery.locks import Shut
from sigmote.errors import InputError
from sigmote.outbox import Outbox, OutboxFullError
from sigmote.readings import Readings
from sigmote.rows import Row

if TYPE_CHECKING:
    from sigmote.keystore import Key
    from sigmote.ledgers import Ledger

_BURST_ROWS = 4096
_BURST_BLOCKS = 16
_LIVE_POLL_MS = 20

Input = inputs.Whole | Iterable[Row]
"""One that is no `Whole` is live."""
_Arrival = Row | Block | Exception | None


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
    corrected: int = 0
    """Rows that were signed as corrections."""
    held_back: int = 0
    """Last lines that were left out because they may be cut."""

    @property
    def ok(self) -> bool:
        return self.verified == self.rows and not (self.problem or self.lost or self.duplicates)


class _Run:
    def __init__(
        self, gate: Gate, client: Client, accounts: Accounts, progress: Callable[[int], None]
    ) -> None:
        outbox = gate.outbox
        self.outbox, self.client, self._gate, self._progress = outbox, client, gate, progress
        self._accounts, self._patient, self._interrupted = accounts, False, False
        self.intakes: list[Intake] = []
        self._of_pending, self._passed, self._rows = False, 0, 0
        self._lost_before = outbox.lost
        self._drained_at = -1
        self._first = outbox.next
        """The number of its first row."""

    def _settled(self) -> int:
        """About how many of the rows are committed."""
        passed = sum(each.sent_before for each in self.intakes[-1:]) + self._passed
        done = passed + max(0, self.outbox.confirmed.next - self._first)
        return (
            done
            if self._of_pending
            else min(done, self._rows + sum(e.rows for e in self.intakes[-1:]))
        )

    def carry_out(
        self,
        given: Iterable[Input] | None,
        wishes: Wishes,
        new_intake: Callable[..., Intake],
        on_refusal: Callable[[InputError], None] | None,
    ) -> Report:
        try:
            if given is None:
                self.take_pending()
            for each in given or ():
                try:
                    self._take(each, wishes, new_intake)
                except InputError as error:
                    if not on_refusal or isinstance(error, Refused):
                        raise
                    on_refusal(error)
            for last in self.intakes[-1:]:
                last.memory.release()
            self.drain()
        except DeliveryError as error:
            self.outbox.sync()
            return self.report(str(error))
        return self.report(None)

    def _take(self, rows: Input, wishes: Wishes, new_intake: Callable[..., Intake]) -> None:
        if isinstance(file := rows.file if isinstance(rows, inputs.Whole) else rows, Readings):
            named = (c for name in wishes.series for c in file.channels_named(name, "`series=`"))
            wishes = replace(wishes, series=tuple(named))
        if not isinstance(rows, inputs.Whole) or rows.period:
            self._accounts.before_storing()
        for last in self.intakes[-1:]:
            self._passed, self._rows = self._passed + last.sent_before, self._rows + last.rows
        self.intakes.append(intake := new_intake(wishes, self.make_room))
        if isinstance(rows, inputs.Whole):
            self._take_whole(rows, partial(new_intake, wishes, self.make_room))
        else:
            self.take_live(rows, Live(intake, getattr(rows, "name", "")))
            intake.held_back += bool(isinstance(rows, Readings) and rows.held_back)

    def _take_whole(self, rows: inputs.Whole, new_intake: Callable[[], Intake]) -> None:
        try:
            self.intakes[-1].take(rows, on_damage=self._accounts.settle)
        except Shut:
            if not self._accounts.can_open:
                raise
            # The ledger could not be read at first, as amid a reorganisation.
            with suppress(DeliveryError):
                self.drain()
                self._accounts.settle()
            self.intakes[-1] = new_intake()
            self.intakes[-1].take(rows)

    def _poll(self, sleep_ms: int = 1000, final: bool = False) -> bool:
        if self._interrupted:
            raise KeyboardInterrupt
        if not self._gate.allows(self.client, self._patient, sleep_ms):
            return False
        if not self.client.checking:
            self._accounts.on_contact(self._patient)
        done = self.client.poll(patient=self._patient, sleep_ms=sleep_ms, final=final)
        if self._of_pending:  # The ledger may have undone some.
            self._first = min(self._first, self.outbox.confirmed.next)
        self._progress(self._settled())
        return done

    def make_room(self) -> None:
        outbox, final = self.outbox, self.outbox.final
        if final == outbox.next == self._drained_at:
            raise OutboxFullError(
                f"{outbox.path} is full of set-aside rows; see `Outbox.set_aside()`"
            )
        while not self._poll(final=True) and outbox.final == final:
            pass
        self._drained_at = final

    def drain(self) -> None:
        self.outbox.sync()
        self.client.flush()
        while not self._poll():
            pass

    def take_pending(self) -> None:
        if self._accounts.again:
            self._accounts.accept_unread()
        self._first, self._of_pending = self.outbox.confirmed.next, True
        self._lost_before = self.outbox.facts.lost_confirmed

    def take_live(self, rows: Iterable[Row], live: Live) -> None:
        """Never gives up on the ledger while the input lasts."""
        self._patient = True
        if isinstance(rows, Readings):
            arrivals: queue.Queue[_Arrival] = queue.Queue(_BURST_BLOCKS)
            source = _ending(inputs.noted(rows))
            threading.Thread(target=_read_into, args=(arrivals, source), daemon=True).start()
            self._take_arrivals(arrivals, live)
        else:
            self._take_generated(rows, live)
        self._patient = False

    def _take_generated(self, rows: Iterable[Row], live: Live) -> None:
        """A program's iterator may be bound to its thread, as a SQLite cursor is. So it runs here,
        and delivery in another."""
        arrivals: queue.Queue[_Arrival] = queue.Queue(_BURST_ROWS)
        with ThreadPoolExecutor(1) as pool:
            taking = pool.submit(self._take_arrivals, arrivals, live)
            try:
                for arrival in _ending(rows):
                    _hand_over(arrivals, arrival, taking)
                taking.result()
            finally:
                self._interrupted = not taking.done()
                with suppress(queue.Full):
                    arrivals.put_nowait(None)

    def _take_arrivals(self, arrivals: queue.Queue[_Arrival], live: Live) -> None:
        idle = False
        try:
            while True:
                burst = _take_waiting(arrivals, self.client.idle_s if idle else 0)
                for item in _in_blocks(burst):
                    if isinstance(item, Block):
                        live.take(item)
                        continue
                    live.end()
                    if item:
                        raise item
                    return
                if burst:
                    self.outbox.sync()
                idle = self._poll(sleep_ms=0 if burst else _LIVE_POLL_MS)
        except InputError:
            self.outbox.sync()
            raise

    def report(self, problem: str | None) -> Report:
        outbox, intakes = self.outbox, self.intakes
        confirmed, lost_before = outbox.confirmed.next, self._lost_before
        set_aside = [span.start for span, _ in outbox.spans(aside=True)]
        if self._of_pending:
            kept = note.read(outbox)
            rows = before = outbox.next - self._first - kept.lone_within(self._first, outbox.next)
            settled = confirmed - self._first - kept.lone_within(self._first, confirmed)
            aside = sum(number >= self._first for number in set_aside)
        else:
            own = [each for intake in intakes for each in intake.own_rows()]
            lost_before = min([lost_before, *(each.lost for each in own)])
            waiting = sum(each.marks.count(1, max(0, confirmed - each.start)) for each in own)
            aside = sum(each.has(number) for number in set_aside for each in own)
            rows, before = (sum(getattr(i, n) for i in intakes) for n in ("rows", "sent_before"))
            settled = before + sum(len(each) for i in intakes for each in i.stored) - waiting
        lost = max(0, outbox.lost - lost_before)
        committed = max(0, min(settled, rows) - aside - lost)
        return Report(
            rows=rows,
            committed=committed,
            verified=committed if self.client.checked else 0,
            lost=lost,
            duplicates=max(0, self.client.latest - outbox.next),
            pending=max(0, rows - committed - aside - lost),
            set_aside=aside,
            sent_before=before,
            transactions=self.client.batches,
            stream=outbox.current_stream.hex(),
            problem=problem,
            corrected=sum(each.corrected for each in intakes),
            held_back=sum(each.held_back for each in intakes),
        )


def _in_blocks(burst: list[_Arrival]) -> Iterator[Block | Exception | None]:
    """Rows that came together are stored together. A bad one stops none before it."""
    for is_row, alike in groupby(burst, lambda item: isinstance(item, Row)):
        items: list[Any] = list(alike)
        try:
            blocks = list(from_rows(items)) if is_row else items
        except InputError:
            blocks = list(_ending(Block.of([row]) for row in items))
        yield from blocks


def _ending(rows: Iterable[Row | Block]) -> Iterator[_Arrival]:
    """The rows, and then None or what they raised."""
    try:
        yield from chain(rows, [None])
    except Exception as error:
        yield error


def _read_into(arrivals: queue.Queue[_Arrival], source: Iterable[_Arrival]) -> None:
    for arrival in source:
        arrivals.put(arrival)


def _hand_over(arrivals: queue.Queue[_Arrival], arrival: _Arrival, taking: Future[None]) -> None:
    """Raises what has ended the taker, if anything has."""
    while not taking.done():
        with suppress(queue.Full):
            return arrivals.put(arrival, timeout=_LIVE_POLL_MS / 1000)
    return taking.result()


def _take_waiting(arrivals: queue.Queue[_Arrival], wait_s: float | None) -> list[_Arrival]:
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
    correct: str | None = None,
    series: Sequence[str] = (),
    progress: Callable[[int], None] = lambda settled: None,
    notify: Callable[[str], None] = lambda message: None,
) -> Report:
    """Deliver what `outbox` holds, and `rows`. A held-up delivery is reported, not raised.

    Unless `live`, `rows` may be read more than once, and none is stored if one is refused. A row
    that the device has for its time is passed over. Rows without a time are known again only if
    they come from `readings.open`. docs/operate/send.md describes `again`, `correct` and `series`.

    `InputError` says that a row is in conflict with one that was sent, that the outbox is another
    device's or cannot account for rows on the ledger, or that the device has sealed rows before
    and the policy has neither `encrypt_to` nor `in_clear`.
    """
    if isinstance(rows, Iterator) and not live:
        raise InputError("these rows can be read only once; pass a list, or set live=True")
    with closing(Spool()) as spool:
        given = None if rows is None else [rows if live else inputs.Whole(rows, spool)]
        wishes = Wishes(again, correct, tuple(series))
        return send_each(ledger, key, outbox, given, policy or Policy(), wishes, progress, notify)


def send_each(
    ledger: Ledger,
    key: Key,
    outbox: Outbox,
    given: Iterable[Input] | None,
    policy: Policy,
    wishes: Wishes,
    progress: Callable[[int], None],
    notify: Callable[[str], None],
    on_refusal: Callable[[InputError], None] | None = None,
) -> Report:
    """As `send`, for several inputs. With `on_refusal`, one that is refused stops no other."""
    owner.check(ledger, key, outbox, policy.confirmations)
    if reader := privacy.recipient(outbox, policy):
        if policy.wrapper:
            raise InputError("sealed batches take no other wrapper; use another outbox")
        sealer = sealed.Sealer(reader)
        policy = replace(policy, wrapper=sealer.wrapper, encrypt_to=reader)
        privacy.commit_to(outbox, reader, notify)  # Even if the ledger turns out to be away.
    while True:
        with (
            ledger.link(key, policy.confirmations) as link,
            closing(Client(outbox, link, policy, notify)) as client,
        ):
            gate = Gate(ledger, key, outbox, link, policy, notify)
            memory = gate.enter(client, has_input=given is not None)
            accounts = Accounts(ledger, key, memory, gate, client, policy, wishes.again, notify)
            doubled = accounts.before_pending()
            if not (doubled and renewal.is_possible(outbox)):
                if doubled:
                    notify(
                        f"Warning: {len(doubled):,} pending rows have reached the ledger through "
                        "another outbox. They go again, and an audit counts a file's once."
                    )
                run = _Run(gate, client, accounts, progress)
                return run.carry_out(
                    given,
                    wishes,
                    partial(Intake, memory, gate.publisher, notify=notify),
                    on_refusal,
                )
        notify(f"{len(doubled):,} pending rows have reached the ledger through another outbox.")
        renewal.renew(memory, doubled, gate.publisher.signs_text)
