"""Frames in, acknowledgements out, whatever carries them.

if ask := receiver.receive(frame):
    send(receiver.answer(ask).frame)
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from sigmote._core.native import Status
from sigmote.batch import Head, head_after
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.relay.frames import wire
from sigmote.relay.frames.sessions import Facts, Session, Sessions
from sigmote.relay.frames.wire import Ack, Asking, Frame, Hello, Message, Run
from sigmote.relay.wire import Question, Refusal, Signed, TooLarge, signed

_ASKS_REMEMBERED = 8


class Desk(Protocol):
    """Each may raise `Refusal` or `SigmoteError`."""

    def heads(self, question: Question) -> tuple[int, list[Head]]:
        """The key's standing; the latest head, and those that the queued batches lead to."""

    def final(self, question: Question) -> Head:
        """The head up to which the device is about to be told to free its rows."""

    def take(self, signed: Signed) -> object:
        """May also raise `TooLarge`."""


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


class Receiver:
    """Any thread may call. A call may wait for the node or the disk, and raises nothing."""

    def __init__(
        self, key: Key, domain: bytes, desk: Desk, store: Facts, complain: Callable[[str], None]
    ) -> None:
        self.sessions = Sessions(key, domain, store)
        self._domain, self._desk, self._complain = domain, desk, complain

    def receive(self, frame: bytes) -> Ask | None:
        parsed = wire.parse(frame)
        if isinstance(parsed, Hello):
            return self._greet(parsed, frame)
        if parsed is None:
            return None
        if session := self.sessions.find(parsed.handle, frame):
            return self._accept(session, parsed)
        self.sessions.park(frame)
        return None

    def _greet(self, hello: Hello, frame: bytes) -> Ask | None:
        parked = self.sessions.greet(hello, frame)
        if parked is None:
            self._complain(
                "a device's hello has the wrong tag; check its relay key, chain id and contract"
            )
        ask = None
        for early in parked or ():
            parsed = wire.parse(early)
            if isinstance(parsed, Frame) and (session := self.sessions.find(parsed.handle, early)):
                ask = self._accept(session, parsed) or ask
        return ask

    def _accept(self, session: Session, frame: Frame) -> Ask | None:
        with session.lock:
            try:
                if not session.is_member and self._desk.heads(session.question)[0] == Status.OK:
                    self.sessions.admit(session)
                if session.is_member and frame.piece and session.pieces.add(frame.piece):
                    self._hand_over(session)
            except Refusal:
                pass  # The answer meets it again, and tells the device.
            except SigmoteError as error:
                self._complain(str(error))
            self.sessions.account(session)
            if frame.asking is None:
                return None
            repeated = frame.asking in session.asked
            if not repeated:
                session.asked = (*session.asked, frame.asking)[-_ASKS_REMEMBERED:]
            return Ask(session, frame.asking, repeated)

    def _hand_over(self, session: Session) -> tuple[int, list[Head]]:
        """Gives the desk each whole message whose place is known. Returns as `Desk.heads` does."""
        pieces = session.pieces
        status, heads = self._desk.heads(session.question)
        latest = heads[0].next
        pieces.keep_from(latest, heads[-1].next)
        for first, name, message in pieces.whole(latest) if status == Status.OK else ():
            place = next((at for at, head in enumerate(heads) if head.next == first), None)
            if place is None:
                continue
            if (found := self._rebuild(session, message, heads[place])) is None:
                pieces.drop(name)  # A piece was false, or it extends a batch that did not land.
                continue
            try:
                self._desk.take(found)
            except TooLarge:
                return Status.OVERSIZED, heads
            except Refusal as refusal:
                return Status.OK if refusal.status == Status.STALE else refusal.status, heads
            pieces.spend(name)
            heads[place + 1 :] = [head_after(found.batch)]
        return status, heads

    def _rebuild(self, session: Session, message: Message, previous: Head) -> Signed | None:
        try:
            data = message.batch(session.hello.stream, previous)
            found = signed(message.signature, data, self._domain)
        except InputError:
            return None
        return found if found.signer == session.question.key else None

    def answer(self, ask: Ask) -> Answer:
        """As things stand now, so call it as late as the transport allows."""
        session = ask.session
        with session.lock:
            try:
                ack, early = self._acknowledge(session, ask.asking)
            except (Refusal, SigmoteError) as error:
                if isinstance(error, SigmoteError):
                    self._complain(str(error))
                ack, early = Ack(ask.asking.number, Status.BUSY, session.loss.sixteenths), False
            self.sessions.account(session)
        return Answer(ack.encode(session.tagger), early)

    def _acknowledge(self, session: Session, asking: Asking) -> tuple[Ack, bool]:
        status, heads = self._hand_over(session)
        final = self._desk.final(session.question)
        held, tip = max(heads[-1].next, final.next), wire.widen(asking.tip, heads[0].next)
        runs = [Run(held - final.next, 0), *session.pieces.lacks(held, tip)]
        lacks = wire.write_lacks(runs)
        ack = Ack(asking.number, status, session.loss.sixteenths, final, final != heads[-1], lacks)
        return ack, status == Status.OK and not lacks and final.next < tip
