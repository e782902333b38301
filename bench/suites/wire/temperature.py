"""Kösemen's `saveTemperature`: a legacy transaction at gas price 0, over plain HTTP to GoQuorum."""

from harness import ROOT, Row
from sigmote import abi, ecdsa, transport
from sigmote._core.native import CData, check, ffi, lib
from sigmote.chains import Chain
from sigmote.contracts import solc
from sigmote.keystore import Key
from suites.wire.tap import tap

PAPER = "Kösemen 2022 (quoted)"
PAPER_REQUEST, PAPER_REPLY = 457, 224
GAS = 3_000_000


class _Wallet:
    """`sigmote_eth_wallet`, as the C example uses it."""

    def __init__(self, node: transport.Connection, chain_id: int | None) -> None:
        self._node, self.native = node, ffi.new("sigmote_eth_wallet *")
        self._key = ecdsa.software_key("secp256k1", Key.generate().secret)
        self._http, self._buffer = ffi.new("sigmote_http *"), ffi.new("uint8_t[]", 512)
        self._clock = ffi.new("sigmote_clock *", lib.sigmote_posix_clock())
        lib.sigmote_http_init(self._http, self._buffer, len(self._buffer), node.endpoint)
        lib.sigmote_http_set_timeout(self._http, self._clock, 30_000)
        key = ffi.addressof(self._key, "key")
        check(lib.sigmote_eth_wallet_init(self.native, self._http, key, chain_id), "wallet")

    def _finish(self) -> None:
        while (status := lib.sigmote_eth_wallet_poll(self.native)) == lib.SIGMOTE_PENDING:
            transport.wait([self._node], self.native.wake_ms)
        check(status, "cannot transact")

    def send(self, to: CData, data: bytes) -> None:
        self._data = ffi.new("uint8_t[]", list(data))
        source = lib.sigmote_source_buffer(self._data, len(data))
        message = ffi.new("sigmote_eth_message *", {"to": to, "data": source, "gas": GAS})
        lib.sigmote_eth_wallet_send(self.native, message)
        self._finish()

    def confirm(self) -> None:
        lib.sigmote_eth_wallet_await(self.native, 60_000)
        self._finish()


def rows(chain: Chain) -> list[Row]:
    artifact = solc.compile_files(ROOT / "examples/temperature/Temperatures.sol")["Temperatures"]
    call = abi.selector("saveTemperature(int16)") + abi.encode(["int16"], [215])
    with tap(chain.url) as line, transport.Connection(line.url) as node:
        wallet = _Wallet(node, chain.chain_id)
        wallet.send(ffi.NULL, artifact.bytecode)
        wallet.confirm()
        line.take()
        wallet.send(ffi.new("uint8_t[20]", list(wallet.native.created)), call)
        trips = line.take()
        wallet.confirm()
        receipt = line.take()[-1]
    sent, received = sum(len(t.sent) for t in trips), sum(len(t.received) for t in trips)
    return [
        Row("save_temperature_request", "bytes", sent, PAPER_REQUEST, PAPER),
        Row("save_temperature_reply", "bytes", received, PAPER_REPLY, PAPER),
        Row("save_temperature_round_trips", "round trips", len(trips)),
        Row("save_temperature_receipt", "bytes both ways", len(receipt.sent + receipt.received)),
    ]
