"""Which devices have batches, and which sealed ones, on the ledger, by whatever way those came."""

import threading
import time
from collections.abc import Callable

from sigmote import batch
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger import Ethereum, contract
from sigmote.ethereum.ledger.finality import block_at
from sigmote.ethereum.ledger.rpc import well_formed
from sigmote.ledgers.base import Block
from sigmote.relay.store import Store
from sigmote.transport.web import Unreachable

_FACT, _SENDERS = "sealed", "senders"
_WAIT_S = 20
_KEPT_BLOCKS = 5000  # Whose logs any node has. reth may keep those of 10,064.
_AT_HASH, _AT_DEVICES, _ID_SIZE = 8, 40, 16


class SealedDevices:
    """Reads each block's events once for all devices, when one asks. Any thread may call."""

    def __init__(self, ledger: Ethereum, store: Store, notify: Callable[[str], None]) -> None:
        self._ledger, self._store, self._notify = ledger, store, notify
        self._lock = threading.Lock()
        saved = store.fact(_FACT) or b""
        self._devices = {
            saved[at : at + _ID_SIZE] for at in range(_AT_DEVICES, len(saved), _ID_SIZE)
        }
        ids = store.fact(_SENDERS) or b""
        self._senders = {ids[at : at + _ID_SIZE] for at in range(0, len(ids), _ID_SIZE)}
        block = Block(int.from_bytes(saved[:_AT_HASH]), "0x" + saved[_AT_HASH:_AT_DEVICES].hex())
        self._saved = block if saved else None
        """A final block up to which `_devices` is whole."""
        self._read: Block | None = None
        """A later one, which may be undone."""
        self._read_at = 0.0

    def has(
        self, device: bytes, final: Block | None, any_kind: bool, asked_at: float
    ) -> bool | None:
        """None if the node cannot show the registry's history."""
        if not self._lock.acquire(timeout=_WAIT_S):
            raise SigmoteError("the registry's history is still being read; devices will ask again")
        try:
            if self._read_at <= asked_at:  # One reading serves all who waited for it.
                began = time.monotonic()
                self._catch_up(final)
                self._read_at = began
        except Unreachable:
            raise
        except SigmoteError as error:
            self._notify(f"Cannot tell which devices seal their rows: {error}")
            return device in (self._senders if any_kind else self._devices) or None
        finally:
            self._lock.release()
        return device in (self._senders if any_kind else self._devices)

    @well_formed(passing=())
    def _catch_up(self, final: Block | None) -> None:
        rpc = self._ledger.rpc
        newest = block_at(rpc, "latest")
        if newest == self._read:
            return
        known = (each for each in (self._read, self._saved) if each)
        start = next((each for each in known if block_at(rpc, each.number) == each), None)
        if start is None and self._saved:  # A development chain has started afresh.
            self._devices, self._senders, self._saved = set(), set(), None
        if start and newest and newest.number - start.number > _KEPT_BLOCKS:
            self._ledger.dismiss_witnesses()
            self._ledger.streams()  # Fails if the node has dropped logs meanwhile.
        first = start.number + 1 if start else None
        for page in self._ledger.logs([contract.topic("Committed")], first):
            events = [contract.fields("Committed", log) for log in page]
            self._senders.update(e["device"] for e in events)
            self._devices.update(e["device"] for e in events if e["batch"][1] == batch.SEALED)
        self._read = newest
        if final and newest and final != self._saved and final.number <= newest.number:
            place = final.number.to_bytes(_AT_HASH) + bytes.fromhex(final.hash[2:])
            self._store.set_fact(_SENDERS, b"".join(self._senders))
            self._store.set_fact(_FACT, place + b"".join(self._devices))
            self._saved = final
