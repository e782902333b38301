"""The queue of batches, their verdicts, and the making of blocks."""

import threading
import time
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from sawtooth_sdk.protobuf.transaction_pb2 import TransactionHeader

from sigmote.sawtooth.nodes.processors import Context, Processors, Unavailable
from sigmote.sawtooth.nodes.store import Changes, Store

MAX_QUEUE = 1000
REMEMBER_S = 600
_POLL_MS = 5
_RETRY_S = 0.25


@dataclass
class _Draft:
    """The block in the making."""

    batches: list[Any] = field(default_factory=list)
    transactions: set[str] = field(default_factory=set)
    changes: Changes = field(default_factory=dict)


class _Invalid(Exception):
    """Its arguments are the transaction's id and the reason."""


class Validator:
    """`lock` guards the store and the queue. Only the thread in `run` changes the store."""

    def __init__(self, store: Store, processors: Processors) -> None:
        self.store, self.processors = store, processors
        self.lock = threading.Condition()
        self._queue: dict[str, Any] = {}
        self._invalid: dict[str, tuple[float, dict[str, str]]] = {}
        self._arrived = False

    def submit(self, batches: Sequence[Any]) -> bool:
        """False if the queue is full. As on a validator, an id that was seen is dropped."""
        with self.lock:
            if len(self._queue) >= MAX_QUEUE:
                return False
            for batch in batches:
                if self.status(batch.header_signature)["status"] == "UNKNOWN":
                    self._queue[batch.header_signature] = batch
            self._arrived = True
            return True

    def status(self, batch_id: str) -> dict[str, Any]:
        verdict, reasons = "UNKNOWN", []
        if batch_id in self.store.batches:
            verdict = "COMMITTED"
        elif batch_id in self._invalid:
            verdict, reasons = "INVALID", [self._invalid[batch_id][1]]
        elif batch_id in self._queue:
            verdict = "PENDING"
        return {"id": batch_id, "status": verdict, "invalid_transactions": reasons}

    def run(self, block_period: int) -> NoReturn:
        due = time.monotonic() + block_period
        while True:
            self.processors.serve(_POLL_MS)
            if time.monotonic() >= due or (self._arrived and not block_period):
                self._make_block()
                due = time.monotonic() + (block_period or _RETRY_S)

    def _make_block(self) -> None:
        with self.lock:
            self._arrived, waiting = False, list(self._queue.values())
        draft, now = _Draft(), time.monotonic()
        invalid = {name: entry for name, entry in self._invalid.items() if entry[0] > now}
        for batch in waiting:
            try:
                self._try(batch, draft)
            except Unavailable:
                continue
            except _Invalid as refusal:
                reason = dict(zip(("id", "message"), refusal.args, strict=True))
                invalid[batch.header_signature] = now + REMEMBER_S, reason
        with self.lock:
            if draft.batches:
                self.store.publish(draft.batches, draft.changes)
            self._invalid = invalid
            for name in list(self._queue):
                if name in invalid or name in self.store.batches:
                    del self._queue[name]
            self.lock.notify_all()

    def _try(self, batch: Any, draft: _Draft) -> None:
        """Add all of the batch to the draft, or none of it."""
        changes = ChainMap[str, bytes]({}, draft.changes)
        ran: set[str] = set()

        def committed(name: str) -> bool:
            return name in ran or name in draft.transactions or name in self.store.transactions

        def read(address: str) -> bytes:
            return changes.get(address, self.store.get(address, self.store.head))

        for transaction in batch.transactions:
            name = transaction.header_signature
            context = Context(TransactionHeader.FromString(transaction.header), read)
            if committed(name):
                raise _Invalid(name, "the transaction is committed already")
            if not all(map(committed, context.header.dependencies)):
                raise Unavailable
            response = self.processors.execute(transaction, context)
            if response.status != response.OK:
                raise _Invalid(name, response.message)
            changes.update(context.changes)
            ran.add(name)
        draft.batches.append(batch)
        draft.transactions |= ran
        draft.changes |= changes.maps[0]
