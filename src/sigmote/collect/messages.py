"""From the broker to the journal. A message is acknowledged once its rows are on the disk."""

import json
import queue
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Context
from typing import NamedTuple

from sigmote._core.mqtt import Message
from sigmote.collect import payloads
from sigmote.collect.journal import Journal, digest
from sigmote.collect.keys import Keys
from sigmote.collect.routes import Route, spelling
from sigmote.collect.unread import Unread, reason
from sigmote.errors import SigmoteError
from sigmote.notes import Note
from sigmote.rows import Row

STAMPED = "stamped on arrival by the gateway"

# A plain "id" is as often the sensor's, and would make one of all its equal readings.
_ID = re.compile(r"(message|msg|event)[_-]?id", re.IGNORECASE)
_BURST, _BURST_ROWS, _WAITING_BYTES = 256, 5000, 2 << 20
_POLL_S, _RETRY_S = 0.1, 2
_EXACT = Context(prec=100)


class _Read(NamedTuple):
    route: Route
    rows: list[tuple[str, Row]]
    """Each after its device."""
    note: Note


_Arrival = tuple[Message, int, _Read | str | None]


class Messages:
    def __init__(
        self,
        routes: Sequence[Route],
        keys: Keys,
        journal: Journal,
        unread: Unread,
        stored: Callable[[set[str]], None],
        stop: threading.Event,
    ) -> None:
        self._routes = [route for route in routes if route.topic]
        self._keys, self._journal, self._unread = keys, journal, unread
        self._stored, self._stop = stored, stop
        self._arrivals: queue.SimpleQueue[tuple[Message, int]] = queue.SimpleQueue()
        self._bytes_in = self._bytes_out = 0
        self.counts: Counter[str] = Counter(messages=0, repeats=0)
        self.fault: str | None = None

    def receive(self, message: Message) -> None:
        """On the connection's thread, which it holds up while too much is waiting."""
        while self._bytes_in - self._bytes_out > _WAITING_BYTES:
            if self._stop.wait(_POLL_S):
                return
        message = message._replace(payload=message.payload[: payloads.MAX_BYTES + 1])
        self._bytes_in += _size(message)
        self._arrivals.put((message, time.time_ns()))

    def run(self) -> None:
        """At the stop it takes what has arrived, since no broker repeats what came at QoS 0."""
        while not self._stop.is_set():
            self._take_burst(_BURST)
        left = self._arrivals.qsize()
        while left > 0 and not self.fault:
            left -= self._take_burst(min(left, _BURST))

    def _take_burst(self, most: int) -> int:
        burst, rows = list[_Arrival](), 0
        with suppress(queue.Empty):
            while len(burst) < most and rows < _BURST_ROWS:
                message, arrived = self._arrivals.get(not burst, _POLL_S)
                burst.append((message, arrived, read := self._read(message)))
                rows += len(read.rows) if isinstance(read, _Read) else 0
        while burst:
            try:
                self._store(burst)
            except (SigmoteError, OSError) as error:
                self.fault = f"messages cannot be stored, and stay with the broker: {error}"
                if self._stop.wait(_RETRY_S):
                    break
            else:
                self.fault = None
                for message, _, _ in burst:
                    self._bytes_out += _size(message)
                    message.acknowledge()
                break
        return len(burst)

    def _read(self, message: Message) -> _Read | str | None:
        """Or why it cannot be read. An empty message only clears a retained one."""
        topic = message.topic
        if not message.payload:
            return None
        if not (route := next((r for r in self._routes if r.match(topic) is not None), None)):
            return "no route has this topic; add one"
        try:
            rows, note = payloads.read(route, topic, message.payload)
            if route.device_column:
                outer = _outer(message.payload, route.device_column) if note.above else ""
                routed = [(route.device_of(row, outer), row) for row in rows]
            else:
                routed = [(route.device_named(topic), row) for row in rows]
            for device in {device for device, _ in routed}:
                self._keys.require(device)
        except Exception as error:  # Else the broker would stop us with it at each start.
            return reason(error)
        return _Read(route, routed, note)

    def _store(self, burst: list[_Arrival]) -> None:
        journal, devices, counts = self._journal, set(), Counter(messages=len(burst))
        with journal.writing():
            for message, arrived, read in burst:
                content = digest(message.topic, message.payload)
                if message.number and journal.is_redelivery(
                    message.number, content, message.redelivered
                ):
                    counts["repeats"] += 1
                elif isinstance(read, str):
                    if not (journal.see(content, digest(message.topic))[0] and message.retained):
                        self._unread.message(message.topic, message.payload, read)
                elif read:
                    devices |= (fed := self._add(message, arrived, read))
                    counts["repeats"] += not fed
        self.counts.update(counts)
        self._stored(devices)

    def _add(self, message: Message, arrived: int, read: _Read) -> set[str]:
        """Returns the devices that have gained a row."""
        route, fed, equals = read.route, set(), Counter[bytes]()
        around = read.note.above, read.note.below
        outer_id = bool(read.note.above) and bool(_outer(message.payload, route.id_column or _ID))
        for device, row in read.rows:
            timed = row.time_ns is not None
            what = digest(device, _content(row), None if timed else around)
            equals[what] += 1
            known, others = self._journal.see(what, digest(message.topic, equals[what]))
            if known and (timed or message.retained or outer_id or _has_id(route, row)):
                continue
            note = read.note
            # A retained message may be of any age.
            if route.stamp and not (timed or message.retained):
                row, note = replace(row, time_ns=arrived), replace(note, times=STAMPED)
            self._journal.add(device, row, note, others if timed else None)
            fed.add(device)
        return fed


def _size(message: Message) -> int:
    return 1024 + len(message.topic) + len(message.payload)


def _content(row: Row) -> object:
    """The same for reordered cells, and for 21.50 and 21.5."""
    values = {n: v.normalize(_EXACT) for n, v in row.values.items() if v is not None}
    return row.time_ns, [sorted(each.items()) for each in (values, row.text, row.units)]


def _has_id(route: Route, row: Row) -> bool:
    names = [route.id_column] if route.id_column else filter(_ID.fullmatch, row.values)
    return any(spelling(row, name) for name in names)


def _outer(payload: bytes, key: str | re.Pattern[str]) -> str:
    """A member beside the list that has the rows, which the reader keeps out of them."""
    with suppress(ValueError, AttributeError, RecursionError):
        for name, value in json.loads(payload, parse_int=str, parse_float=str).items():
            if isinstance(value, str) and (
                name == key if isinstance(key, str) else key.fullmatch(name)
            ):
                return value
    return ""
