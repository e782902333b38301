"""Sees to it that an outbox can account for every row that its device has on the ledger.

It may have been lost and made anew, or be an old copy, or the device may have another.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from sigmote.delivery import note, past
from sigmote.delivery.client import Client, DeliveryError, Policy
from sigmote.delivery.gate import Gate, Refused
from sigmote.delivery.learning import Learner, Ranges, borrow, read_heads, write_off
from sigmote.delivery.memory import Memory
from sigmote.errors import SigmoteError

if TYPE_CHECKING:
    from sigmote.keystore import Key
    from sigmote.ledgers import Ledger

_UNKNOWN_STREAM = bytes(16)
_MANY_ROWS = 10_000


class Accounts:
    def __init__(
        self,
        ledger: Ledger,
        key: Key,
        memory: Memory,
        gate: Gate,
        client: Client,
        policy: Policy,
        again: bool,
        notify: Callable[[str], None],
    ) -> None:
        self._ledger, self._key, self._memory, self._gate = ledger, key, memory, gate
        self._policy, self.again, self._notify = policy, again, notify
        self._outbox, self._client = memory.outbox, client
        self._streams = [self._outbox.stream, self._outbox.current_stream]
        self._cause, self._tried, self._asked = "", False, False
        self._learner = Learner(memory)
        self.can_open = bool(policy.readers) and not policy.in_clear
        """Whether it may read the device's sealed rows. An outbox in clear has no lock for them."""

    def before_pending(self) -> set[int]:
        """Returns the pending rows that have reached the ledger through another outbox."""
        outbox = self._outbox
        if len(outbox.pages) and outbox.confirmed.next < outbox.next and self._ledger.settings.rpc:
            self._compare()
        return self._learner.doubled

    def before_storing(self) -> None:
        """Call it before the first row with a time. A node that is away loses no row."""
        if not self._tried:
            self._tried = True
            self._memory.keep(blind=not self.settle())

    def accept_unread(self) -> None:
        if self._memory.other_locks:
            self._start_afresh()
        self.before_storing()

    def _start_afresh(self) -> None:
        self._memory.forget()
        self._memory.catch_up(self._gate.publisher.signs_text)

    def on_contact(self, patient: bool) -> None:
        """Before rows leave that were stored while nobody could be asked."""
        if not self._memory.state.blind or self._asked:
            return
        known = len(self._learner.doubled)
        self._memory.keep(blind=not self.settle())
        if len(self._learner.doubled) > known and not patient:
            self._memory.forget()  # So that the next run finds them too, and leaves them out.
            raise DeliveryError(
                "the ledger, which could not be asked at first, has some of these rows already; "
                "send again, which leaves them out",
                "unchecked",
            )

    def settle(self) -> bool:
        """False if nobody could say what the device has. Raises `Refused` if it has rows that the
        outbox knows nothing of, and cannot read."""
        if (heads := self._compare()) is None:
            return False
        self._asked = True
        unread = {
            name: [each for each in ranges if not self._memory.is_old(name, each)]
            for name, ranges in self._unaccounted(heads).items()
            if not (self._policy.in_clear and name in self._learner.sealed)
        }
        if self.again:
            write_off(self._memory, unread)
        elif any(unread.values()):
            raise self._refusal(unread)
        return True

    def _compare(self) -> dict[bytes, int] | None:
        """Learns what can be learned. Returns how far each of the device's streams has come."""
        settings = self._ledger.settings
        if not self._client.reach():
            return None
        try:
            if settings.rpc or not settings.relay:
                return self._read()
            self._cause = "a relay does not show them"
        except SigmoteError as error:
            self._cause = error.cause
        with suppress(SigmoteError):
            if settings.relay:
                return self._ask_relay()
        if not self._asked:
            self._notify(f"Warning: cannot see what else this device has sent: {self._cause}.")
        self._asked = True
        return None

    def _unaccounted(self, heads: dict[bytes, int]) -> Ranges:
        found = ((name, self._memory.unaccounted(name, head)) for name, head in heads.items())
        return {name: ranges for name, ranges in found if ranges}

    def _read(self) -> dict[bytes, int]:
        ledger, memory, self._cause = self._ledger, self._memory, ""
        known = note.read(self._outbox).device
        device = bytes.fromhex(known) if known else past.ask(ledger, self._key).device
        note.remember(self._outbox, device=device.hex())
        heads, self._gate.heads = self._gate.heads, None
        heads = read_heads(ledger, device) if heads is None else heads
        closed = bool(self._policy.encrypt_to and not self.can_open)
        if self._is_stale(heads) and not closed:
            self._start_afresh()
        wanted = {
            name: [each for each in ranges if not (closed and memory.is_old(name, each))]
            for name, ranges in self._unaccounted(heads).items()
        }
        if (rows := sum(len(each) for some in wanted.values() for each in some)) > _MANY_ROWS:
            self._notify(f"Reading {rows:,} rows from the ledger that the outbox does not know.")
        try:
            if rows:
                opens = self._policy.readers if self.can_open else None
                readers = opens() if opens else ()
                self._learner.read(ledger, device, wanted, readers)
        except SigmoteError as error:
            self._cause = error.cause
        return heads

    def _is_stale(self, heads: dict[bytes, int]) -> bool:
        """Whether the memory may have rows that will never be on the ledger, or has lost some, or
        the key to them."""
        memory = self._memory
        undone = any(stop > heads.get(name, 0) for name, stop in memory.read_up_to().items())
        shut = memory.other_locks and not memory.has_shut_marks  # The ledger has no marks.
        return undone or bool(shut or memory.damaged) or self._outbox.lost > memory.state.lost

    def _ask_relay(self) -> dict[bytes, int]:
        """A relay tells how far a stream has come, but lists none."""
        outbox = self._outbox
        is_new = not (outbox.confirmed.next or self._memory.read_up_to())
        ask = cache(partial(past.Relayed, self._ledger.settings, self._key))
        for other in () if is_new else self._gate.kin(None):
            with suppress(SigmoteError):  # It may be amid a write.
                borrow(self._memory, other.path, lambda name: ask().head(name))
        if not is_new and outbox.current_stream == outbox.stream:
            return {outbox.stream: self._client.latest}
        relay = ask()
        others = [each.stream for each in self._gate.kin(relay)] if is_new else []
        heads = {name: relay.head(name) for name in {*self._streams, *others}}
        if is_new and not any(heads.values()) and relay.has_rows():
            heads[_UNKNOWN_STREAM] = 1
        if relay.search().sealed:
            self._learner.sealed.update(heads)
        return heads

    def _refusal(self, unread: Ranges) -> Refused:
        sealed = bool(self._learner.sealed)
        old = next((each.path for each in self._gate.kin(None) if unread.get(each.stream)), None)
        cause = self._cause or ("they are sealed" if sealed else "the node does not show them all")
        reading = (
            "give their key with `decrypt_with=`"
            if sealed
            else "give the `rpc=` or `relay=` that has them"
        )
        return Refused(
            f"the ledger has rows of this device that {self._outbox.path} cannot account for, and "
            f"they cannot be read to compare: {cause}",
            f"go on with `outbox={old or 'and the one that sent them'}`, or {reading}, "
            "or give `again=True`, which sends regardless, and without a file only accepts them",
        )
