"""Answers devices: takes their batches, or says where their streams stand.

It works in rounds. All requests of one share a call of the verifier, a few of the node, and one
write to the disk.
"""

import functools
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from sigmote import batch
from sigmote._core.native import Status
from sigmote.devices import ids
from sigmote.errors import InputError, SigmoteError
from sigmote.relay import plan, turns, wire
from sigmote.relay.chain import Chain, Standing
from sigmote.relay.limits import Allowances, Limits
from sigmote.relay.sealed import SealedDevices
from sigmote.relay.signers import Signers
from sigmote.relay.store import Queued, Store
from sigmote.relay.submitter import Submitter
from sigmote.relay.wire import Observation, Offer, Question, Refusal, SealedQuestion, Signed

_FAILED = Refusal(Status.BUSY, "the relay's node or disk has failed").encode()
_CROWDED = Refusal(Status.BUSY, "the relay has too many new keys to look up").encode()
_UNSIGNED = Refusal(Status.REFUSED, "no key has made that signature").encode()

_ROWS_A_BATCH = 100

_Request = Offer | Signed | Observation | SealedQuestion


class Desk:
    def __init__(
        self,
        chain: Chain,
        store: Store,
        submitter: Submitter,
        sealed: SealedDevices,
        limits: Limits,
        complain: Callable[[str], None],
    ) -> None:
        self._chain, self._store, self._submitter = chain, store, submitter
        self._sealed, self._limits, self._complain = sealed, limits, complain
        self._domain = wire.domain(chain.id, chain.contract)
        self.signers, self.allowances = Signers(self._domain), Allowances(limits)
        self.seen: dict[bytes, float] = {}
        """When each device last offered a new batch."""
        self.taken = self.limited = 0

    @property
    def free_bytes(self) -> int:
        return self._limits.store_bytes - self._store.size

    @contextmanager
    def round(
        self, questions: Sequence[Question], watched: Collection[Question] = ()
    ) -> Iterator[None]:
        """For `heads`, `final` and `take`. No device may be told anything before it ends.

        Only the `watched` are sure to learn all that is final.
        """
        with self._chain.held(questions):
            self._chain.standings(questions, set(questions).difference(watched))
            with self._store.together():
                yield

    def answer(self, requests: Sequence[bytes]) -> list[bytes | None]:
        """None for a batch that its device must split.

        Those that `wire.needs_history` are slow, and must come in calls of their own.
        """
        asked = self._identify([self._parse(each) for each in requests])
        began, questions = time.monotonic(), [q for each in asked if (q := _question(each))]
        try:
            if not questions:
                return [self._reply(each, began) for each in asked]
            watched = [each.question for each in asked if isinstance(each, Observation)]
            with self.round(questions, watched):
                # Anyone may repeat a question, and a long stream makes it dear.
                view = functools.cache(functools.partial(self._reply, began=began))
                return [
                    view(each) if isinstance(each, Observation) else self._reply(each, began)
                    for each in asked
                ]
        except SigmoteError as error:
            self._complain(str(error))  # Its addresses and paths are not for strangers.
            return [each if isinstance(each, bytes) else _FAILED for each in asked]

    def _parse(self, request: bytes) -> _Request | bytes:
        try:
            return wire.parse(request, self._domain)
        except Refusal as refusal:
            return refusal.encode()

    def _identify(self, asked: list[_Request | bytes]) -> list[_Request | bytes]:
        offers = {at: each for at, each in enumerate(asked) if isinstance(each, Offer)}
        claims = {
            at: (each, key)
            for at, each in offers.items()
            if (key := self.signers.key_of(each.header.stream))
        }
        for at, signed in zip(claims, self.signers.verify([*claims.values()]), strict=True):
            if signed:
                asked[at] = signed
                del offers[at]
        # Each of the rest costs a call of the node, even if it only borrows a known stream's name.
        for number, (at, offer) in enumerate(offers.items()):
            has_turn = number < turns.STRANGERS_A_ROUND
            asked[at] = (self.signers.recover(offer) or _UNSIGNED) if has_turn else _CROWDED
        return asked

    def _reply(self, asked: _Request | bytes, began: float) -> bytes | None:
        try:
            if isinstance(asked, Signed):
                return self.take(asked)
            if isinstance(asked, Observation):
                return self._view(asked)
            if isinstance(asked, SealedQuestion):
                return wire.sealed(self._has_sealed(asked, began))
        except Refusal as refusal:
            return refusal.encode()
        except wire.TooLarge:
            return None
        assert isinstance(asked, bytes)
        return asked

    def heads(self, question: Question) -> tuple[int, list[batch.Head]]:
        """The key's standing; the latest head, and those that the queued batches lead to."""
        standing = self._chain.known(question)
        held = self._store.stream(standing.device, question.stream)
        due = plan.due([each for each in held if each.signer == question.key], standing)
        sendable = takewhile(lambda each: each.sendable, due)
        return standing.status, [standing.latest, *(each.after for each in sendable)]

    def final(self, question: Question) -> batch.Head:
        """The head up to which the device is about to be told to free its rows."""
        return self._observe(Observation(question, with_finality=True))[1][-1]

    def _view(self, asked: Observation) -> bytes:
        standing, heads = self._observe(asked)
        reply = wire.view(standing.status, standing.height, *heads)
        return reply + standing.device * asked.with_finality

    def _observe(self, asked: Observation) -> tuple[Standing, list[batch.Head]]:
        standing = self._chain.known(asked.question)
        held = self._store.stream(standing.device, asked.question.stream)
        if any(each.released for each in plan.due(held, standing)):
            # A device that has freed those rows would take this head for a fork.
            raise Refusal(Status.BUSY, "the ledger undid batches; they are going again")
        heads = [standing.latest, standing.settled] + [standing.final] * asked.with_finality
        committed = plan.committed(held, standing.latest)
        damaged = self._store.acknowledge(committed, heads[-1].next, asked.with_finality)
        if damaged:  # Seeing it uncommitted, the device keeps it and sends it again.
            heads = [min(damaged.header.previous, head, key=lambda h: h.next) for head in heads]
        return standing, heads

    def _has_sealed(self, asked: SealedQuestion, began: float) -> bool | None:
        question, any_kind = Question(asked.key, bytes(16)), asked.any_kind
        with self._chain.held([question]) as tip:
            standing = self._chain.known(question)
        if standing.status == Status.NOT_REGISTERED:
            return False
        # The queue first, since a batch leaves it only once it is on the ledger.
        queued = not any_kind and self._store.has_sealed(standing.device)
        return queued or self._sealed.has(standing.device, tip.final, any_kind, began)

    def take(self, signed: Signed) -> bytes:
        question = Question(signed.signer, signed.header.stream)
        standing = self._chain.known(question)
        if standing.status != Status.OK:
            raise Refusal(standing.status)
        self.signers.remember(signed)
        held = {each.after: each for each in self._store.stream(standing.device, question.stream)}
        known = held.get(signed.after)
        if known is None:
            if self._is_wanted(signed, standing, held.values()):
                self._allow(standing.device)
                self._queue(standing.device, signed)
        elif known.damaged or known.signer != signed.signer:
            self._queue(standing.device, signed)
        elif known.final and known.header.first >= standing.latest.next:
            self._queue(standing.device, signed)  # Even a final block was undone.
        elif known.oversized:
            if signed.header.count > 1 and signed.header.kind != batch.GAP and not signed.rows:
                raise wire.TooLarge
            known.oversized = False  # It cannot be made smaller, but the node's limit may rise.
            self._submitter.wake()
        elif self._submitter.stalled:
            raise Refusal(Status.BUSY, "the relay cannot submit; its log says why")
        return wire.taken()

    def _is_wanted(self, signed: Signed, standing: Standing, held: Collection[Queued]) -> bool:
        previous, after = signed.header.previous, signed.after
        if any(each.after == previous and each.signer == signed.signer for each in held):
            return True
        if previous.next < standing.latest.next:
            # Someone else has committed it. Its rows are worth keeping, and it may be undone.
            ours = after == standing.latest or any(each.header.previous == after for each in held)
            return ours and (signed.rows is not None or after.next > standing.final.next)
        if previous != standing.latest:
            raise Refusal(Status.STALE, "the batch does not continue its stream")
        return True

    def _allow(self, device: bytes) -> None:
        self.seen[device] = time.time()
        if reason := self.allowances.bar(device, self.free_bytes):
            raise self._put_off(device, reason)

    def _put_off(self, device: bytes, reason: str) -> Refusal:
        self.limited += 1
        self._complain(f"Put off a batch of {ids.show(device)}: {reason}")
        return Refusal(Status.POOL_FULL, reason)

    def _queue(self, device: bytes, signed: Signed) -> None:
        if signed.rows is not None:
            try:
                wire.check_rows(signed.batch, signed.rows)
            except InputError as error:
                # The check took long, and holds everyone up.
                self.allowances.charge(device, batches=1 + signed.header.count / _ROWS_A_BATCH)
                raise Refusal(Status.REFUSED, str(error)) from None
        if full := self._store.add(device, signed, self._limits.queued, self._limits.store_bytes):
            raise self._put_off(device, full)
        gas = plan.rough_gas(len(signed.batch) + wire.SIGNATURE_SIZE, signed.header.kind)
        self.allowances.charge(device, gas=gas, kept=len(signed.rows or b""))
        self.taken += 1
        self._submitter.wake()


def _question(asked: _Request | bytes) -> Question | None:
    if isinstance(asked, Signed):
        return Question(asked.signer, asked.header.stream)
    return asked.question if isinstance(asked, Observation) else None
