"""A Fabric ledger made without Fabric, and transactions that any network's CAs can endorse."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from google.protobuf.internal.encoder import _VarintBytes as varint  # type: ignore[attr-defined]

from fabric_traffic import (
    CONFIG,
    CONFIG_UPDATE,
    ENDORSER_TRANSACTION,
    POLICIES,
    VALUES,
    Call,
    Member,
    invocation,
    signed_update,
)
from sigmote.fabric.authority import Authority, certificate_pem
from sigmote.fabric.nodes.config import CHANNEL
from sigmote.protobuf import Message, encode

Rule = str | bytes | tuple[Any, ...]
"""Such as "Org1MSP.peer", a principal's bytes, or (how many, rule, ...)."""
Place = tuple[str, int]
"""A path in the configuration, and whether it is of a value, a policy or a group."""

GROUPS = 2
ROLES = {"member": 0, "admin": 1, "client": 2, "peer": 3, "orderer": 4}


def principal(name: str) -> bytes:
    msp_id, kind = name.split(".")
    return encode((2, encode((1, msp_id), (2, ROLES[kind]))))


def signature_policy(rule: Rule) -> bytes:
    principals = []

    def build(part: Rule) -> bytes:
        if isinstance(part, tuple):
            return encode((2, encode((1, part[0]), *((2, build(each)) for each in part[1:]))))
        principals.append(principal(part) if isinstance(part, str) else part)
        return encode((1, len(principals) - 1))

    return encode((2, build(rule))) + encode(*((3, each) for each in principals))


def channel_policy(rule: Rule) -> bytes:
    return encode((1, 1), (2, signature_policy(rule)))


def implicit_policy(quantity: str, name: str) -> bytes:
    return encode((1, 3), (2, encode((1, name), (2, ["ANY", "ALL", "MAJORITY"].index(quantity)))))


def writes(
    namespace: str,
    public: Mapping[str, bytes] | None = None,
    collection: str | None = None,
    key_policy: Rule | None = None,
) -> bytes:
    """A namespace's part of a transaction's results."""
    parts = [(3, encode((1, key), (3, value))) for key, value in (public or {}).items()]
    if key_policy:
        entry = encode((1, "VALIDATION_PARAMETER"), (2, signature_policy(key_policy)))
        parts += [(4, encode((1, key), (2, entry))) for key in public or {}]
    hashed = encode((2, encode((1, bytes(32)), (3, bytes(32)))))
    private = [(3, encode((1, collection), (2, hashed), (3, bytes(32))))] if collection else []
    return encode((2, encode((1, namespace), (2, encode(*parts)), *private)))


def definition(
    name: str,
    rule: Rule | None = None,
    sequence: int = 1,
    collections: Mapping[str, Rule | None] | None = None,
    plugin: str = "vscc",
    lifetimes: Mapping[str, int] | None = None,
) -> bytes:
    """The writes with which `_lifecycle` commits it. `collections` maps names to rules, and
    `lifetimes` to blocks."""
    policy = encode(
        (1, signature_policy(rule)) if rule else (2, "/Channel/Application/Endorsement")
    )
    package = b""
    for label, own in (collections or {}).items():
        members = encode((1, signature_policy((1, "Org1MSP.member"))))
        endorsers = [(8, encode((1, signature_policy(own))))] if own else []
        life = [(5, lifetimes[label])] if lifetimes and label in lifetimes else []
        package += encode((1, encode((1, encode((1, label), (2, members), *life, *endorsers)))))
    fields = {
        "Sequence": encode((1, sequence)),
        "EndorsementInfo": encode((2, encode((1, "1"), (3, "escc")))),
        "ValidationInfo": encode((2, encode((1, plugin), (2, policy)))),
        "Collections": encode((2, package)),
    }
    state = {f"namespaces/fields/{name}/{field}": value for field, value in fields.items()}
    metadata = encode((1, "ChaincodeDefinition"), *((2, field) for field in fields))
    return writes("_lifecycle", {f"namespaces/metadata/{name}": metadata, **state})


def outcome(chaincode: str, results: bytes | None = None) -> bytes:
    results = writes(chaincode, {"key": b"value"}) if results is None else results
    return encode((1, results), (3, encode((1, 200))), (4, encode((2, chaincode), (3, "1"))))


def call(
    creator: Member,
    endorsers: Iterable[Member],
    chaincode: str = "sigmote",
    results: bytes | None = None,
    answer: bytes | None = None,
    header: bytes | None = None,
    args: Sequence[bytes] = (b"put",),
) -> Call:
    header = header or creator.header(ENDORSER_TRANSACTION, chaincode)
    proposal, parts = invocation(chaincode, *args), Message(header)
    digest = hashlib.sha256(parts.blob(1) + parts.blob(2) + proposal).digest()
    response = encode((1, digest), (2, outcome(chaincode, results) if answer is None else answer))
    return Call(header, proposal, response, tuple(each.endorse(response) for each in endorsers))


def seal(creator: Member, unsealed: Call, **changes: Any) -> bytes:
    return creator.seal(unsealed.header, replace(unsealed, **changes).data())


def transaction(
    creator: Member, endorsers: Iterable[Member], *arguments: Any, **named: Any
) -> bytes:
    return seal(creator, call(creator, endorsers, *arguments, **named))


def header_bytes(number: int, previous: bytes, data_hash: bytes) -> bytes:
    integer = number.to_bytes(number.bit_length() // 8 + 1)
    parts = zip((2, 4, 4), (integer, previous, data_hash), strict=True)
    body = b"".join(bytes([tag, len(value)]) + value for tag, value in parts)
    return bytes([0x30, len(body)]) + body


def stored(block: bytes) -> bytes:
    """As in a peer's block file."""
    parts = Message(block)
    header = parts.message(1)
    body = varint(header.integer(1))
    body += b"".join(varint(len(each)) + each for each in (header.blob(3), header.blob(2)))
    for items in (parts.message(2).repeated(1), parts.message(3).repeated(1)):
        body += varint(len(items)) + b"".join(varint(len(each)) + each for each in items)
    return bytes(varint(len(body)) + body)


def capabilities(name: str) -> bytes:
    return encode((1, encode((1, name), (2, b""))))


class Ledger:
    """Shaped like the development network, with the methods of `fabric_traffic.Traffic`."""

    def __init__(self, capability: str = "V2_0") -> None:
        self.authorities = {name: Authority.create(name) for name in ("orderer", "org1", "org2")}
        self.settings = {
            ("Admins", POLICIES): channel_policy((1, "OrdererMSP.admin")),
            ("Capabilities", VALUES): capabilities(capability),
            ("Application/Capabilities", VALUES): capabilities("V2_0"),
            ("Application/Endorsement", POLICIES): implicit_policy("ALL", "Endorsement"),
            ("Application/LifecycleEndorsement", POLICIES): implicit_policy("ALL", "Endorsement"),
            ("Orderer/BlockValidation", POLICIES): implicit_policy("ANY", "Writers"),
        }
        units = ("client", "peer", "admin", "orderer")
        nodes = encode((1, 1), *((n, encode((2, unit))) for n, unit in enumerate(units, 2)))
        for name, authority in self.authorities.items():
            msp_id = f"{name.capitalize()}MSP"
            path = f"{'Orderer' if name == 'orderer' else 'Application'}/{msp_id}"
            config = encode((1, msp_id), (2, certificate_pem(authority.certificate)), (11, nodes))
            self.settings[f"{path}/MSP", VALUES] = encode((2, config))
            self.settings[f"{path}/Endorsement", POLICIES] = channel_policy((1, f"{msp_id}.peer"))
            self.settings[f"{path}/Writers", POLICIES] = channel_policy((1, f"{msp_id}.member"))
        self.creator, self.orderer = self.enrol("org1", "client"), self.enrol("orderer", "orderer")
        self.peers = [self.enrol(name, "peer") for name in ("org1", "org2")]
        self.admins = [self.enrol("orderer", "admin")]
        self.blocks: list[bytes] = []
        self.hashes: list[bytes] = []
        self.versions: dict[Place, int] = {}
        self.sequence = 0
        self.reconfigure(signers=())
        self.order([self.transaction("_lifecycle", definition("sigmote"))], flags=[0])

    def authority(self, organisation: str) -> Authority:
        return self.authorities[organisation]

    def enrol(self, organisation: str, role: str) -> Member:
        return Member.enrol(self.authority(organisation), f"{organisation.capitalize()}MSP", role)

    def transaction(self, *arguments: Any, **named: Any) -> bytes:
        return transaction(self.creator, self.peers, *arguments, **named)

    def order(
        self,
        envelopes: Sequence[bytes],
        signers: Iterable[Any] | None = None,
        flags: Iterable[int] = b"",
    ) -> list[bytes]:
        """A signer is a member, or for BFT a pair of a consenter's number and a member."""
        number, previous = len(self.hashes), self.hashes[-1] if self.hashes else b""
        data_hash = hashlib.sha256(b"".join(envelopes)).digest()
        header, value = header_bytes(number, previous, data_hash), encode((2, b"consensus"))
        signatures = encode((1, value))
        signer: Any
        for signer in [self.orderer] if signers is None else signers:
            is_bft = isinstance(signer, tuple)
            who, member = signer if is_bft else (signer.identity, signer)
            field, own = 3 if is_bft else 1, encode((1, who), (2, b"nonce"))
            signatures += encode((2, encode((field, own), (2, member.sign(value + own + header)))))
        link: list[tuple[int, int | bytes]] = [(1, number), (2, previous)] if number else []
        block = encode(
            (1, encode(*link, (3, data_hash))),
            (2, encode(*((1, each) for each in envelopes))),
            (3, encode((1, signatures), (1, b""), (1, bytes(flags)))),
        )
        self.hashes.append(hashlib.sha256(header).digest())
        self.blocks.append(block)
        return [block]

    def setting(self, path: str, kind: int = VALUES) -> bytes:
        return self.settings[path, kind]

    def configure(self, path: str, content: bytes, kind: int = VALUES) -> None:
        self.settings[path, kind] = content
        self.reconfigure()

    def _item(self, place: Place, content: bytes) -> bytes:
        self.versions[place] = self.versions.get(place, -1) + 1
        guardian = (5 if place[1] == GROUPS else 3, "/Channel/Admins")
        return encode((1, self.versions[place])) + content + encode(guardian)

    def _group(self, prefix: str) -> bytes:
        below = (path.removeprefix(prefix) for path, _ in self.settings if path.startswith(prefix))
        names = dict.fromkeys(path.partition("/")[0] for path in below)
        members = []
        for name in names:
            kinds = [kind for kind in (VALUES, POLICIES) if (prefix + name, kind) in self.settings]
            for place in ((prefix + name, kind) for kind in kinds):
                item = self._item(place, encode((2, self.settings[place])))
                members.append((place[1], encode((1, name), (2, item))))
            if not kinds:
                members.append((GROUPS, encode((1, name), (2, self._group(f"{prefix}{name}/")))))
        return self._item((prefix, GROUPS), encode(*members))

    def reconfigure(self, signers: Iterable[Any] | None = None, extra: bytes = b"") -> None:
        """The update writes every item anew. `extra` goes into the result only."""
        root = self._group("")
        update = signed_update(self.admins, encode((1, CHANNEL), (3, root)))
        config = encode(
            (1, encode((1, self.sequence), (2, root + extra))),
            (2, self.creator.seal(self.creator.header(CONFIG_UPDATE), update)),
        )
        self.sequence += 1
        self.order([self.orderer.seal(self.orderer.header(CONFIG), config)], signers, [0])

    def write(self, path: Path, blocks: slice = slice(None)) -> Path:
        path.write_bytes(b"".join(map(stored, self.blocks[blocks])))
        return path
