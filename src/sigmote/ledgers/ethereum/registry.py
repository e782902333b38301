"""`Ledger`, `Paid` and `Governed` over contracts/Registry.sol."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import Any

from sigmote import ethereum, merkle
from sigmote.batch import Head
from sigmote.errors import InputError, SigmoteError
from sigmote.forms import to_address
from sigmote.keystore import Key
from sigmote.ledgers.base import (
    Check,
    Committed,
    DeviceKey,
    Moment,
    NewKey,
    NoRegistry,
    Settings,
    Stream,
)
from sigmote.ledgers.ethereum import contract, health, relay_link
from sigmote.ledgers.ethereum.account import Account, Call
from sigmote.ledgers.ethereum.link import open_link
from sigmote.ledgers.ethereum.rpc import Refused, Rpc, block_time_ns, data, number, well_formed
from sigmote.ledgers.link import NativeLink
from sigmote.ledgers.proofs import Relays

Log = dict[str, Any]

_NOBODY = "0x" + "00" * 20
_KEYS_PER_TRANSACTION = 50  # About 3 million gas.


def _address(text: str, what: str) -> str:
    return ethereum.checksum_address(to_address(text.strip(), what))


class Ethereum:
    curve = "secp256k1"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rpc = Rpc(settings)
        self._relays = Relays(settings)

    def close(self) -> None:
        self.rpc.nodes.close()
        self._relays.close()

    def link(self, key: Key, confirmations: int) -> AbstractContextManager[NativeLink]:
        if self.settings.relay:
            return relay_link.open_link(self.settings, key, confirmations)
        return open_link(self.settings, key, confirmations)

    @cached_property
    def address(self) -> str:
        """The contract's, once it is seen to be a registry that we understand."""
        if not self.settings.contract:
            raise InputError("no contract is set; run `sigmote deploy`, or give --contract")
        address = _address(self.settings.contract, "--contract")
        try:
            reply = self.rpc.call("eth_call", *_request(address, "VERSION"))
        except Refused as refusal:
            if not re.search("revert|opcode", refusal.reason, re.IGNORECASE):
                raise
            reply = None
        if reply != f"0x{contract.VERSION:064x}":
            raise NoRegistry(
                f"there is no registry of version {contract.VERSION} at {address} on chain "
                f"{self.rpc.chain_id}; check --contract, or run `sigmote deploy` on a new chain"
            )
        return address

    @well_formed()
    def _views(self, function: str, arguments: Sequence[Sequence[object]]) -> list[Any]:
        requests = [_request(self.address, function, *each) for each in arguments]
        return [contract.result(function, reply) for reply in self.rpc.each("eth_call", requests)]

    def _view(self, function: str) -> Any:
        return self._views(function, [()])[0][0]

    @well_formed()
    def _transact(self, key: Key, calls: Sequence[Call]) -> list[dict[str, Any]]:
        return Account(self.rpc, key, legacy=self.settings.ledger != "ethereum").transact(calls)

    def _as_admin(self, admin: Key, calls: Sequence[Call]) -> None:
        if (actual := self.admins()[0]) != admin.address:
            raise SigmoteError(
                f"the registry's admin is {actual}, not {admin.address}; check --admin-key"
            )
        self._transact(admin, calls)

    def _in_groups(self, function: str, items: Sequence[object], funds: int = 0) -> list[Call]:
        size = _KEYS_PER_TRANSACTION
        groups = (items[start : start + size] for start in range(0, len(items), size))
        return [Call(self.address, contract.encode(function, g), funds * len(g)) for g in groups]

    def deploy(self, admin: Key) -> Settings:
        (receipt,) = self._transact(admin, [Call(None, contract.ARTIFACT.bytecode)])
        self.address = ethereum.checksum_address(data(receipt["contractAddress"]))
        self.settings = replace(self.settings, contract=self.address, chain_id=self.rpc.chain_id)
        return self.settings

    def add(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        self._as_admin(admin, self._in_groups("add", [_new_key(key) for key in keys], funds))

    def rotate(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        self._as_admin(admin, self._in_groups("rotate", [_new_key(key) for key in keys], funds))

    def revoke(self, admin: Key, devices: Sequence[bytes]) -> None:
        self._as_admin(admin, self._in_groups("revoke", devices))

    @well_formed()
    def admins(self) -> tuple[str, str | None]:
        admin, offered = (_address(self._view(f), "the admin") for f in ("admin", "nextAdmin"))
        return admin, None if offered == _NOBODY else offered

    def offer_admin(self, admin: Key, successor: str | None) -> None:
        call = contract.encode("offerAdmin", _address(successor or _NOBODY, "the new admin"))
        self._as_admin(admin, [Call(self.address, call)])

    def accept_admin(self, successor: Key) -> None:
        admin, offered = self.admins()
        if successor.address == offered:
            self._transact(successor, [Call(self.address, contract.encode("acceptAdmin"))])
        elif successor.address != admin:
            raise SigmoteError(
                f"the role is not on offer to {successor.address}; check --admin-key, or have the "
                "admin run `sigmote device admin --offer` first"
            )

    def fund(self, admin: Key, public_keys: Sequence[bytes], balance: int) -> int:
        calls = [
            Call(ethereum.public_key_address(key), value=balance - held)
            for key, held in zip(public_keys, self.balances(public_keys), strict=True)
            if held < balance
        ]
        self._transact(admin, calls)
        return sum(call.value for call in calls)

    @well_formed()
    def balances(self, public_keys: Sequence[bytes]) -> list[int]:
        requests = [(ethereum.public_key_address(key), "latest") for key in public_keys]
        return [number(each) for each in self.rpc.each("eth_getBalance", requests)]

    @well_formed()
    def gas_price(self) -> int:
        return number(self.rpc.call("eth_gasPrice"))

    @well_formed()
    def gas_used(self, transactions: Sequence[str]) -> int:
        receipts = self.rpc.each("eth_getTransactionReceipt", [[each] for each in transactions])
        return sum(number(receipt["gasUsed"]) for receipt in receipts)

    def _logs(self, topics: Sequence[object], first: int | None = None) -> Iterator[list[Log]]:
        first = self._view("startBlock") if first is None else first
        return self.rpc.logs({"address": self.address, "topics": topics}, first)

    def _moments(self, logs: Sequence[Log]) -> list[Moment]:
        times = {log["blockHash"]: log.get("blockTimestamp") or "0x0" for log in logs}
        unknown = [(block, False) for block, time in times.items() if not number(time)]
        times |= {b["hash"]: b["timestamp"] for b in self.rpc.each("eth_getBlockByHash", unknown)}
        return [Moment(_order(log), block_time_ns(times[log["blockHash"]])) for log in logs]

    @well_formed()
    def keys(self) -> list[DeviceKey]:
        found: dict[str, DeviceKey] = {}
        added, retired = contract.topic("KeyAdded"), contract.topic("KeyRetired")
        for page in self._logs([[added, retired]]):
            for log, moment in zip(page, self._moments(page), strict=True):
                if log["topics"][0] == added:
                    event = contract.fields("KeyAdded", log)
                    public_key = b"\4" + event["x"] + event["y"]
                    found[event["key"]] = DeviceKey(event["device"], public_key, "active", moment)
                else:
                    event = contract.fields("KeyRetired", log)
                    found[event["key"]] = replace(
                        found[event["key"]],
                        state="revoked" if event["revoked"] else "replaced",
                        retired=moment,
                    )
        return list(found.values())

    @well_formed()
    def streams(self, device: bytes | None = None) -> list[Stream]:
        topics = [contract.topic("Opened"), *([contract.id_topic(device)] if device else [])]
        streams = []
        for page in self._logs(topics):
            opened = [contract.fields("Opened", log) for log in page]
            keys = self._views("keyOf", [[event["device"]] for event in opened])
            asked = [(key, event["stream"]) for (key,), event in zip(keys, opened, strict=True)]
            standings = self._views("standing", asked)
            for log, event, (_, _, *head) in zip(page, opened, standings, strict=True):
                start = number(log["blockNumber"])
                streams.append(Stream(event["device"], event["stream"], Head(*head), start))
        return streams

    def history(self, stream: Stream) -> Iterator[Committed]:
        topics = [contract.topic("Committed"), *map(contract.id_topic, (stream.device, stream.id))]
        with well_formed():
            for page in self._logs(topics, stream.start):
                # By place, not by hash: geth drops old transactions from its index.
                places = [(log["blockHash"], log["transactionIndex"]) for log in page]
                transactions = self.rpc.each("eth_getTransactionByBlockHashAndIndex", places)
                yield from map(self._committed, page, self._moments(page), transactions)

    def _committed(self, log: Log, at: Moment, transaction: dict[str, Any] | None) -> Committed:
        from sigmote.ledgers.ethereum import proof  # pyrlp is slow to import.

        if transaction is None:
            raise SigmoteError(
                f"the node has lost block {number(log['blockNumber'])}; run the command again, "
                "or use a node that keeps all history"
            )
        event, name = contract.fields("Committed", log), log["transactionHash"]
        batch, place = event["batch"], (self.rpc.chain_id, data(self.address))
        signer = proof.signer(batch, transaction, data(name), *place) or proof.relayed_signer(
            batch, data(event["signer"]), transaction, *place
        )
        is_root = len(batch) == merkle.SIZE and batch[1] == merkle.KIND
        return Committed(batch, at, name, signer, self._relays.held(batch) if is_root else None)

    def checks(self, public_key: bytes | None) -> Iterator[Check]:
        return health.checks(self, public_key)


def _request(address: str, function: str, *arguments: object) -> tuple[object, str]:
    return {"to": address, "data": "0x" + contract.encode(function, *arguments).hex()}, "latest"


def _new_key(key: NewKey) -> tuple[bytes, bytes, bytes]:
    return key.device, key.public_key[1:33], key.public_key[33:]


def _order(log: Log) -> int:
    block, transaction = number(log["blockNumber"]), number(log["transactionIndex"])
    return block << 64 | transaction << 32 | number(log["logIndex"])
