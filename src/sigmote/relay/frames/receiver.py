"""Frames in, acknowledgements out, whatever carries them.

if ask := receiver.receive(frame):
    send(receiver.answer(ask).frame)
"""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sigmote._core.native import Status
from sigmote.batch import Head
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.relay.desk import Desk
from sigmote.relay.frames import wire
from sigmote.relay.frames.sessions import Facts, Session, Sessions
from sigmote.relay.frames.wire import Ack, Asking, Frame, Hello, Run
from sigmote.relay.wire import Offer, Refusal, Signed, TooLarge, offer

_ASKS_REMEMBERED = 8


_Standing = tuple[int, list[Head]]
"""As `Desk.heads` gives it."""


class Ask(NamedTuple):
    """A device wants an acknowledgement. Only the answer to its newest ask is of much use."""

    session: Session
    asking: Asking
    repeated: bool
    """A copy of a recent one: not worth a downlink that is scarce."""

    @property
    def key(self) -> bytes:
        """The address of the device's key."""
        return self.session.question.key


class Answer(NamedTuple):
    frame: bytes
    """At most 51 bytes."""
    early: bool
    """The relay has all that the device sent, but not all is final: a later answer frees more."""
    busy: bool
    """It says only that the relay's node or disk is at fault."""


class Receiver:
    """Any thread may call. A call may wait for the node or the disk, and raises nothing."""

    def __init__(
        self, key: Key, domain: bytes, desk: Desk, store: Facts, complain: Callable[[str], None]
    ) -> None:
        self.sessions = Sessions(key, domain, store)
        self._desk, self._complain, self._lock = desk, complain, threading.Lock()

    def receive(self, frame: bytes) -> Ask | None:
        return self.receive_all([frame])[0]

    def answer(self, ask: Ask) -> Answer:
        """As things stand now, so call it as late as the transport allows."""
        return self.answer_all([ask])[0]

    def receive_all(self, frames: Sequence[bytes]) -> list[Ask | None]:
        with self._lock:
            arrivals = [self._identify(frame) for frame in frames]
            found = [pair for each in arrivals for pair in each]
            with self._trying():
                self._admit([*{session: None for session, _ in found if not session.is_member}])
            whole = {s: None for s, f in found if s.is_member and f.piece and s.pieces.add(f.piece)}
            if whole:
                with self._trying(), self._desk.round([each.question for each in whole]):
                    self._hand_over(whole)
            for session, _ in found:
                self.sessions.account(session)
            asks = [[ask for pair in each if (ask := _ask(*pair))] for each in arrivals]
        return [each[-1] if each else None for each in asks]

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except SigmoteError as error:
            self._complain(str(error))

    def _identify(self, frame: bytes) -> list[tuple[Session, Frame]]:
        """A hello stands for the frames that came before it."""
        parsed = wire.parse(frame)
        if isinstance(parsed, Hello):
            parked = self.sessions.greet(parsed, frame)
            if parked is None:
                self._complain(
                    "a device's hello has the wrong tag; check its relay key, chain id and contract"
                )
            return [pair for early in parked or () for pair in self._find(wire.parse(early), early)]
        found = self._find(parsed, frame)
        if parsed and not found:
            self.sessions.park(frame)
        return found

    def _find(self, parsed: object, frame: bytes) -> list[tuple[Session, Frame]]:
        if isinstance(parsed, Frame) and (session := self.sessions.find(parsed.handle, frame)):
            return [(session, parsed)]
        return []

    def _admit(self, guests: Sequence[Session]) -> None:
        if guests:
            with self._desk.round([each.question for each in guests]):
                for guest in guests:
                    if self._desk.heads(guest.question)[0] == Status.OK:
                        self.sessions.admit(guest)

    def _hand_over(self, sessions: Iterable[Session]) -> dict[Session, _Standing]:
        """The sessions go in step, so that their signatures are checked together."""
        running = {each: self._offers(each) for each in sessions}
        verdicts: list[Signed | None] = [None] * len(running)
        standings = {}
        while running:
            claims = []
            for (session, offers), verdict in zip([*running.items()], verdicts, strict=True):
                try:
                    claims.append(
                        (offers.send(verdict), (session.public_key, session.question.key))
                    )
                except StopIteration as end:
                    standings[session] = end.value
                    del running[session]
            verdicts = self._desk.signers.verify(claims)
        return standings

    def _offers(self, session: Session) -> Generator[Offer, Signed | None, _Standing]:
        """Gives the desk each whole message whose place is known, once it is sent back signed."""
        pieces = session.pieces
        status, heads = self._desk.heads(session.question)
        latest = heads[0].next
        pieces.keep_from(latest, heads[-1].next)
        for first, name, message in pieces.whole(latest) if status == Status.OK else ():
            place = next((at for at, head in enumerate(heads) if head.next == first), None)
            if place is None:
                continue
            found = None
            with suppress(InputError):
                data = message.batch(session.hello.stream, heads[place])
                found = yield offer(message.signature, data)
            if found is None:
                pieces.drop(name)  # A piece was false, or it extends a batch that did not land.
                continue
            try:
                self._desk.take(found)
            except TooLarge:
                return Status.OVERSIZED, heads
            except Refusal as refusal:
                return Status.OK if refusal.status == Status.STALE else refusal.status, heads
            pieces.spend(name)
            heads[place + 1 :] = [found.after]
        return status, heads

    def answer_all(self, asks: Sequence[Ask]) -> list[Answer]:
        sessions = [*{ask.session: None for ask in asks}]
        with self._lock, self._trying():
            if not asks:
                return []
            questions = [each.question for each in sessions]
            with self._desk.round(questions, watched=questions):
                standings = self._hand_over(sessions)
                answers = [self._acknowledge(ask, *standings[ask.session]) for ask in asks]
            for session in sessions:
                self.sessions.account(session)
            return answers
        return [_busy(ask) for ask in asks]

    def _acknowledge(self, ask: Ask, status: int, heads: list[Head]) -> Answer:
        session, asking = ask.session, ask.asking
        try:
            final = self._desk.final(session.question)
        except Refusal:
            return _busy(ask)
        held, tip = max(heads[-1].next, final.next), wire.widen(asking.tip, heads[0].next)
        runs = [Run(held - final.next, 0), *session.pieces.lacks(held, tip)]
        lacks = wire.write_lacks(runs)
        ack = Ack(asking.number, status, session.loss.sixteenths, final, final != heads[-1], lacks)
        early = status == Status.OK and not lacks and final.next < tip
        return Answer(ack.encode(session.tagger), early, status == Status.BUSY)


def _ask(session: Session, frame: Frame) -> Ask | None:
    if frame.asking is None:
        return None
    repeated = frame.asking in session.asked
    if not repeated:
        session.asked = (*session.asked, frame.asking)[-_ASKS_REMEMBERED:]
    return Ask(session, frame.asking, repeated)


def _busy(ask: Ask) -> Answer:
    ack = Ack(ask.asking.number, Status.BUSY, ask.session.loss.sixteenths)
    return Answer(ack.encode(ask.session.tagger), early=False, busy=True)
