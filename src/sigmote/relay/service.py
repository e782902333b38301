"""Puts a relay together.

with service.start(settings, payer, service.Options(Path("relay.db"))) as relay:
    relay.run()
"""

import ssl
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sigmote import ledgers
from sigmote._core import running
from sigmote.errors import InputError
from sigmote.ethereum.ledger import Ethereum
from sigmote.keystore import Key
from sigmote.relay import wire
from sigmote.relay.chain import Chain
from sigmote.relay.desk import Desk
from sigmote.relay.frames import broker, key
from sigmote.relay.frames.door import Door
from sigmote.relay.frames.receiver import Receiver
from sigmote.relay.limits import Limits, Network
from sigmote.relay.sealed import SealedDevices
from sigmote.relay.store import Store
from sigmote.relay.submitter import Submitter, Terms

if TYPE_CHECKING:
    from sigmote.relay.watch import Watch

HOST, PORT, COAP_PORT = "127.0.0.1", 8750, 5683
_LAST_STEP_S = 10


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
    needs_coap: bool = True
    """If not, it starts even if `coap_port` is taken."""
    mqtt: broker.Subscription | None = None
    metrics_from: Sequence[Network] = ()
    """Who may see the figures and the faults. Without any, this machine."""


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
    watch: "Watch"
    _stop: threading.Event = field(default_factory=threading.Event)

    def run(self) -> None:
        """Until `stop`. A node that hangs does not hold that up for long."""
        ended: Future[None] = Future()

        def submit() -> None:
            try:
                self.submitter.run(self._stop)
                ended.set_result(None)
            except Exception as error:
                ended.set_exception(error)
                self._stop.set()

        threading.Thread(target=self.watch.run, args=(self._stop,), daemon=True).start()
        threading.Thread(target=submit, daemon=True).start()
        self._stop.wait()
        with suppress(TimeoutError):
            ended.result(_LAST_STEP_S)

    def stop(self) -> None:
        self._stop.set()
        self.submitter.wake()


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
    # These are slow to load, and help does without them.
    from sigmote._core.monitor import Monitor
    from sigmote._core.serving import serve
    from sigmote.relay.server import Routes
    from sigmote.relay.watch import Watch

    notify, limits = running.without_repeats(notify), options.limits
    with ExitStack() as stack:
        reading, sending, scanning, watching = (
            stack.enter_context(_connect(settings)) for _ in range(4)
        )
        if payer.curve != sending.curve:
            raise InputError(f"the payer's key is {payer.curve}; make a {sending.curve} one")
        chain = Chain(reading, options.confirmations)
        store = Store(options.database, chain.id, chain.contract, notify)
        stack.callback(store.close)
        submitter = Submitter(sending, chain, store, payer, options.terms, notify)
        sealed = SealedDevices(scanning, store, notify)
        desk = Desk(chain, store, submitter, sealed, limits, notify)
        own = key.settle(store, options.relay_key)
        frames = Receiver(own, wire.domain(chain.id, chain.contract), desk, store, notify)
        watch = Watch(watching.rpc, payer.address, store, desk, submitter, notify)
        stack.callback(watch.save)

        # The queues close before the listeners, so that what is in hand is still answered.
        listeners = stack.enter_context(ExitStack())
        monitor = Monitor("sigmote_relay", watch.figures, watch.faults)
        routes = Routes(desk, store, monitor, limits.deadline_s, notify, options.metrics_from)
        door = Door(frames, notify)
        for each in (*routes.turns, door.turns):
            stack.callback(each.close)
        watch.dropped["http"] = lambda: sum(each.dropped for each in routes.turns)
        watch.dropped["frames"] = lambda: door.turns.dropped
        url = listeners.enter_context(
            serve(routes.service, options.host, options.port, options.tls)
        )
        coap_url = listeners.enter_context(_coap(door, options, notify))
        if options.mqtt:
            link = listeners.enter_context(broker.listen(door, options.mqtt, payer.address, notify))
            watch.has_broker = lambda: link.fault is None
        yield Relay(url, chain, store, submitter, frames, own.public_key, coap_url, watch)


@contextmanager
def _coap(door: Door, options: Options, notify: Callable[[str], None]) -> Iterator[str | None]:
    with ExitStack() as stack:
        url = None
        if options.coap_port is not None:
            from sigmote.relay.frames import coap

            listening = coap.serve(door, options.host, options.coap_port, options.limits.deadline_s)
            try:
                url = stack.enter_context(listening)
            except InputError as error:
                if options.needs_coap:
                    raise
                notify(f"Going on without CoAP: {error}")
        yield url
