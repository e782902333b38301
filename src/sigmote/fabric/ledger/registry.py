"""The operator's and the auditor's side. Changes go through the chaincode; history is read from the
channel's blocks, where each batch lies under its sender's signature."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from sigmote import chains
from sigmote._core.forms import key_address
from sigmote.batch import Head
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum import checksum_address
from sigmote.fabric import blocks, identity
from sigmote.fabric.client import Client, Refusal, open_link
from sigmote.fabric.ledger import checks
from sigmote.fabric.ledger.index import function_of
from sigmote.fabric.ledger.settings import profile_of, registry_of, transport_of
from sigmote.fabric.ledger.witness import Witness
from sigmote.fabric.profile import Profile
from sigmote.keystore import Key
from sigmote.ledgers.base import Check, Deployment, NewKey, NoRegistry, Settings, Stream
from sigmote.ledgers.link import NativeLink
from sigmote.ledgers.reader import LAG_S, Reader
from sigmote.transport.web import Unreachable

VERSION = 1
DEVICES_A_TRANSACTION = 500

_REFUSALS = {
    "NoRegistry": (
        "the chaincode has no such registry; correct `contract=`, or run `Ledger.deploy()`"
    ),
    "NotAdmin": "this key may not do that; use the admin's key, or the one offered the role",
    "BadDevice": "device {} is unknown, or is added a second time; see `Ledger.keys()`",
    "KeyTaken": "key 0x{} was registered before; make a new one",
    "BadKey": "a key is not on P-256; make one with `Key.generate(curve=p256)`",
}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        found = re.search(rf"({'|'.join(_REFUSALS)})\((\w*)\)", refusal.words)
        if not found:
            raise
        kind = NoRegistry if found[1] == "NoRegistry" else SigmoteError
        raise kind(_REFUSALS[found[1]].format(found[2])) from None


class Fabric(Reader):
    curve = "p256"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self._client: Client | None = None
        self._sender: Key | None = None

    @cached_property
    def profile(self) -> Profile:
        return profile_of(self.settings)

    @property
    def reader(self) -> Client:
        if self._client is None:
            self._client = self._connect(self._member)
        return self._client

    @cached_property
    def _member(self) -> Key:
        """Only a member may read a channel."""
        if self._sender and not self.profile.reader_key:
            return self._sender
        path = self.profile.reader_key or self.settings.key or self.settings.admin_key
        if path is None:
            raise InputError("only members may read Fabric; give `key=`, or set `reader_key`")
        return identity.load_key(path)

    def deploy(self, admin: Key) -> Settings:
        registry = self._invoke(admin, "deploy").decode(errors="replace")
        self.settings = replace(self.settings, contract=f"0x{registry}")
        self.dismiss_witnesses()
        return self.settings

    def add(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        self._change(admin, "add", [(key.device, key.public_key) for key in keys])

    def rotate(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        self._change(admin, "rotate", [(key.device, key.public_key) for key in keys])

    def revoke(self, admin: Key, devices: Sequence[bytes]) -> None:
        self._change(admin, "revoke", [(device,) for device in devices])

    def admins(self) -> tuple[str, str | None]:
        facts = self.describe()
        offered = facts.get("next_admin")
        return _address(facts["admin"]), _address(offered) if offered else None

    def offer_admin(self, admin: Key, successor: str | None) -> None:
        if successor and not re.fullmatch(r"(0x)?[0-9a-fA-F]{40}", successor):
            raise InputError("the successor is not an address; `keystore.load()` gives a key's")
        self._invoke(admin, "offerAdmin", self._id(), successor or bytes(20).hex())

    def accept_admin(self, successor: Key) -> None:
        self._invoke(successor, "acceptAdmin", self._id())

    def witnesses(self) -> list[Witness]:
        where = ("GetBlockByTxID", self.profile.channel, self.describe()["transaction"])
        birth = cache(lambda: blocks.number(self.reader.query(*where, chaincode="qscc")))
        return [
            Witness(
                self._connect(self._member, peers=(peer,), orderers=(), endorsers=0),
                self.profile.chaincode,
                registry_of(self.settings),
                birth,
            )
            for peer in self.profile.peers
        ]

    def deployment(self) -> Deployment:
        self.describe()
        return Deployment(self.settings.ledger, None, f"0x{self._id()}")

    @staticmethod
    def signers(deployment: Deployment, batch: bytes, raw: bytes) -> Iterator[bytes]:
        registry = bytes.fromhex(deployment.contract[2:])
        with suppress(InputError):
            found = blocks.read(raw, 0, 0)
            if found and function_of(found, registry) == b"submit" and found.args[2] == batch:
                yield from filter(None, [found.signer()])

    def streams(self, device: bytes | None = None) -> list[Stream]:
        """Their heads come from the blocks, since a peer has no old state. Its newest state must
        be that, or lie further on."""
        streams = super().streams(device)
        latest = {key.device: key.public_key for key in self.keys()}
        for stream in streams:
            self._confirm(stream, latest[stream.device])
        return streams

    def _confirm(self, stream: Stream, public_key: bytes) -> None:
        due = time.monotonic() + LAG_S  # A peer stores a block before it changes its state.
        while (stated := self._head(public_key, stream.id)) != stream.head:
            if stated.next > stream.head.next and self._goes_on(stream):
                return
            if time.monotonic() > due:
                raise SigmoteError(
                    f"the peers' blocks and state differ on stream {stream.id.hex()[:8]}, with "
                    f"{stream.head.next:,} and {stated.next:,} rows; ask other peers"
                )
            time.sleep(0.2)

    def _goes_on(self, stream: Stream) -> bool:
        """Whether a batch after the stream's head has landed meanwhile."""
        place = stream.device, stream.id
        for witness in self._all:
            with suppress(Unreachable):
                now = witness.snapshot(witness.newest(), thorough=False).streams
                if any((s.device, s.id) == place and s.head.next > stream.head.next for s in now):
                    return True
        return False

    def checks(self, public_key: bytes | None) -> Iterator[Check]:
        def registry() -> str:
            return f"{self.settings.contract}, run by {self.admins()[0]}"

        return checks.run(self.profile, self.reader, registry, public_key)

    def link(self, key: Key, confirmations: int | None) -> AbstractContextManager[NativeLink]:
        """Fabric's blocks are final, so there is nothing for `confirmations` to await."""
        self._sender = key
        profile, registry = profile_of(self.settings), registry_of(self.settings)
        return open_link(profile, key, transport_of(self.settings), registry)

    def close(self) -> None:
        self.dismiss_witnesses()
        if self._client:
            self._client.close()

    def describe(self) -> dict[str, Any]:
        answer = self._query("describe")
        try:
            facts: dict[str, Any] = json.loads(answer[:4096])
            if facts["version"] == VERSION:
                return facts
        except (ValueError, LookupError, TypeError, RecursionError):
            pass
        raise SigmoteError(
            f"chaincode {self.profile.chaincode} is not version {VERSION} of sigmote's; "
            "correct the profile, or use a newer sigmote"
        )

    def _id(self) -> str:
        return registry_of(self.settings).hex()

    def _connect(self, key: Key, **changes: Any) -> Client:
        if key == chains.DEVELOPMENT_KEY:
            key = Key(self.curve, key.secret)
        return Client(replace(self.profile, **changes), key, transport_of(self.settings))

    def _query(self, function: str, *args: str) -> bytes:
        registry = self._id()
        with _explained():
            return self.reader.query(function, registry, *args)

    def _invoke(self, key: Key, *args: str) -> bytes:
        with self._connect(key) as client, _explained():
            return client.invoke(*args).result

    def _change(self, admin: Key, function: str, items: Sequence[tuple[bytes, ...]]) -> None:
        for at in range(0, len(items), DEVICES_A_TRANSACTION):
            parts = [part.hex() for item in items[at : at + DEVICES_A_TRANSACTION] for part in item]
            self._invoke(admin, function, self._id(), *parts)

    def _head(self, public_key: bytes, stream: bytes) -> Head:
        standing = self._query("standing", stream.hex(), key_address(public_key).hex())
        return Head(int.from_bytes(standing[17:25]), standing[25:])


def _address(digits: str) -> str:
    return checksum_address(bytes.fromhex(digits))
