"""Answers a device: takes its batch, or says where its stream stands."""

from collections.abc import Callable
from dataclasses import dataclass

from sigmote import batch, merkle
from sigmote.errors import InputError, SigmoteError
from sigmote.native import lib
from sigmote.relay import wire
from sigmote.relay.chain import Chain, Standing
from sigmote.relay.store import Store
from sigmote.relay.submitter import Submitter
from sigmote.relay.wire import Question, Refusal, Signed


@dataclass(frozen=True)
class Limits:
    queued: int = 64
    """Batches of one device that are not settled."""
    store_bytes: int = 1 << 30


class Desk:
    def __init__(
        self,
        chain: Chain,
        store: Store,
        submitter: Submitter,
        limits: Limits,
        complain: Callable[[str], None],
    ) -> None:
        self._chain, self._store, self._submitter = chain, store, submitter
        self._limits, self._complain = limits, complain
        self._domain = wire.domain(chain.id, chain.contract)

    def answer(self, request: bytes) -> bytes:
        try:
            parsed = wire.parse(request, self._domain)
            return self._take(parsed) if isinstance(parsed, Signed) else self._view(parsed)
        except Refusal as refusal:
            return refusal.encode()
        except SigmoteError as error:
            self._complain(str(error))  # Its addresses and paths are not for strangers.
            return Refusal(lib.SIGMOTE_ERR_BUSY, "the relay's node or disk has failed").encode()

    def _view(self, question: Question) -> bytes:
        standing = self._chain.standing(question)
        return wire.view(standing.status, standing.height, standing.latest, standing.settled)

    def _take(self, signed: Signed) -> bytes:
        question, after = (
            Question(signed.signer, signed.header.stream),
            batch.head_after(signed.batch),
        )
        standing = self._chain.standing(question)
        if standing.status != lib.SIGMOTE_OK:
            raise Refusal(standing.status)
        if self._store.has(signed.signer, standing.device, after):
            if self._submitter.stalled:
                raise Refusal(lib.SIGMOTE_ERR_BUSY, "the relay cannot submit; its log says why")
        elif self._is_wanted(signed, question, standing):
            self._queue(standing.device, signed)
        return wire.taken()

    def _is_wanted(self, signed: Signed, question: Question, standing: Standing) -> bool:
        previous = signed.header.previous
        if self._store.has(signed.signer, standing.device, previous):
            return True
        # The batch before may have left the queue since `standing` was read.
        latest = self._chain.standing(question).latest
        if previous.next < latest.next:
            # Rows are worth keeping even if someone else has committed their root.
            return signed.rows is not None and batch.head_after(signed.batch) == latest
        if previous != latest:
            raise Refusal(lib.SIGMOTE_ERR_STALE, "the batch does not continue its stream")
        return True

    def _queue(self, device: bytes, signed: Signed) -> None:
        if signed.rows is not None:
            _check_rows(signed, signed.rows)
        if full := self._store.add(device, signed, self._limits.queued, self._limits.store_bytes):
            self._complain(f"refused a batch: {full}")
            raise Refusal(lib.SIGMOTE_ERR_POOL_FULL, full)
        self._submitter.wake()


def _check_rows(signed: Signed, rows: bytes) -> None:
    try:
        root = merkle.Tree(signed.header, rows).root
    except InputError as error:
        raise Refusal(lib.SIGMOTE_ERR_REFUSED, str(error)) from None
    if root != signed.batch[batch.HEADER_SIZE :]:
        raise Refusal(lib.SIGMOTE_ERR_REFUSED, "the rows do not match their root")
