"""Fabric transactions in bulk, and a real peer's ledger of them, for benchmarks and tests."""

import hashlib
import itertools
import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import grpc
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils
from cryptography.hazmat.primitives.hashes import SHA256

from sigmote import chains
from sigmote._core import toolchain
from sigmote.errors import SigmoteError
from sigmote.fabric import profile
from sigmote.fabric.authority import Authority, certificate_pem, new_key
from sigmote.fabric.nodes import config, plan, tools
from sigmote.protobuf import Message, encode

CONFIG, CONFIG_UPDATE, ENDORSER_TRANSACTION, SEEK = 1, 2, 3, 5
VALUES, POLICIES = 3, 4  # Of a configuration group
ORDER = ec.SECP256R1().group_order
TIMEOUT = 600

_IN_FLIGHT = 50

PrivateKey = ec.EllipticCurvePrivateKey | ed25519.Ed25519PrivateKey


@dataclass
class Member:
    msp_id: str
    certificate: bytes
    key: PrivateKey

    @classmethod
    def enrol(
        cls, authority: Authority, msp_id: str, role: str, key: PrivateKey | None = None
    ) -> Self:
        key = key or new_key()
        return cls(msp_id, certificate_pem(authority.issue(key.public_key(), role, role)), key)

    @cached_property
    def identity(self) -> bytes:
        return encode((1, self.msp_id), (2, self.certificate))

    def sign(self, message: bytes) -> bytes:
        if isinstance(self.key, ed25519.Ed25519PrivateKey):
            return self.key.sign(message)
        r, s = utils.decode_dss_signature(self.key.sign(message, ec.ECDSA(SHA256())))
        return utils.encode_dss_signature(r, min(s, ORDER - s))

    def header(self, kind: int, chaincode: str = "", channel: str = config.CHANNEL) -> bytes:
        nonce = os.urandom(24)
        fields = encode(
            (1, kind),
            (3, encode((1, int(time.time())))),
            (4, channel),
            (5, hashlib.sha256(nonce + self.identity).hexdigest()),
            (7, encode((2, encode((2, chaincode)))) if chaincode else b""),
        )
        return encode((1, fields), (2, encode((1, self.identity), (2, nonce))))

    def seal(self, header: bytes, data: bytes) -> bytes:
        """An envelope; or a signed proposal, which has the same fields."""
        payload = encode((1, header), (2, data))
        return encode((1, payload), (2, self.sign(payload)))

    def endorse(self, response: bytes) -> bytes:
        return encode((1, self.identity), (2, self.sign(response + self.identity)))


@dataclass(frozen=True)
class Call:
    """A transaction before its creator seals it."""

    header: bytes
    proposal: bytes
    response: bytes
    endorsements: tuple[bytes, ...]

    def data(self) -> bytes:
        endorsed = encode((1, self.response), *((2, each) for each in self.endorsements))
        action = encode((1, self.proposal), (2, endorsed))
        return encode((1, encode((1, Message(self.header).blob(2)), (2, action))))


def invocation(chaincode: str, *args: bytes) -> bytes:
    spec = encode((2, encode((2, chaincode))), (3, encode(*((1, each) for each in args))))
    return encode((1, encode((1, spec))))


def signed_update(admins: Sequence[Member], update: bytes) -> bytes:
    signed = encode((1, update))
    for admin in admins:
        header = encode((1, admin.identity), (2, os.urandom(24)))
        signed += encode((2, encode((1, header), (2, admin.sign(header + update)))))
    return signed


class Traffic:
    """A client of a running `chains.start("fabric")`, with the keys of all its CAs."""

    def __init__(self, chain: chains.Chain) -> None:
        network = profile.load(chain.url)
        self.folder = network.certificates.parent
        self.block_file = (
            self.folder
            / "org1/data/ledgersData/chains/chains"
            / config.CHANNEL
            / "blockfile_000000"
        )
        record = json.loads((self.folder / plan.FILE).read_text())
        self.series, self.consensus = record["fabric"], record["consensus"]
        self._peers = [self._connect(node) for node in network.peers]
        self._orderer = self._connect(network.orderers[0])
        self.organisations = [f"org{number + 1}" for number in range(len(network.peers))]
        self.creator = self.enrol("org1", "client")

    @staticmethod
    def _connect(node: profile.Node) -> Any:
        assert node.tls_ca
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
        trust = grpc.ssl_channel_credentials(node.tls_ca.read_bytes())
        return grpc.secure_channel(node.url.partition("://")[2], trust, options)

    def authority(self, organisation: str) -> Authority:
        return Authority.load(self.folder / organisation / "authority.pem")

    def enrol(self, organisation: str, role: str, key: PrivateKey | None = None) -> Member:
        msp_id = f"{organisation.capitalize()}MSP"
        return Member.enrol(self.authority(organisation), msp_id, role, key)

    def calls(self, count: int, creators: Sequence[Member] = ()) -> Iterator[Call]:
        """Each reads and writes a key of its own, and is endorsed by every peer. The creators take
        turns."""
        turns = itertools.cycle(creators or [self.creator])
        proposal = invocation(config.CHAINCODE, b"deploy")
        methods = [peer.unary_unary("/protos.Endorser/ProcessProposal") for peer in self._peers]
        for done in range(0, count, _IN_FLIGHT):
            asked = []
            for creator in itertools.islice(turns, min(_IN_FLIGHT, count - done)):
                header = creator.header(ENDORSER_TRANSACTION, config.CHAINCODE)
                signed = creator.seal(header, proposal)
                asked.append((header, [method.future(signed, TIMEOUT) for method in methods]))
            for header, pending in asked:
                answers = [Message(each.result()) for each in pending]
                for answer in answers:
                    if not answer.blob(6):
                        raise SigmoteError(f"a peer will not endorse: {answer.message(4).text(2)}")
                yield Call(header, proposal, answers[0].blob(5), tuple(a.blob(6) for a in answers))

    def endorse(self, count: int) -> list[bytes]:
        return [self.creator.seal(call.header, call.data()) for call in self.calls(count)]

    def _deliver(self, start: int | None) -> Iterator[bytes]:
        """The first peer's blocks without end, from `start` or from its newest."""
        first = encode((1, b"")) if start is None else encode((3, encode((1, start))))
        seek = encode((1, first), (2, encode((3, encode((1, 2**63))))))
        request = self.creator.seal(self.creator.header(SEEK), seek)
        replies = self._peers[0].stream_stream("/protos.Deliver/Deliver")(iter([request]), TIMEOUT)
        try:
            for reply in replies:
                if not (block := Message(reply).blob(2)):
                    raise SigmoteError(f"the peer stopped with {Message(reply).integer(1)}")
                yield block
        finally:
            replies.cancel()

    def order(self, envelopes: Sequence[bytes]) -> list[bytes]:
        """The blocks that hold them, once the first peer has committed those."""
        newest = Message(next(self._deliver(None))).message(1).integer(1)
        broadcast = self._orderer.stream_stream("/orderer.AtomicBroadcast/Broadcast")
        for reply in map(Message, broadcast(iter(envelopes), TIMEOUT)):
            if reply.integer(1) != 200:
                raise SigmoteError(f"the orderer refuses a transaction: {reply.text(2)}")
        blocks, left = [], len(envelopes)
        for block in self._deliver(newest + 1):
            blocks.append(block)
            if (left := left - len(Message(block).message(2).repeated(1))) <= 0:
                break
        return blocks

    def _group(self) -> Message:
        signatures = Message(Message(next(self._deliver(None))).message(3).repeated(1)[0])
        block = Message(next(self._deliver(signatures.packed(1).message(1).integer(1))))
        return block.message(2).packed(1).packed(1).packed(2).message(1).message(2)

    def setting(self, path: str, kind: int = VALUES) -> bytes:
        """A value or a policy of the channel's configuration, such as "Orderer/BatchSize"."""
        return _along(self._group(), path, kind)[-1].blob(2)

    def configure(self, path: str, content: bytes, kind: int = VALUES) -> None:
        *groups, old = _along(self._group(), path, kind)
        *names, name = path.split("/")
        item = encode((1, old.integer(1) + 1), (2, content), (3, old.blob(3)))
        read, write = b"", encode((kind, encode((1, name), (2, item))))
        for group, name in reversed(list(zip(groups, ["", *names], strict=True))):
            read, write = (encode((1, group.integer(1))) + each for each in (read, write))
            if name:
                read, write = (encode((2, encode((1, name), (2, each)))) for each in (read, write))
        update = encode((1, config.CHANNEL), (2, read), (3, write))
        admins = [self.enrol(each, "admin") for each in ("orderer", *self.organisations)]
        signed = signed_update(admins, update)
        self.order([self.creator.seal(self.creator.header(CONFIG_UPDATE), signed)])

    def set_block_size(self, transactions: int, wait: str = "2s") -> None:
        """A block that is not full is cut after `wait`. Under BFT, see `block_period`."""
        self.configure("Orderer/BatchSize", encode((1, transactions), (2, 64 << 20), (3, 32 << 20)))
        self.configure("Orderer/BatchTimeout", encode((1, wait)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in (*self._peers, self._orderer):
            connection.close()


def _along(root: Message, path: str, kind: int) -> list[Message]:
    """Each group on the way to a value or a policy, and then that."""
    found, names = [root], path.split("/")
    for field, name in zip([2] * (len(names) - 1) + [kind], names, strict=True):
        entries = map(Message, found[-1].repeated(field))
        found.append(next(entry.message(2) for entry in entries if entry.text(1) == name))
    return found


def ledger(transactions: int = 5000, per_block: int = 250) -> Path:
    """A real peer's block file, made once. After the blocks that set the channel up come these
    transactions, each with one creator and two endorsers."""

    def build(folder: Path) -> None:
        with chains.start("fabric") as chain, Traffic(chain) as traffic:
            traffic.set_block_size(per_block)
            traffic.order(traffic.endorse(transactions))
            shutil.copy(traffic.block_file, folder)

    name = f"fabric-{tools.VERSION}-ledger-{transactions}-{per_block}"
    return toolchain.cached(name, build) / "blockfile_000000"
