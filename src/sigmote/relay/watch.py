"""The relay's health and figures. They name no node and no path, which may hold secrets."""

import math
import struct
import threading
import time
from collections.abc import Callable, Iterator

from sigmote._core.monitor import Figure
from sigmote.devices import ids
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger.rpc import Rpc, number, well_formed
from sigmote.relay.desk import Desk
from sigmote.relay.store import Queued, Store
from sigmote.relay.submitter import Submitter

_LOOK_S, _SAVE_S = 10, 300
_SEEN, _SIGHTING = "seen", struct.Struct(">16sQ")
_OLDEST = "oldest"
_LEAST_GAS, _LEAST_ROOM = 100_000, 1 << 16


class Watch:
    def __init__(
        self,
        rpc: Rpc,
        payer: str,
        store: Store,
        desk: Desk,
        submitter: Submitter,
        notify: Callable[[str], None],
    ) -> None:
        self._rpc, self._payer, self._store = rpc, payer, store
        self._desk, self._submitter, self._notify = desk, submitter, notify
        self._funds: int | None = None
        self._node_fails = False
        self.has_broker: Callable[[], bool] = lambda: True
        self.dropped: dict[str, Callable[[], int]] = {}
        desk.seen.update(_SIGHTING.iter_unpack(store.fact(_SEEN) or b""))
        # So a relay that keeps restarting does not hide how long rows have waited.
        if oldest := int.from_bytes(store.fact(_OLDEST) or b""):
            for each in self._backlog():
                each.since = oldest

    def run(self, stop: threading.Event) -> None:
        saved_at = time.monotonic()
        while not stop.is_set():
            self.look()
            if time.monotonic() > saved_at + _SAVE_S:
                saved_at = time.monotonic()
                self.save()
            stop.wait(_LOOK_S)

    def look(self) -> None:
        try:
            with well_formed(passing=()):
                self._funds = number(self._rpc.call("eth_getBalance", self._payer, "latest"))
                price = number(self._rpc.call("eth_gasPrice"))
        except SigmoteError as error:
            self._node_fails = True
            self._notify(f"Trying again: {error}")
            return
        self._node_fails = False
        self._desk.allowances.funds_gas = self._funds / price if price else math.inf

    def save(self) -> None:
        seen = b"".join(
            _SIGHTING.pack(each, int(at)) for each, at in self._desk.seen.copy().items()
        )
        oldest = int(min((each.since for each in self._backlog()), default=0))
        try:
            with self._store.together():
                self._store.set_fact(_SEEN, seen)
                self._store.set_fact(_OLDEST, oldest.to_bytes(8))
        except SigmoteError as error:
            self._notify(str(error))

    def _backlog(self) -> list[Queued]:
        return [each for each in self._store.queued() if not each.committed]

    def faults(self) -> list[str]:
        found = {
            "the node does not answer": self._node_fails,
            "the payer has no funds": self._desk.allowances.funds_gas < _LEAST_GAS,
            "batches cannot be submitted": self._submitter.stalled,
            "the database cannot be written": self._store.fails,
            "the database is full": self._desk.free_bytes < _LEAST_ROOM,
            "the MQTT broker is away": not self.has_broker(),
        }
        return [words for words, holds in found.items() if holds]

    def figures(self) -> Iterator[Figure]:
        desk, backlog, now = self._desk, self._backlog(), time.time()
        waited = now - min((each.since for each in backlog), default=now)
        seen = {ids.show(device): at for device, at in desk.seen.copy().items()}
        rows = sum(each.header.count for each in backlog)
        yield Figure("backlog_batches", "Batches that are taken and not committed.", len(backlog))
        yield Figure("backlog_rows", "The rows of those batches.", rows)
        yield Figure("oldest_pending_seconds", "How long the oldest has waited here.", waited)
        yield Figure("last_seen_timestamp_seconds", "A device's last new batch.", seen, "device")
        yield Figure("funds_wei", "The payer's balance.", self._funds)
        yield Figure("database_bytes", "What the database holds.", self._store.size)
        yield Figure("batches_total", "Batches taken.", desk.taken)
        yield Figure("limited_total", "Batches put off by a limit.", desk.limited)
        yield Figure("transactions_total", "Transactions made.", self._submitter.transactions)
        checks = {"batch": desk.signers.verified, "recovery": desk.signers.recovered}
        yield Figure("signatures_total", "Signatures checked.", checks, "method")
        dropped = {way: count() for way, count in self.dropped.items()}
        yield Figure("dropped_total", "Requests and frames that found no turn.", dropped, "way")
