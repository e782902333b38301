"""The C client, driven from Python, and when a command should stop waiting for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sigmote import transport
from sigmote._core.native import (
    NETWORK_FAULTS,
    CData,
    check,
    ffi,
    lib,
    status_name,
    status_text,
    text,
)
from sigmote.delivery.locks import Finder
from sigmote.delivery.wiping import Wiper
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.link import NativeLink
from sigmote.outbox import Outbox
from sigmote.rows import MAX_CHANNELS
from sigmote.transport.native import CLOCK

_RETRY_S = 20
_STALLED_S = 600
_FINALITY_S = 3600
_QUIET_S = 5


@dataclass(frozen=True)
class Policy:
    """docs/operate/send.md describes each field as a flag of `send`."""

    rows_per_tx: int | None = None
    window: int = 8
    confirmations: int | None = None
    """None keeps rows stored until their block is final."""
    second_opinion: bool = False
    fee_cap: int = 200 * 10**9
    gather_rows: int | None = None
    gather_s: float | None = None
    patience_s: float = 30
    timeout_s: float = 30
    wait_s: float | None = None
    wrapper: CData | None = None
    """A `sigmote_wrapper *` for each batch of rows."""
    encrypt_to: bytes | None = None
    """A P-256 public key. `send` seals every batch to it, and the outbox remembers it."""
    in_clear: bool = False
    """Send in clear even if the device has sealed rows before. This is never remembered."""
    text: bool = False
    """Sign text even if the device has published only numbers so far. The outbox remembers it."""
    readers: Callable[[], Sequence[Key]] | None = None
    """Gives the keys that open what the device has sealed, should the outbox not know of it."""
    former_key: Finder | None = None
    """Gives the key that the device had before, under which a sealing outbox has its memory."""


class DeliveryError(SigmoteError):
    """Delivery is held up. The rows are still in the outbox."""

    def __init__(self, message: str, status: str) -> None:
        super().__init__(message)
        self.status = status


def _milliseconds(seconds: float | None) -> int:
    return min(max(round(seconds * 1000), 1), 2**32 - 1) if seconds else 0


class Client:
    def __init__(
        self, outbox: Outbox, link: NativeLink, policy: Policy, notify: Callable[[str], None]
    ) -> None:
        self._outbox, self._link, self._policy, self._notify = outbox, link, policy, notify
        self._buffer = ffi.new("uint8_t[]", link.max_transaction)
        self._values = ffi.new("sigmote_value[]", 2 * MAX_CHANNELS)
        self._wake = ffi.new("uint64_t *")
        self.native: CData = ffi.new("sigmote_client *")
        if link.wrapper and policy.wrapper:
            raise SigmoteError("these two ways of sending cannot be combined; choose one")
        if policy.second_opinion and link.pointer.nodes < 2:
            raise InputError("`second_opinion=True` needs two nodes; pass `rpc=` twice")
        settings = {
            "outbox": outbox.native,
            "link": link.pointer,
            "clock": CLOCK,
            "buffer": self._buffer,
            "buffer_size": len(self._buffer),
            "values": self._values,
            "value_count": len(self._values),
            "wrapper": link.wrapper or policy.wrapper or ffi.NULL,
            "max_rows": policy.rows_per_tx or 0,
            "window": policy.window,
            "gather_rows": policy.gather_rows or 0,
            "gather_ms": _milliseconds(policy.gather_s),
            "second_opinion": policy.second_opinion,
            "repeat_names": True,
            "fee_cap": policy.fee_cap,
            "poll_ms": 10,
            "patience_ms": _milliseconds(policy.patience_s),
            "timeout_ms": _milliseconds(min(policy.timeout_s or 30, self._limit_s(_STALLED_S))),
            "backoff_ms": 50,
            "backoff_max_ms": 1000 * _QUIET_S,
        }
        config = ffi.new("sigmote_client_config *", settings)
        check(lib.sigmote_client_init(self.native, config), "cannot start the client")
        # A wrong chain, contract or key shows before anything is sent, or with nothing to send.
        lib.sigmote_client_check(self.native)
        self._progress_ms = transport.ticks_ms()
        self._failing_ms: int | None = None
        self._batches = self._failures = self._height = 0
        self._place = self._where()
        self._awaiting = ""
        self._reached = 0
        self._told = lib.SIGMOTE_OK
        self._trouble = ""
        self._wiper = Wiper(outbox) if policy.encrypt_to else None

    def _limit_s(self, default: float) -> float:
        return max(self._policy.wait_s, _QUIET_S) if self._policy.wait_s else default

    def _where(self) -> tuple[bytes, int, int]:
        outbox = self._outbox
        return outbox.current_stream, outbox.confirmed.next, outbox.lost

    @property
    def idle_s(self) -> float | None:
        """Once every row is committed: how long until the next poll is due, if one is."""
        wake = int(self._wake[0])
        return None if wake == transport.NEVER else max(0, wake - transport.ticks_ms()) / 1000

    @property
    def exchanging(self) -> bool:
        """Whether it is amid a request, so that a poll may be of use before it is due."""
        return bool(self.native.phase)

    @property
    def trouble(self) -> str | None:
        """The last failure, until the client has got past it."""
        return None if self._failing_ms is None else self._trouble

    def _facts(self) -> CData:
        return lib.sigmote_client_progress(self.native)

    @property
    def batches(self) -> int:
        """How many it has had confirmed."""
        return int(self.native.confirmed_batches)

    @property
    def latest(self) -> int:
        """The stream's next sequence number, as the ledger last gave it."""
        return int(self._facts().latest)

    @property
    def checking(self) -> bool:
        """No node has answered yet."""
        return bool(self._facts().checking)

    def reach(self) -> bool:
        """Whether any node answers. Each is tried once."""
        tries, place = self._link.pointer.nodes, self._where()
        while self.checking and self.native.failures < tries:
            self.poll(patient=True)
            # A node that shows a setback has answered, and is asked once more.
            if (now := self._where())[0] != place[0] or now[1] < place[1]:
                tries, place = self.native.failures + self._link.pointer.nodes, now
        return not self.checking

    @property
    def checked(self) -> bool:
        """Whether a node's running hash has matched the outbox's, and none has differed since."""
        return not self.checking and self.native.problem != lib.SIGMOTE_ERR_FORKED

    def flush(self) -> None:
        """Send what has gathered. The time for giving up counts from here."""
        self._progress_ms, self._failing_ms = transport.ticks_ms(), None
        lib.sigmote_client_flush(self.native)

    def close(self) -> None:
        lib.sigmote_client_disconnect(self.native)

    def poll(self, *, patient: bool = False, sleep_ms: int = 1000, final: bool = False) -> bool:
        """Work, then sleep for at most `sleep_ms`. True once every row is committed, or `final`.

        Raises `DeliveryError` when waiting longer makes no sense, unless `patient`.
        """
        native, outbox = self.native, self._outbox
        node, freed = native.node, outbox.final
        status = lib.sigmote_client_poll(native, self._wake)
        if self._wiper:
            self._wiper.catch_up()
        now = transport.ticks_ms()
        committed = status == lib.SIGMOTE_OK
        done = committed and not (final and outbox.final < outbox.next)
        in_flight, facts = outbox.in_flight, self._facts()
        deeper = 0 < facts.landed == in_flight and facts.height > self._height
        if done or deeper or native.confirmed_batches != self._batches or outbox.final > freed:
            self._batches, self._progress_ms = native.confirmed_batches, now
            self._height = max(self._height, facts.height)
            self._failing_ms, self._told = None, lib.SIGMOTE_OK
        if 0 < facts.sent == in_flight and not facts.looking:
            self._failing_ms = None  # A node has it all, and only the ledger is awaited.
        failed, self._failures = native.failures > self._failures, native.failures
        if not self._tell_of_setback() and failed and not committed:
            self._on_failure(status, node, now, patient)
        elif not done and self._failing_ms is None:
            self._on_silence(now, patient, committed)
        if not (patient or committed or status == lib.SIGMOTE_PENDING):
            self._refuse_long_pause(status, node, (self._wake[0] - now) / 1000)
        if not done and self._wake[0] > now:
            transport.wait(self._link.connections, min(self._wake[0], now + sleep_ms))
        return bool(done)

    def _tell_of_setback(self) -> bool:
        (stream, confirmed, lost), self._place = self._place, self._where()
        if stream != self._place[0]:
            gone = self._place[2] - lost
            self._notify(
                f"The ledger does not match {self._outbox.path}, which may be an old copy. Its "
                "rows go on in a new stream, and readers count those that landed before once."
                + (f" {gone:,} rows that it had freed are gone from the ledger." * (gone > 0))
            )
        elif confirmed > self._place[1]:
            self._reached = confirmed
            self._notify(
                f"The ledger has undone {confirmed - self._place[1]:,} rows; they go again."
            )
        else:
            return False
        self._progress_ms, self._failing_ms = transport.ticks_ms(), None
        return True

    def _awaited(self, committed: bool) -> tuple[str, str]:
        """What the client waits for, if that is not more rows, and what to do if it never comes."""
        facts, in_flight = self._facts(), self._outbox.in_flight
        blocks = "check that the ledger makes blocks"
        if committed:
            return "the rows in the full outbox to be final", f"{blocks}, and finalises them"
        if 0 < facts.landed == in_flight:
            if depth := self._policy.confirmations:
                return f"{depth:,} blocks after the one that has the rows", blocks
            return "the committed rows to be acknowledged", blocks
        if 0 < facts.sent == in_flight:
            return "a block to take the transactions", blocks
        if self.native.phase >= lib.SIGMOTE_PHASE_SUBMIT:
            return "the node to finish its answer", "check the node and the way to it"
        return "", ""

    def _on_silence(self, now: int, patient: bool, committed: bool) -> None:
        silent_s = (now - self._progress_ms) / 1000
        if silent_s < _QUIET_S / 2:
            return
        awaited, remedy = self._awaited(committed)
        if not awaited:
            return
        if awaited != self._awaiting and not (patient and self.native.phase):
            self._awaiting = awaited
            self._notify(f"Waiting for {awaited}.")
        if not patient and silent_s > self._limit_s(_FINALITY_S if committed else _STALLED_S):
            raise DeliveryError(f"waited {silent_s:.0f} s for {awaited}; {remedy}", "stalled")

    def _on_failure(self, status: int, node: int, now: int, patient: bool) -> None:
        wait_s = self._policy.wait_s
        if self._failing_ms is None:
            # The exchange that timed out is part of the wait that was allowed.
            timed_out = wait_s and status == lib.SIGMOTE_ERR_TIMEOUT
            self._failing_ms = now - (self.native.config.timeout_ms if timed_out else 0)
        if wait_s is None:
            needs_operator = lib.sigmote_client_action(status) == lib.SIGMOTE_ACTION_WAIT
            # Only a fee bump cures a low price, and that comes after twice the patience.
            slow = status == lib.SIGMOTE_ERR_UNDERPRICED
            wait_s = 0 if needs_operator else _STALLED_S if slow else _RETRY_S
        tried_all = self.native.failures >= self._link.pointer.nodes
        self._trouble = message = self._explain(status, node)
        if not patient and tried_all and now - self._failing_ms >= 1000 * wait_s:
            raise DeliveryError(message, status_name(status))
        if status != self._told:
            self._told = status
            self._notify(f"Trying again: {message}")

    def _refuse_long_pause(self, status: int, node: int, pause_s: float) -> None:
        """Our own back-off is within any limit, so this pause is one that a node has asked for."""
        if pause_s > self._limit_s(_STALLED_S):
            message = f"{self._explain(status, node)}; it asks for a wait of {pause_s:,.0f} s"
            raise DeliveryError(message, status_name(status))

    def _explain(self, status: int, node: int) -> str:
        latest, confirmed = self.latest, self._outbox.confirmed.next
        if status == lib.SIGMOTE_ERR_FORKED:
            return (
                f"the ledger has none of the {confirmed:,} rows that {self._outbox.path} has "
                "confirmed, so the registry or the device is another; use a new outbox with "
                "`outbox=`, or check that the key is this device's"
            )
        if status == lib.SIGMOTE_ERR_BUSY and self.native.doubts:
            return (
                f"the node has {latest:,} of the {confirmed:,} rows that {self._outbox.path} has "
                "confirmed, on a shorter chain; let it catch up, or use another node"
            )
        if status == lib.SIGMOTE_ERR_NONCE_USED and confirmed < self._reached:
            return (
                f"the node shows only {latest:,} of the {self._reached:,} rows that were "
                "committed, yet refuses the others as sent; let it catch up, or use another node"
            )
        node = self._link.failed() if self._link.failed else node
        if status in NETWORK_FAULTS and node < len(self._link.connections):
            message = self._link.connections[node].explain(status)
        else:
            message = status_text(status)
        words = text(self._link.pointer.message) if self._link.pointer.message else ""
        return f'{message} (the node said: "{words}")' if words else message
