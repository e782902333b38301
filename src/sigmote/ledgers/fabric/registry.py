"""The operator's and the auditor's side. Changes go through the chaincode; history is read from the
channel's blocks, where each batch lies under its sender's signature."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from sigmote import chains, hashes
from sigmote.batch import Head
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum import checksum_address
from sigmote.fabric import blocks, identity
from sigmote.fabric.client import Client, Refusal
from sigmote.fabric.profile import Profile
from sigmote.keystore import Key
from sigmote.ledgers.base import Check, Committed, DeviceKey, NewKey, NoRegistry, Settings, Stream
from sigmote.ledgers.fabric import checks
from sigmote.ledgers.fabric.index import Index, moment
from sigmote.ledgers.fabric.link import open_link
from sigmote.ledgers.fabric.settings import profile_of, registry_of, transport_of
from sigmote.ledgers.link import NativeLink

VERSION = 1
DEVICES_A_TRANSACTION = 500
BLOCKS_A_PAGE = 64

_REFUSALS = {
    "NoRegistry": "the chaincode has no such registry; correct --contract, or run `sigmote deploy`",
    "NotAdmin": "this key may not do that; use the admin's key, or the one offered the role",
    "BadDevice": "device {} is unknown, or is added a second time; see `sigmote device list`",
    "KeyTaken": "key 0x{} was registered before; make a new one",
    "BadKey": "a key is not on P-256; make one with `sigmote key new --curve p256`",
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


class Fabric:
    curve = "p256"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._client: Client | None = None
        self._index: Index | None = None

    @cached_property
    def profile(self) -> Profile:
        return profile_of(self.settings)

    @property
    def reader(self) -> Client:
        """Only a member may read a channel."""
        if self._client is None:
            path = self.profile.reader_key or self.settings.key or self.settings.admin_key
            if path is None:
                raise InputError("only members may read Fabric; give --key, or set `reader_key`")
            self._client = self._connect(identity.load_key(path))
        return self._client

    def deploy(self, admin: Key) -> Settings:
        registry = self._invoke(admin, "deploy").decode(errors="replace")
        self.settings, self._index = replace(self.settings, contract=f"0x{registry}"), None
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
            raise InputError("the successor is not an address; `sigmote key show` gives a key's")
        self._invoke(admin, "offerAdmin", self._id(), successor or bytes(20).hex())

    def accept_admin(self, successor: Key) -> None:
        self._invoke(successor, "acceptAdmin", self._id())

    def keys(self) -> list[DeviceKey]:
        return list(self._synced().keys.values())

    def streams(self, device: bytes | None = None) -> list[Stream]:
        index = self._synced()
        return [
            Stream(owner, stream, self._head(index.latest[owner], stream), places[0])
            for (owner, stream), places in index.blocks.items()
            if device in (None, owner)
        ]

    def history(self, stream: Stream) -> Iterator[Committed]:
        index, place = self._synced(), (stream.device, stream.id)
        for page in _pages(index.blocks.get(place, [])):
            for block in self.reader.blocks(page[0], page[-1]):
                if blocks.number(block) in page:
                    yield from (
                        Committed(found.args[2], moment(found), found.id, found.signer())
                        for found in blocks.transactions(block)
                        if index.stream_of(found) == place
                    )

    def checks(self, public_key: bytes | None) -> Iterator[Check]:
        return checks.run(self, public_key)

    def link(self, key: Key, confirmations: int) -> AbstractContextManager[NativeLink]:
        """Fabric's blocks are final, so there is nothing for `confirmations` to await."""
        return open_link(self.settings, key)

    def close(self) -> None:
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

    def _connect(self, key: Key) -> Client:
        if key == chains.DEVELOPMENT_KEY:
            key = Key(self.curve, key.secret)
        return Client(self.profile, key, transport_of(self.settings))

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
        address = hashes.keccak256(public_key[1:]).digest()[12:]
        standing = self._query("standing", stream.hex(), address.hex())
        return Head(int.from_bytes(standing[17:25]), standing[25:])

    def _synced(self) -> Index:
        if self._index is None:
            where = ("GetBlockByTxID", self.profile.channel, self.describe()["transaction"])
            first = blocks.number(self.reader.query(*where, chaincode="qscc"))
            self._index = Index(self.profile.chaincode, registry_of(self.settings), first)
        index, newest = self._index, self.reader.newest()
        while index.next_block <= newest:
            page = self.reader.blocks(index.next_block, index.next_block + BLOCKS_A_PAGE - 1)
            if not page:
                raise SigmoteError(f"the peer no longer has block {index.next_block}; try again")
            for block in page:
                for transaction in list(blocks.transactions(block)):
                    index.take(transaction)
                index.next_block += 1
        return index


def _address(digits: str) -> str:
    return checksum_address(bytes.fromhex(digits))


def _pages(numbers: list[int]) -> list[list[int]]:
    """Runs of block numbers that lie close enough together for one request."""
    pages: list[list[int]] = []
    for number in numbers:
        if pages and number - pages[-1][0] < BLOCKS_A_PAGE and number - pages[-1][-1] <= 8:
            pages[-1].append(number)
        else:
            pages.append([number])
    return pages
