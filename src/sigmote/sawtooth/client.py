"""The SDK's REST client, blocking."""

from dataclasses import dataclass
from typing import Self

from sigmote import ecdsa
from sigmote._core.native import NETWORK_FAULTS, check, ffi, lib, status_text, text
from sigmote.errors import InputError, SigmoteError
from sigmote.sawtooth.batches import CURVE, Signed, address, c_text
from sigmote.transport import Connection, Http, Options, wait

MAX_STATE = 1 << 20
TIMEOUT_S = 60
MAX_WAIT_S = 50


@dataclass(frozen=True)
class Status:
    verdict: str
    """COMMITTED, INVALID, PENDING or UNKNOWN."""
    message: str = ""
    """The start of the processor's reason for INVALID."""


class Client:
    def __init__(self, url: str, options: Options | None = None) -> None:
        self._connection = Connection(url, options or Options())
        self._http = Http(self._connection, TIMEOUT_S)
        self._rest = ffi.new("sigmote_sawtooth_rest *")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def submit(self, batch: Signed) -> None:
        """Returns once it is queued, which is not yet committed."""
        # Not at the top: `official` must choose protobuf's mode before anything loads it.
        from sigmote._core.messages import parse
        from sigmote.sawtooth import messages_pb2 as pb

        batches = parse(pb.BatchList, batch.data).batches
        parts = [part for each in batches for part in each.transactions]
        txs = ffi.new("sigmote_sawtooth_tx[]", len(parts))
        for number, part in enumerate(parts):
            check(lib.sigmote_sawtooth_tx_adopt(txs + number, part, len(part)), "not a batch")
        if not parts:
            raise InputError("that is no batch; make one with `sawtooth.batch`")
        batcher = ecdsa.convert_public_key(CURVE, bytes(txs[0].batcher))
        key = ffi.new("sigmote_key *", {"public_key": batcher})
        native = ffi.new("sigmote_sawtooth_batch *", (key, txs, len(txs), batch.id.encode()))
        self._finish(lib.sigmote_sawtooth_submit_start(self._rest, self._http.native, native))

    def status(self, batch_id: str, wait: int = 0) -> Status:
        """The node holds back PENDING for up to `wait` seconds."""
        if not 0 <= wait <= MAX_WAIT_S:
            raise InputError(f"`wait` is from 0 to {MAX_WAIT_S} seconds; ask again for longer")
        start = lib.sigmote_sawtooth_status_start
        self._finish(start(self._rest, self._http.native, c_text(batch_id, "an id"), wait))
        name = ffi.string(ffi.cast("sigmote_sawtooth_verdict", self._rest.verdict))
        return Status(name.removeprefix("SIGMOTE_SAWTOOTH_"), text(self._rest.message))

    def state(self, address: str) -> bytes | None:
        out, place = ffi.new("uint8_t[]", MAX_STATE), c_text(address, "an address")
        start = lib.sigmote_sawtooth_state_start
        found = self._finish(start(self._rest, out, len(out), self._http.native, place))
        return bytes(ffi.buffer(out, self._rest.state.size)) if found else None

    def intkey(self, name: str) -> int | None:
        if (state := self.state(address("intkey", name))) is None:
            return None
        value = ffi.new("uint32_t *")
        status = lib.sigmote_intkey_value(value, state, len(state), c_text(name, "the name"))
        check(status, f"cannot read the counter {name!r}")
        return int(value[0])

    def _finish(self, started: int) -> bool:
        """False if there is nothing at the address."""
        if started != lib.SIGMOTE_OK:
            raise InputError("an id is 128 digits of lower-case hex, and an address is 70")
        while (status := lib.sigmote_sawtooth_poll(self._rest)) == lib.SIGMOTE_PENDING:
            wait([self._connection], self._http.native.deadline_ms)
        if status in (lib.SIGMOTE_OK, lib.SIGMOTE_ERR_NOT_FOUND):
            return bool(status == lib.SIGMOTE_OK)
        cause = (
            self._connection.explain(status) if status in NETWORK_FAULTS else status_text(status)
        )
        words = text(self._rest.message)
        raise SigmoteError(f'{cause} (the node said: "{words}")' if words else cause)
