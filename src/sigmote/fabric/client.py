"""The SDK's Fabric client, run to completion."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from cryptography.hazmat.primitives.hashes import SHA256

from sigmote import ecdsa
from sigmote._core.native import ENTROPY, NETWORK_FAULTS, CData, check, ffi, lib, text
from sigmote.errors import InputError, SigmoteError
from sigmote.fabric import identity
from sigmote.fabric.profile import Node, Profile
from sigmote.keystore import Key
from sigmote.ledgers.link import NativeLink, started
from sigmote.transport import Connection, Options, ticks_ms, wait
from sigmote.transport.native import CLOCK

BUFFER_SIZE = 64 * 1024
WORKSPACE_SIZE = 4 << 20
MAX_BLOCK_BYTES = 100 << 20  # Fabric's own limit for a message
TIMEOUT_MS = 60_000
GREETING_MS: int = lib.SIGMOTE_FABRIC_ORDERING_MS
_SLOWEST = 50  # Bytes of a block that earn a millisecond more.

_UNREACHABLE = (*NETWORK_FAULTS, lib.SIGMOTE_ERR_BUSY)


class Refusal(SigmoteError):
    def __init__(self, explanation: str, status: int, words: str = "") -> None:
        super().__init__(explanation)
        self.status = status
        self.words = words
        """The node's own."""


@dataclass(frozen=True)
class Receipt:
    transaction: str
    block: int
    result: bytes
    attempts: int


class Network:
    """A `sigmote_fabric_config` for one key, and all that it points to."""

    def __init__(self, profile: Profile, key: Key, options: Options | None = None) -> None:
        options = options or Options()
        self._held: list[CData] = []
        self._signer = ecdsa.software_key(key.curve, key.secret)
        self.connections = [_connect(n, options) for n in (*profile.peers, *profile.orderers)]
        self._nodes = ffi.new("sigmote_grpc_connection[]", len(self.connections))
        for node, connection in zip(self._nodes, self.connections, strict=True):
            node.stream = connection.stream
            node.authority = self.hold("char[]", connection.name.partition("://")[2].encode())
            node.secure = connection.endpoint.url.secure

        self.config = config = ffi.new("sigmote_fabric_config *")
        config.identity.key = ffi.addressof(self._signer, "key")
        config.identity.msp_id = self.hold("char[]", profile.msp_id.encode())
        config.identity.certificate = self.hold("char[]", identity.certificate_for(profile, key))
        if options.client_cert and (
            own := next(identity.certificates_in(options.client_cert), None)
        ):
            config.identity.tls_certificate_hash = self.hold("uint8_t[]", own.fingerprint(SHA256()))
        config.channel = self.hold("char[]", profile.channel.encode())
        config.peers, config.peer_count = self._nodes, len(profile.peers)
        config.orderers, config.orderer_count = (
            self._nodes + len(profile.peers),
            len(profile.orderers),
        )
        config.endorsers = profile.endorsers
        config.clock, config.entropy = CLOCK, ENTROPY
        config.buffer, config.buffer_size = self.hold("uint8_t[]", BUFFER_SIZE), BUFFER_SIZE
        config.workspace = self.hold("uint8_t[]", WORKSPACE_SIZE)
        config.workspace_size = WORKSPACE_SIZE

    def hold(self, kind: str, value: object) -> CData:
        self._held.append(ffi.new(kind, value))
        return self._held[-1]

    def last_used(self, client: CData) -> int:
        """Which of `connections` a `sigmote_fabric_client` used last, and so which one failed."""
        return int(client.connection - self._nodes) if client.connection else 0


@contextmanager
def open_link(
    profile: Profile, key: Key, options: Options, registry: bytes
) -> Iterator[NativeLink]:
    """The C client's link to the readings chaincode."""
    network = Network(profile, key, options)
    chaincode = network.hold("char[]", profile.chaincode.encode())
    link, pointer = started("fabric", network.config, chaincode, registry)
    try:
        yield NativeLink(
            pointer,
            network.connections,
            (network, link),
            failed=lambda: network.last_used(link.client),
        )
    finally:
        lib.sigmote_fabric_cancel(ffi.addressof(link, "client"))


def _connect(node: Node, options: Options) -> Connection:
    own = replace(options, ca_file=node.tls_ca or options.ca_file, server_name=node.server_name)
    return Connection(node.url, replace(own, alpn="h2"))


class Client:
    """Queries and transactions for any chaincode. A failure is a `Refusal`."""

    def __init__(self, profile: Profile, key: Key, options: Options | None = None) -> None:
        self.network = Network(profile, key, options)
        self.timeout_ms = TIMEOUT_MS
        self._chaincode = profile.chaincode
        self._peer = 0
        self._client = ffi.new("sigmote_fabric_client *")
        check(lib.sigmote_fabric_client_init(self._client, self.network.config), "bad profile")

    def query(self, *args: str | bytes, chaincode: str | None = None) -> bytes:
        self._on_any_peer(lambda: self._call(lib.sigmote_fabric_query, args, chaincode))
        return self._result()

    def invoke(self, *args: str | bytes, chaincode: str | None = None) -> Receipt:
        """Returns once the transaction is committed. It is never committed a second time."""
        if self.network.config.orderer_count:
            self.newest()  # Finds a peer that answers
            self._pass_silent_orderers()
        self._call(lib.sigmote_fabric_invoke, args, chaincode)
        done = self._client
        return Receipt(text(done.proposal.id), done.reply.block, self._result(), done.attempts)

    def is_endorsed(self, *args: str | bytes) -> bool:
        """Whether a Gateway has it endorsed. Without room for the outcome, nothing is submitted."""
        self.network.config.workspace_size = 0
        try:
            self.invoke(*args)
        except Refusal as refusal:
            return bool(refusal.status == lib.SIGMOTE_ERR_SPACE)
        finally:
            self.network.config.workspace_size = WORKSPACE_SIZE
        return True

    def _pass_silent_orderers(self) -> None:
        """The SDK passes one that fails, but it would wait for one that hangs."""
        config, client = self.network.config, self._client
        for _ in range(config.orderer_count - 1):
            index = config.peer_count + client.orderer % config.orderer_count
            stream = self.network.connections[index].stream
            if self._finish(partial(stream.connect, stream.context), ticks_ms() + GREETING_MS) == 0:
                return
            self.close()
            client.orderer += 1

    def newest(self, peer: int | None = None) -> int:
        """The number of the newest block, at that peer or at the first that answers."""

        def ask(index: int) -> None:
            self._run(lambda: lib.sigmote_fabric_newest(self._client, index))

        if peer is None:
            self._on_any_peer(lambda: ask(self._peer))
        else:
            ask(peer)
        return int(self._client.reply.block)

    def reach(self, node: int) -> str:
        """Open a connection and close it again. The orderers count on from the peers."""
        connection = self.network.connections[node]
        self.close()
        status = self._finish(lambda: connection.stream.connect(connection.stream.context))
        self.close()
        connection.check(status)
        return f"{connection.name} takes connections"

    def blocks(self, first: int, last: int) -> list[bytes]:
        """Those of this range that the peer has."""
        # Not at the top, so that a send does not wait for protobuf.
        from sigmote._core.messages import parse
        from sigmote.fabric.messages_pb2 import DeliverResponse

        last = min(last, self.newest())
        if first > last:
            return []
        try:
            replies = [parse(DeliverResponse, each) for each in self._deliver(first, last)]
        except BaseException:
            self.close()
            raise
        if len(replies) != last - first + 2 or replies.pop().status != 200:
            raise SigmoteError(
                f"the peer will not deliver blocks {first} to {last}; "
                "this identity must be among the channel's readers"
            )
        return [reply.block for reply in replies]

    def _deliver(self, first: int, last: int) -> Iterator[bytes]:
        config = self.network.config
        request = ffi.new("sigmote_fabric_request *")
        request.call, request.first_block, request.last_block = (
            lib.SIGMOTE_FABRIC_DELIVER,
            first,
            last,
        )
        request.proposal = ffi.addressof(self._client, "proposal")  # As `newest` has just dated it
        check(lib.sigmote_fabric_sign(request), "cannot sign")
        asked = ffi.new("sigmote_grpc_request *")
        asked.method = lib.sigmote_fabric_method(request.call)
        asked.message = lib.sigmote_fabric_source(request)
        asked.buffer, asked.buffer_size = config.buffer, config.buffer_size
        call, piece = ffi.new("sigmote_grpc_call *"), ffi.new("sigmote_grpc_piece *")
        check(lib.sigmote_grpc_start(call, self._client.connection, asked), "cannot ask for blocks")
        message, due = bytearray(), ticks_ms() + self.timeout_ms
        read = partial(lib.sigmote_grpc_read, call, piece)
        while (status := self._finish(read, due + len(message) // _SLOWEST)) == lib.SIGMOTE_OK:
            message += ffi.buffer(piece.data, piece.size)
            if len(message) > MAX_BLOCK_BYTES:
                raise SigmoteError(f"a block is over {MAX_BLOCK_BYTES:,} bytes; is that a peer?")
            if piece.last:
                yield bytes(message)
                message, due = bytearray(), ticks_ms() + self.timeout_ms
        if status != lib.SIGMOTE_END:
            raise self._refusal(status, text(call.outcome.message))

    def _call(
        self, function: Callable[..., int], args: Sequence[str | bytes], chaincode: str | None
    ) -> None:
        if not args:
            raise InputError("a chaincode call needs at least the function's name")
        held = [ffi.from_buffer("uint8_t[]", a.encode() if isinstance(a, str) else a) for a in args]
        sources = ffi.new("sigmote_source[]", [lib.sigmote_source_buffer(a, len(a)) for a in held])
        name = ffi.new("char[]", (chaincode or self._chaincode).encode())
        invocation = ffi.new("sigmote_fabric_invocation *", (name, sources, len(args)))
        self._run(lambda: function(self._client, self._peer, invocation))

    def _on_any_peer(self, attempt: Callable[[], None]) -> None:
        count = self.network.config.peer_count
        for left in reversed(range(count)):
            try:
                return attempt()
            except Refusal as refusal:
                if not left or refusal.status not in _UNREACHABLE:
                    raise
                self._peer = (self._peer + 1) % count
        return None

    def _run(self, poll: Callable[[], int]) -> None:
        if status := self._finish(poll):
            raise self._refusal(status, text(self._client.reply.message))

    def _finish(self, poll: Callable[[], int], deadline: int | None = None) -> int:
        deadline = deadline or ticks_ms() + self.timeout_ms
        try:
            while (status := poll()) == lib.SIGMOTE_PENDING:
                if ticks_ms() >= deadline:
                    self.close()
                    return int(lib.SIGMOTE_ERR_TIMEOUT)
                wait(self.network.connections, min(deadline, ticks_ms() + 100))
        except KeyboardInterrupt:
            self.close()
            raise
        return status

    def _refusal(self, status: int, words: str) -> Refusal:
        explanation = self.network.connections[self.network.last_used(self._client)].explain(status)
        return Refusal(explanation + (f" ({words})" if words else ""), status, words)

    def _result(self) -> bytes:
        result = self._client.result
        return bytes(ffi.buffer(result.data, result.size)) if result.size else b""

    def close(self) -> None:
        lib.sigmote_fabric_cancel(self._client)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
