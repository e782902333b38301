"""Gives each device that has work a courier, and each courier its turn."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from sigmote.coding import TextSpace
from sigmote.collect.courier import Courier
from sigmote.collect.journal import Journal
from sigmote.collect.keys import Keys
from sigmote.collect.routes import Route
from sigmote.delivery import Policy, locks
from sigmote.errors import SigmoteError
from sigmote.ledgers import Ledger
from sigmote.outbox import Outbox
from sigmote.readings import Readings

MAX_OPEN = 256
"""Couriers at one time, which bounds memory and connections. Further devices take turns."""
_TURN_S, _RETRY_S = 120, 15
_SLICE_S = 0.25


class Dispatch:
    """Only `feed`, `backlog` and `faults` may be called from other threads."""

    def __init__(
        self,
        folder: Path,
        ledger: Ledger,
        keys: Keys,
        journal: Journal,
        policy: Policy,
        log: Callable[[str], None],
    ) -> None:
        """`policy.gather_s` is how long rows wait in the journal for more of their device's."""
        self._folder, self._ledger, self._keys, self._journal = folder, ledger, keys, journal
        self._gather_s, self._log = policy.gather_s or 0, log
        self._policy = replace(
            policy, gather_s=None, former_key=locks.finder([keys.folder], keys.unlock_file)
        )
        self._open: dict[str, tuple[Courier, float]] = {}
        self._failed: dict[str, tuple[str, float]] = {}
        self._parked: dict[str, int] = {}
        """The backlogs of outboxes that had to be closed."""
        self._lock, self._space = threading.Lock(), TextSpace()
        self._due = dict.fromkeys(journal.devices(), 0.0)

    def feed(self, devices: set[str], after_s: float | None = None) -> None:
        due = time.monotonic() + (self._gather_s if after_s is None else after_s)
        with self._lock:
            for device in devices:
                self._due.setdefault(device, due)

    def step(self, stop: threading.Event) -> bool:
        """Whether the next step should follow soon."""
        now = time.monotonic()
        with self._lock:
            ready = [device for device, due in self._due.items() if due <= now]
        for device in ready:
            if stop.is_set() or time.monotonic() > now + _SLICE_S:
                break
            with self._guarding(device):
                self._hand_over(device)
        busy = time.monotonic() > now + _SLICE_S
        for device, (courier, _) in list(self._open.items()):
            with self._guarding(device):
                busy |= not stop.is_set() and courier.step()
        return busy

    def _hand_over(self, device: str) -> None:
        if not ((courier := self._courier(device)) and courier.can_take):
            return
        with self._lock:
            del self._due[device]
        if not courier.take_messages():
            self.feed({device}, 0)

    def store(self, device: str, file: Readings, route: Route, hear: Callable[[str], None]) -> bool:
        with self._guarding(device):
            courier = self._courier(device, at_once=True)
            return bool(courier and courier.take_file(file, route, hear))
        return False

    @contextmanager
    def _guarding(self, device: str) -> Iterator[None]:
        """One device's trouble holds up no other."""
        try:
            yield
        except (SigmoteError, OSError) as error:
            self._failed[device] = str(error), time.monotonic() + _RETRY_S
            self._close(device)

    def _courier(self, device: str, at_once: bool = False) -> Courier | None:
        if device in self._open:
            return self._open[device][0]
        if time.monotonic() < self._failed.get(device, ("", 0))[1] or not self._make_way(at_once):
            return None

        def notify(message: str) -> None:
            if not message.startswith(("Trying again", "Waiting for")):  # `faults` has those.
                self._log(f"{device}: {message}")

        key = self._keys.unlock(device)
        # An outbox looks through those beside it, which for a fleet in one folder takes minutes.
        (folder := self._folder / device).mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            outbox = stack.enter_context(Outbox(folder / "rows.outbox", space=self._space))
            courier = Courier(
                device, key, outbox, self._ledger, self._journal, self._policy, notify
            )
            stack.pop_all()
        self._open[device] = courier, time.monotonic()
        self._failed.pop(device, None)
        self._parked.pop(device, None)
        return courier

    def _make_way(self, at_once: bool) -> bool:
        if len(self._open) < MAX_OPEN:
            return True
        idle = (name for name, (each, _) in self._open.items() if each.settled)
        first, (_, since) = next(iter(self._open.items()))
        overdue = at_once or time.monotonic() - since > _TURN_S
        if device := next((name for name in idle if name not in self._due), overdue and first):
            self._close(device)
        return bool(device)

    def _close(self, device: str) -> None:
        courier, _ = self._open.pop(device, (None, 0))
        if courier:
            self._parked[device] = courier.backlog
            courier.close()
        if not (courier and courier.settled) or device in self._failed:
            with self._lock:  # To the end of the line.
                self._due[device] = self._due.pop(device, 0)

    def close(self) -> None:
        for device in list(self._open):
            with suppress(SigmoteError):
                self._close(device)

    def backlog(self) -> int:
        """The rows in outboxes that are not committed."""
        held = [courier.backlog for courier, _ in list(self._open.values())]
        return sum(held) + sum(list(self._parked.values()))

    def faults(self) -> list[str]:
        """Each once, with the devices that have it."""
        each = {name: courier.fault for name, (courier, _) in list(self._open.items())}
        each |= {name: fault for name, (fault, _) in list(self._failed.items())}
        devices: dict[str, list[str]] = {}
        for name in sorted(each):
            if fault := each[name]:
                devices.setdefault(fault, []).append(name)
        return [
            f"{names[0]}{f' and {len(names) - 1:,} more' * (len(names) > 1)}: {fault}"
            for fault, names in devices.items()
        ]
