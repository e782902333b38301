"""Puts a relay together.

with service.start(settings, payer, service.Options(Path("relay.db"))) as relay:
    relay.run()
"""

import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sigmote import ledgers
from sigmote.errors import InputError
from sigmote.ethereum.ledger import Ethereum
from sigmote.keystore import Key
from sigmote.relay import wire
from sigmote.relay.chain import Chain
from sigmote.relay.desk import Desk, Limits
from sigmote.relay.frames import key
from sigmote.relay.frames.receiver import Receiver
from sigmote.relay.sealed import SealedDevices
from sigmote.relay.store import Store
from sigmote.relay.submitter import Submitter, Terms

HOST, PORT, COAP_PORT = "127.0.0.1", 8750, 5683
_REPEAT_S = 60


@dataclass(frozen=True)
class Options:
    database: Path
    host: str = HOST
    port: int = PORT
    tls: ssl.SSLContext | None = None
    confirmations: int | None = None
    """Without it, a batch is delivered once it is committed, and kept until it is final."""
    terms: Terms = field(default_factory=Terms)
    limits: Limits = field(default_factory=Limits)
    coap_port: int | None = None
    """Without it, nothing listens for CoAP."""
    relay_key: Key | None = None
    """Without it, the one beside the database."""


@dataclass(frozen=True)
class Relay:
    """It answers devices from the start, and submits while `run` does."""

    url: str
    chain: Chain
    store: Store
    submitter: Submitter
    frames: Receiver
    public_key: bytes
    """Of the relay's own key, for devices that send frames."""
    coap_url: str | None
    _stop: threading.Event = field(default_factory=threading.Event)

    def run(self) -> None:
        self.submitter.run(self._stop)

    def stop(self) -> None:
        self._stop.set()
        self.submitter.wake()


def _without_repeats(notify: Callable[[str], None]) -> Callable[[str], None]:
    quiet_until: dict[str, float] = {}
    lock = threading.Lock()

    def tell(message: str) -> None:
        now = time.monotonic()
        with lock:
            for old in [text for text, until in quiet_until.items() if until < now]:
                del quiet_until[old]
            if message not in quiet_until:
                quiet_until[message] = now + _REPEAT_S
                notify(message)

    return tell


@contextmanager
def _connect(settings: ledgers.Settings) -> Iterator[Ethereum]:
    with ledgers.connect(settings) as ledger:
        if not isinstance(ledger, Ethereum):
            raise InputError(f"there is no relay for {settings.ledger}; send to it directly")
        yield ledger


@contextmanager
def start(
    settings: ledgers.Settings,
    payer: Key,
    options: Options,
    notify: Callable[[str], None] = lambda message: None,
) -> Iterator[Relay]:
    # Tornado is slow to load, and help does without it.
    from sigmote._core.serving import serve
    from sigmote.relay.server import routes

    notify = _without_repeats(notify)
    with ExitStack() as stack:
        reading, sending, scanning = (stack.enter_context(_connect(settings)) for _ in range(3))
        if payer.curve != sending.curve:
            raise InputError(f"the payer's key is {payer.curve}; make a {sending.curve} one")
        chain = Chain(reading, options.confirmations)
        store = Store(options.database, chain.id, chain.contract, notify)
        stack.callback(store.close)
        submitter = Submitter(sending, chain, store, payer, options.terms, notify)
        sealed = SealedDevices(scanning, store, notify)
        desk = Desk(chain, store, submitter, sealed, options.limits, notify)
        url = stack.enter_context(
            serve(routes(desk, store), options.host, options.port, options.tls)
        )
        own = key.settle(store, options.relay_key)
        frames = Receiver(own, wire.domain(chain.id, chain.contract), desk, store, notify)
        coap_url = None
        if options.coap_port is not None:
            from sigmote.relay.frames import coap

            coap_url = stack.enter_context(coap.serve(frames, options.host, options.coap_port))
        yield Relay(url, chain, store, submitter, frames, own.public_key, coap_url)
