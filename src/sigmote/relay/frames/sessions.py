"""Which key and stream a frame comes from.

A hello only makes a guest, of which few are kept. A guest becomes a member, which is stored, once a
further frame has its tag and the registry knows its key. So a stranger can displace no member.
"""

import threading
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from sigmote import ecdsa
from sigmote.errors import InputError
from sigmote.ethereum import native
from sigmote.keystore import Key
from sigmote.relay.frames import wire
from sigmote.relay.frames.pieces import Loss, Pieces
from sigmote.relay.frames.wire import Asking, Hello, Tagger
from sigmote.relay.wire import Question

MAX_GUESTS, MAX_GUESTS_A_HANDLE, MAX_STREAMS_A_KEY = 4096, 4, 4
MAX_PARKED = 2048
MAX_HELD_BYTES = 64 << 20
FACT = "frames "
_KEY_SIZE, _STREAM_SIZE = 33, 16


class Facts(Protocol):
    def facts(self, prefix: str) -> Mapping[str, bytes]: ...

    def set_fact(self, name: str, value: bytes) -> None: ...


@dataclass(eq=False)
class Session:
    hello: Hello
    public_key: bytes
    question: Question
    tagger: Tagger
    is_member: bool = False
    loss: Loss = field(default_factory=Loss)
    pieces: Pieces = field(init=False)
    asked: tuple[Asking, ...] = ()
    """The last few."""

    def __post_init__(self) -> None:
        self.pieces = Pieces(self.loss)


class Sessions:
    """Any thread may call."""

    def __init__(self, key: Key, domain: bytes, store: Facts) -> None:
        self._key, self._domain, self._store = key, domain, store
        self._lock = threading.Lock()
        self._by_handle: dict[bytes, tuple[Session, ...]] = {}
        self._guests: dict[Hello, Session] = {}
        self._members: dict[bytes, list[Session]] = defaultdict(list)
        self._parked: deque[bytes] = deque(maxlen=MAX_PARKED)
        self._holders: dict[Session, int] = {}
        self.held_bytes = 0
        for fact in store.facts(FACT).values():
            for at in range(_KEY_SIZE, len(fact), _STREAM_SIZE):
                hello = Hello(fact[:_KEY_SIZE], fact[at : at + _STREAM_SIZE])
                session = self._open(hello)
                session.is_member = True
                self._members[hello.key].append(session)
                self._list(session)

    def _open(self, hello: Hello) -> Session:
        public_key = ecdsa.convert_public_key("secp256k1", hello.key)
        secret = ecdsa.ecdh("secp256k1", self._key.secret, public_key)
        question = Question(native.address(public_key), hello.stream)
        tagger = Tagger(wire.tag_key(secret, self._domain), hello.stream)
        return Session(hello, public_key, question, tagger)

    def _list(self, session: Session) -> None:
        handle = session.tagger.handle()
        self._by_handle[handle] = (*self._by_handle.get(handle, ()), session)

    def _forget(self, session: Session) -> None:
        handle = session.tagger.handle()
        self._by_handle[handle] = tuple(s for s in self._by_handle[handle] if s is not session)
        self._guests.pop(session.hello, None)
        session.is_member = False
        self.held_bytes -= self._holders.pop(session, 0)

    def _knows(self, hello: Hello) -> bool:
        return hello in self._guests or any(
            each.hello == hello for each in self._members.get(hello.key, ())
        )

    def greet(self, hello: Hello, frame: bytes) -> list[bytes] | None:
        """The frames that came before it and may be its device's. None if its tag is wrong."""
        with self._lock:
            if self._knows(hello):
                return []
        try:
            session = self._open(hello)
        except InputError:
            return None
        if not session.tagger.made(frame):
            return None
        handle = session.tagger.handle()
        with self._lock:
            if self._knows(hello):
                return []
            rivals = [each for each in self._by_handle.get(handle, ()) if not each.is_member]
            if len(rivals) >= MAX_GUESTS_A_HANDLE:
                self._forget(rivals[0])
            if len(self._guests) >= MAX_GUESTS:
                self._forget(next(iter(self._guests.values())))
            self._guests[hello] = session
            self._list(session)
            return [each for each in self._parked if each[1:3] == handle]

    def find(self, handle: bytes, frame: bytes) -> Session | None:
        return next((s for s in self._by_handle.get(handle, ()) if s.tagger.made(frame)), None)

    def park(self, frame: bytes) -> None:
        """Its hello may be on the way."""
        with self._lock:
            self._parked.append(frame)

    def admit(self, session: Session) -> None:
        with self._lock:
            if self._guests.get(session.hello) is not session:
                return
            members = [*self._members[session.hello.key], session]
            kept = members[-MAX_STREAMS_A_KEY:]
            streams = b"".join(each.hello.stream for each in kept)
            self._store.set_fact(FACT + session.question.key.hex(), session.hello.key + streams)
            for old in members[:-MAX_STREAMS_A_KEY]:
                self._forget(old)
            self._members[session.hello.key] = kept
            del self._guests[session.hello]
            session.is_member = True

    def account(self, session: Session) -> None:
        """After its pieces have changed. Past the limit, those that have waited longest go: their
        devices still have the rows."""
        with self._lock:
            size = session.pieces.size
            self.held_bytes += size - self._holders.pop(session, 0)
            if size:
                self._holders[session] = size
            while self.held_bytes > MAX_HELD_BYTES:
                oldest = next(iter(self._holders))
                self.held_bytes -= self._holders.pop(oldest)
                oldest.pieces = Pieces(oldest.loss)
