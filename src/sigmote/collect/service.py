"""Starts the parts, runs them until the stop, and says how they fare."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from sigmote import ledgers
from sigmote._core import mqtt
from sigmote._core.monitor import Figure, Monitor
from sigmote.collect import routes
from sigmote.collect.dispatch import Dispatch
from sigmote.collect.files import Files
from sigmote.collect.folders import Folders
from sigmote.collect.journal import Journal
from sigmote.collect.keys import Keys
from sigmote.collect.messages import Messages
from sigmote.collect.unread import Unread
from sigmote.delivery import Policy
from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers import Settings
from sigmote.ledgers.base import Paid
from sigmote.ledgers.reader import Reader

STALLED_S = 600
_BUSY_S, _IDLE_S = 0.005, 0.05
_REPORT_S, _FUNDS_S, _TIDY_S = 5, 60, 86_400
_REGISTRY_S, _MAX_FAULTS = 10, 20


@dataclass(frozen=True)
class Options:
    routes: Sequence[routes.Route]
    keys: Path
    state: Path
    policy: Policy
    broker: mqtt.Broker | None = None
    client_id: str | None = None
    wording: Callable[[str], str] = str
    """Rewords what goes to the record of unread input, and to /healthz."""


class Collector:
    def __init__(
        self, stack: ExitStack, settings: Settings, options: Options, log: Callable[[str], None]
    ) -> None:
        self._settings, self._options, self._log, state = settings, options, log, options.state
        if (topics := routes.filters(options.routes)) and not options.broker:
            raise InputError("a route has a `topic`, and no broker is named", "give `mqtt=URL`")
        self._topics, self.stop = topics, threading.Event()
        self.keys = keys = Keys(options.keys)
        for route in options.routes:
            for device in filter(None, (route.resolve(route.device), *route.devices.values())):
                keys.require(device)
        state.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            stack.enter_context(filelock.FileLock(state / "lock", blocking=False))
        except filelock.Timeout:
            raise InputError(f"another process uses {state}", "stop it, or give `state=`") from None
        ledger = stack.enter_context(ledgers.connect(settings))
        assert isinstance(ledger, Reader)
        ledger.reuse_s = _REGISTRY_S
        with ledger.link(keys.first, options.policy.confirmations):
            pass  # Refuses settings with which no device could send.
        self._journal = journal = stack.enter_context(closing(Journal(state / "journal.db")))
        self.unread = unread = Unread(state / "unread.jsonl", log, options.wording)
        dispatch = Dispatch(state / "devices", ledger, keys, journal, options.policy, log)
        self._dispatch = stack.enter_context(closing(dispatch))
        self._messages = Messages(options.routes, keys, journal, unread, dispatch.feed, self.stop)
        self._folders = Folders(options.routes, journal)
        self._files = Files(keys, journal, unread, dispatch.store)
        self._connection: mqtt.Connection | None = None
        self._fault: str | None = None
        self._funds: dict[str, float] = {}
        self.monitor = Monitor("sigmote_collect", self.figures, self.faults)

    def run(self) -> None:
        """Until `stop` is set. What has been taken by then is stored, and goes at the next run."""
        options = self._options
        # It may be waiting for a node at the stop, and holds nothing that would be lost.
        threading.Thread(target=self._watch_funds, daemon=True).start()
        with ExitStack() as stack:
            stack.enter_context(self._folders.watching())
            if options.broker and self._topics:
                name = options.client_id or self._journal.client_id()
                self._connection = stack.enter_context(
                    mqtt.connect(
                        options.broker, name, self._topics, self._messages.receive, self._log
                    )
                )
            taking = stack.enter_context(ThreadPoolExecutor(1)).submit(self._messages.run)
            taking.add_done_callback(lambda _: self.stop.set())
            stack.callback(self.stop.set)
            self._deliver()
        taking.result()

    def _deliver(self) -> None:
        reported, tidied, told = time.monotonic(), -float("inf"), set[str]()
        while not self.stop.wait(_BUSY_S if self._dispatch.step(self.stop) else _IDLE_S):
            now = time.monotonic()
            try:
                self._take_files()
                if now - tidied > _TIDY_S:
                    with self._journal.writing():
                        self._journal.forget_old()
                    tidied = now
            except (SigmoteError, OSError) as error:
                self._fault = str(error)
            if now - reported > _REPORT_S:
                reported, faults = now, self._own_faults()
                for fault in faults:
                    self._log(f"Trying again: {fault}")
                if told and not faults:
                    self._log("All is well again.")
                told = set(faults)

    def _take_files(self) -> None:
        for change in self._folders.due():
            if self.stop.is_set():
                return
            (self._folders.taken if self._files.take(change) else self._folders.put_off)(change)
            self._fault = None
            self._dispatch.step(self.stop)

    def _watch_funds(self) -> None:
        """Behind a relay, devices need none."""
        while not (self._settings.relay or self.stop.is_set()):
            funds: dict[str, float] = {}
            with suppress(SigmoteError, OSError), ledgers.connect(self._settings) as ledger:
                if not isinstance(ledger, Paid):
                    return
                keys = self.keys.public_keys()
                funds.update(zip(keys, ledger.balances(list(keys.values())), strict=True))
            self._funds = funds
            self.stop.wait(_FUNDS_S)

    def backlog(self) -> int:
        return self._journal.backlog() + self._dispatch.backlog()

    def _waited_s(self) -> float:
        return max(0, time.time() - (self._journal.oldest() or time.time()))

    def _own_faults(self) -> list[str]:
        faults = [self._messages.fault, self._folders.fault, self._fault]
        faults += self._dispatch.faults()[:_MAX_FAULTS]
        if self._waited_s() > STALLED_S + (self._options.policy.gather_s or 0):
            faults.append(f"a row has waited for over {STALLED_S} s; check the ledger")
        return list(filter(None, faults))

    def faults(self) -> list[str]:
        broker = self._connection.fault if self._connection else "starting" * bool(self._topics)
        return list(map(self._options.wording, filter(None, [broker, *self._own_faults()])))

    def figures(self) -> Iterator[Figure]:
        counts = self._messages.counts
        seen = {name: at for name, at in self._journal.devices().items() if at}
        yield Figure("backlog_rows", "Rows that are stored and not committed.", self.backlog())
        yield Figure("oldest_pending_seconds", "How long the oldest has waited.", self._waited_s())
        yield Figure("last_seen_timestamp_seconds", "When a new row last came.", seen, "device")
        yield Figure("funds_wei", "The balance of the device's key.", self._funds, "device")
        yield Figure("messages_total", "Messages from the broker.", counts["messages"])
        yield Figure("repeats_total", "Those that had been taken before.", counts["repeats"])
        yield Figure("unread_total", "Messages, lines and files not read.", self.unread.count)


@contextmanager
def start(
    settings: Settings, options: Options, log: Callable[[str], None] = lambda message: None
) -> Iterator[Collector]:
    """Refuses wrong settings. It needs neither the broker nor a node to be up."""
    with ExitStack() as stack:
        yield Collector(stack, settings, options, log)
