"""Answers a device: takes its batch, or says where its stream stands."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import takewhile

from sigmote import batch
from sigmote._core.native import Status
from sigmote.errors import InputError, SigmoteError
from sigmote.relay import plan, wire
from sigmote.relay.chain import Chain, Standing
from sigmote.relay.sealed import SealedDevices
from sigmote.relay.store import Queued, Store
from sigmote.relay.submitter import Submitter
from sigmote.relay.wire import Observation, Question, Refusal, Signed


@dataclass(frozen=True)
class Limits:
    queued: int = 64
    """Batches of one device that are not committed."""
    store_bytes: int = 1 << 30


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

    def answer(self, request: bytes) -> bytes:
        """May raise `TooLarge`."""
        try:
            parsed = wire.parse(request, self._domain)
            if isinstance(parsed, Signed):
                return self.take(parsed)
            if isinstance(parsed, Observation):
                return self._view(parsed)
            return wire.sealed(self._has_sealed(parsed.key, parsed.any_kind))
        except Refusal as refusal:
            return refusal.encode()
        except SigmoteError as error:
            self._complain(str(error))  # Its addresses and paths are not for strangers.
            return Refusal(Status.BUSY, "the relay's node or disk has failed").encode()

    def heads(self, question: Question) -> tuple[int, list[batch.Head]]:
        """The key's standing; the latest head, and those that the queued batches lead to."""
        standing = self._chain.standing(question)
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
        standing = self._chain.standing(asked.question)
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

    def _has_sealed(self, key: bytes, any_kind: bool) -> bool | None:
        with self._chain.held() as tip:
            (standing,) = self._chain.standings([Question(key, bytes(16))])
        if standing.status == Status.NOT_REGISTERED:
            return False
        # The queue first, since a batch leaves it only once it is on the ledger.
        queued = not any_kind and self._store.has_sealed(standing.device)
        return queued or self._sealed.has(standing.device, tip.final, any_kind)

    def take(self, signed: Signed) -> bytes:
        question = Question(signed.signer, signed.header.stream)
        standing = self._chain.standing(question)
        if standing.status != Status.OK:
            raise Refusal(standing.status)
        held = {each.after: each for each in self._store.stream(standing.device, question.stream)}
        known = held.get(batch.head_after(signed.batch))
        if known is None:
            if self._is_wanted(signed, question, held.values()):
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

    def _is_wanted(self, signed: Signed, question: Question, held: Collection[Queued]) -> bool:
        previous, after = signed.header.previous, batch.head_after(signed.batch)
        if any(each.after == previous and each.signer == signed.signer for each in held):
            return True
        # The batch before may have left the queue since `held` was read.
        standing = self._chain.standing(question)
        if previous.next < standing.latest.next:
            # Someone else has committed it. Its rows are worth keeping, and it may be undone.
            ours = after == standing.latest or any(each.header.previous == after for each in held)
            return ours and (signed.rows is not None or after.next > standing.final.next)
        if previous != standing.latest:
            raise Refusal(Status.STALE, "the batch does not continue its stream")
        return True

    def _queue(self, device: bytes, signed: Signed) -> None:
        if signed.rows is not None:
            try:
                wire.check_rows(signed.batch, signed.rows)
            except InputError as error:
                raise Refusal(Status.REFUSED, str(error)) from None
        if full := self._store.add(device, signed, self._limits.queued, self._limits.store_bytes):
            self._complain(f"refused a batch: {full}")
            raise Refusal(Status.POOL_FULL, full)
        self._submitter.wake()
