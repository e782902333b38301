"""The C link's operations, called one at a time as the client would."""

from contextlib import contextmanager

from sigmote._core.native import ffi, lib, status_name
from sigmote.ethereum.ledger.link import open_link
from sigmote.ledgers import Settings
from sigmote.transport import ticks_ms, wait


class Link:
    def __init__(self, native, stream):
        self.native, self._connections, self._stream = native.pointer, native.connections, stream
        self.confirmed = ffi.new("sigmote_head *")

    def run(self, operation, *arguments):
        call = getattr(self.native.ops, operation)
        while (status := call(self.native, *arguments)) == lib.SIGMOTE_PENDING:
            wait(self._connections, ticks_ms() + 1000)
        return status_name(status)

    def look(self):
        """The status; what was seen is in `view`."""
        self.view = ffi.new("sigmote_view *")
        return self.run("observe", self.view, 0, self._stream, self.confirmed)

    def rows(self):
        """How many are delivered, and how many may be freed."""
        assert self.look() == "ok"
        free = self.view.finalized if self.view.undoable else self.view.settled
        return self.view.settled.next, free.next

    def free(self):
        self.confirmed[0] = self.view.finalized if self.view.undoable else self.view.settled

    def send(self, operation, data, *before):
        held = ffi.from_buffer("uint8_t[]", data)
        source = ffi.new("sigmote_source *", lib.sigmote_source_buffer(held, len(data)))
        return self.run(operation, *before, 0, source)


@contextmanager
def link_to(url, key, contract, depth=0, chain_id=1337, stream=bytes(16)):
    settings = Settings("ethereum", (url,), contract=contract, chain_id=chain_id)
    with open_link(settings, key, 1) as native:
        ffi.cast("sigmote_eth_link *", native.pointer).config.depth = depth
        yield Link(native, stream)
