"""The C client, driven from Python, and when a command should stop waiting for it."""

from collections.abc import Callable
from dataclasses import dataclass

from sigmote import transport
from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers.link import NativeLink
from sigmote.native import CData, check, ffi, lib, status_name, status_text, text
from sigmote.outbox import Outbox
from sigmote.rows import MAX_CHANNELS

_RETRY_S = 20
_STALLED_S = 600
_NETWORK = range(lib.SIGMOTE_ERR_CONNECT, lib.SIGMOTE_ERR_CLOCK)


@dataclass(frozen=True)
class Policy:
    """docs/client.md describes each field as a flag of `send`."""

    rows_per_tx: int | None = None
    window: int = 8
    confirmations: int = 0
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
        self._clock = ffi.new("sigmote_clock *", lib.sigmote_posix_clock())
        self._buffer = ffi.new("uint8_t[]", link.max_transaction)
        self._values = ffi.new("sigmote_value[]", 2 * MAX_CHANNELS)
        self._wake = ffi.new("uint64_t *")
        self.native: CData = ffi.new("sigmote_client *")
        if link.wrapper and policy.wrapper:
            raise SigmoteError("these two ways of sending cannot be combined; choose one")
        if policy.second_opinion and link.pointer.nodes < 2:
            raise InputError("--second-opinion needs two nodes; pass --rpc twice")
        settings = {
            "outbox": outbox.native,
            "link": link.pointer,
            "clock": self._clock,
            "buffer": self._buffer,
            "buffer_size": len(self._buffer),
            "values": self._values,
            "value_count": len(self._values),
            "wrapper": link.wrapper or policy.wrapper or ffi.NULL,
            "max_rows": policy.rows_per_tx or 0,
            "window": policy.window,
            "gather_rows": policy.gather_rows or (2**32 - 1 if policy.gather_s else 1),
            "gather_ms": _milliseconds(policy.gather_s),
            "second_opinion": policy.second_opinion,
            "fee_cap": policy.fee_cap,
            "poll_ms": 10,
            "patience_ms": _milliseconds(policy.patience_s),
            "timeout_ms": _milliseconds(policy.timeout_s),
            "backoff_ms": 50,
            "backoff_max_ms": 5000,
        }
        config = ffi.new("sigmote_client_config *", settings)
        check(lib.sigmote_client_init(self.native, config), "cannot start the client")
        # A wrong chain, contract or key shows before anything is sent, or with nothing to send.
        lib.sigmote_client_check(self.native)
        self._progress_ms = transport.ticks_ms()
        self._failing_ms: int | None = None
        self._batches = self._failures = 0
        self._told = lib.SIGMOTE_OK

    @property
    def checked(self) -> bool:
        """Whether a node's running hash has matched the outbox's, and none has differed since."""
        return not self.native.check_wanted and self.native.problem != lib.SIGMOTE_ERR_FORKED

    def flush(self) -> None:
        """Send what has gathered. The time for giving up counts from here."""
        self._progress_ms, self._failing_ms = transport.ticks_ms(), None
        lib.sigmote_client_flush(self.native)

    def close(self) -> None:
        lib.sigmote_client_disconnect(self.native)

    def poll(self, *, patient: bool = False, sleep_ms: int = 1000) -> bool:
        """Work, then sleep for at most `sleep_ms`. True once every row is confirmed.

        Raises `DeliveryError` when waiting longer makes no sense, unless `patient`.
        """
        node = self.native.node
        status = lib.sigmote_client_poll(self.native, self._wake)
        now = transport.ticks_ms()
        if status == lib.SIGMOTE_OK or self.native.confirmed_batches != self._batches:
            self._batches, self._progress_ms = self.native.confirmed_batches, now
            self._failing_ms, self._told = None, lib.SIGMOTE_OK
        if (
            0 < self.native.sent == self._outbox.native.state.flight_count
            and not self.native.need_view
        ):
            self._failing_ms = None  # A node has it all, and only the ledger is awaited.
        failed = self.native.failures > self._failures
        self._failures = self.native.failures
        if failed:
            self._on_failure(status, node, now, patient)
        elif not patient and now - self._progress_ms > 1000 * max(
            self._policy.wait_s or 0, _STALLED_S
        ):
            raise DeliveryError(
                "nothing is being confirmed; check that the ledger makes blocks", "stalled"
            )
        if status != lib.SIGMOTE_OK and self._wake[0] > now:
            transport.wait(self._link.connections, min(self._wake[0], now + sleep_ms))
        return bool(status == lib.SIGMOTE_OK)

    def _on_failure(self, status: int, node: int, now: int, patient: bool) -> None:
        if self._failing_ms is None:
            self._failing_ms = now
        wait_s = self._policy.wait_s
        if wait_s is None:
            needs_operator = lib.sigmote_client_action(status) == lib.SIGMOTE_ACTION_WAIT
            # Only a fee bump cures a low price, and that comes after twice the patience.
            slow = status == lib.SIGMOTE_ERR_UNDERPRICED
            wait_s = 0 if needs_operator else _STALLED_S if slow else _RETRY_S
        tried_all = self.native.failures >= self._link.pointer.nodes
        message = self._explain(status, node)
        if not patient and tried_all and now - self._failing_ms >= 1000 * wait_s:
            raise DeliveryError(message, status_name(status))
        if status != self._told:
            self._told = status
            self._notify(f"Trying again: {message}")

    def _explain(self, status: int, node: int) -> str:
        view, confirmed = self.native.view, self._outbox.confirmed
        answered = view.height > 0 and view.standing != lib.SIGMOTE_ERR_NOT_REGISTERED
        behind = answered and view.latest.next < confirmed.next
        if status == lib.SIGMOTE_ERR_FORKED or (status == lib.SIGMOTE_ERR_BUSY and behind):
            return (
                f"the ledger has {view.latest.next:,} rows of this stream, which do not match the "
                f"{confirmed.next:,} that {self._outbox.path} has confirmed; if the ledger or its "
                "registry is a new one, or the outbox a copy, use a new outbox with --outbox; else "
                "check that the key is this device's"
            )
        node = self._link.failed() if self._link.failed else node
        if status in _NETWORK and node < len(self._link.connections):
            message = self._link.connections[node].explain(status)
        else:
            message = status_text(status)
        words = text(self._link.pointer.message) if self._link.pointer.message else ""
        return f'{message} (the node said: "{words}")' if words else message
