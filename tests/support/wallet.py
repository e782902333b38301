"""The C wallet, each operation run to its end."""

from sigmote._core.native import ffi, lib, status_name

PAYEE = "0x" + "22" * 20


def buffer(value):
    return ffi.new("uint8_t[]", bytes.fromhex(value[2:]) if isinstance(value, str) else value)


class Wallet:
    def __init__(self, url, key, chain_id):
        self._kept = ffi.new("char[]", url.encode()), ffi.new("sigmote_software_key *")
        self.node, self.native = ffi.new("sigmote_posix_http *"), ffi.new("sigmote_eth_wallet *")
        self.http = ffi.addressof(self.node, "http")
        assert not lib.sigmote_posix_http_init(self.node, self._kept[0], 120_000)
        assert not lib.sigmote_software_key_init(self._kept[1], lib.sigmote_secp256k1(), key.secret)
        handle = ffi.addressof(self._kept[1], "key")
        assert not lib.sigmote_eth_wallet_init(self.native, self.http, handle, chain_id)
        self.native.receipt_interval_ms = 10

    def do(self, operation, *arguments):
        """The outcome, and how many round trips it took."""
        before = self.http.counters.round_trips
        getattr(lib, f"sigmote_eth_wallet_{operation}")(self.native, *arguments)
        status = status_name(lib.sigmote_posix_finish(self.node, self.native))
        return status, self.http.counters.round_trips - before

    def send(self, to=PAYEE, data=b"", gas=100_000):
        self._message = buffer(to) if to else ffi.NULL, buffer(data)
        source = lib.sigmote_source_buffer(self._message[1], len(data))
        fields = {"to": self._message[0], "data": source, "gas": gas}
        return self.do("send", ffi.new("sigmote_eth_message *", fields))

    def committed(self):
        return self.do("await", 120_000)[0]
