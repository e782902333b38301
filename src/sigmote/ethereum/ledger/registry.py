"""`Ledger`, `Paid` and `Governed` over contracts/Registry.sol."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from sigmote import ethereum
from sigmote._core.forms import to_address
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger import birth, contract, health
from sigmote.ethereum.ledger.account import Account, Call
from sigmote.ethereum.ledger.finality import Finality
from sigmote.ethereum.ledger.link import open_link
from sigmote.ethereum.ledger.rpc import Refused, Rpc, data, number, well_formed
from sigmote.ethereum.ledger.witness import Log, Witness
from sigmote.keystore import Key
from sigmote.ledgers.base import (
    Block,
    Check,
    Deployment,
    NewKey,
    NoRegistry,
    Settings,
)
from sigmote.ledgers.link import NativeLink
from sigmote.ledgers.reader import Reader
from sigmote.transport.web import Unreachable

_NOBODY = "0x" + "00" * 20
_KEYS_PER_TRANSACTION = 50  # About 3 million gas.


def _address(text: str, what: str) -> str:
    return ethereum.checksum_address(to_address(text.strip(), what))


class Ethereum(Reader):
    curve = "secp256k1"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.rpc = Rpc(settings)

    def close(self) -> None:
        self.dismiss_witnesses()
        self.rpc.nodes.close()

    def link(self, key: Key, confirmations: int | None) -> AbstractContextManager[NativeLink]:
        if self.settings.chain_id == 1:  # Only a node can tell whether it is GoQuorum.
            for node in self.rpc.nodes.all:
                with suppress(Unreachable, Refused):
                    self.rpc.admit(node)
        return open_link(self.settings, key, confirmations)

    @cached_property
    def address(self) -> str:
        """The contract's, once it is seen to be a registry that we understand."""
        if not self.settings.contract:
            raise InputError("no contract is set; run `Ledger.deploy()`, or give `contract=`")
        address = _address(self.settings.contract, "`contract=`")
        try:
            reply = self.rpc.call("eth_call", *contract.request(address, "VERSION"))
        except Refused as refusal:
            if not re.search("revert|opcode", refusal.reason, re.IGNORECASE):
                raise
            reply = None
        if reply != f"0x{contract.VERSION:064x}":
            raise NoRegistry(
                f"there is no registry of version {contract.VERSION} at {address} on chain "
                f"{self.rpc.chain_id}; check `contract=`, or run `Ledger.deploy()` on a new chain"
            )
        return address

    def _view(self, function: str) -> Any:
        reply = self.rpc.call("eth_call", *contract.request(self.address, function))
        return contract.result(function, reply)[0]

    @well_formed()
    def _transact(self, key: Key, calls: Sequence[Call]) -> list[dict[str, Any]]:
        return Account(self.rpc, key, legacy=self.settings.ledger != "ethereum").transact(calls)

    def _as_admin(self, admin: Key, calls: Sequence[Call]) -> None:
        if (actual := self.admins()[0]) != admin.address:
            raise SigmoteError(
                f"the registry's admin is {actual}, not {admin.address}; check `admin_key=`"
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
        self.dismiss_witnesses()
        return self.settings

    def add(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        self._as_admin(admin, self._in_groups("add", [_new_key(key) for key in keys], funds))

    def rotate(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        self._as_admin(admin, self._in_groups("rotate", [_new_key(key) for key in keys], funds))

    def carry(self, payer: Key, entries: Sequence[bytes]) -> None:
        """Submits batches that devices have signed, each followed by its signature."""
        self._transact(payer, self._in_groups("submitSigned", entries))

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
                f"the role is not on offer to {successor.address}; check `admin_key=`, or have the "
                "admin run `Governed.offer_admin()` first"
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

    def witnesses(self) -> list[Witness]:
        address, settings = self.address, replace(self.settings, chain_id=self.rpc.chain_id)
        alone = (Rpc(replace(settings, rpc=(url,))) for url in settings.rpc)
        return [Witness(rpc, address) for rpc in alone]

    @well_formed()
    def deployment(self) -> Deployment:
        origin = birth.origin(self.rpc, self.address, self._view("startBlock"))
        return Deployment(self.settings.ledger, self.rpc.chain_id, self.address, origin)

    @staticmethod
    def signers(deployment: Deployment, batch: bytes, raw: bytes) -> Iterator[bytes]:
        from sigmote.ethereum.ledger import signatures  # pyrlp is slow to import.

        return signatures.signers(batch, raw, deployment.chain_id or 0, data(deployment.contract))

    @well_formed()
    def final(self, tip: Block) -> Block | None:
        newest = self.rpc.call("eth_getBlockByNumber", "latest", False)
        found = Finality(self.rpc, None).final_block(newest)
        if found and found.number < tip.number:
            return Block(found.number, found.hash.lower())
        return tip if found else None

    def logs(self, topics: Sequence[object], first: int | None = None) -> Iterator[list[Log]]:
        """From whichever node serves, for a caller that follows the chain itself."""
        return self._follower.logs(topics, first)

    @cached_property
    def _follower(self) -> Witness:
        return Witness(self.rpc, self.address)

    def checks(self, public_key: bytes | None) -> Iterator[Check]:
        return health.checks(self.rpc, self.settings, lambda: self.address, public_key)


def _new_key(key: NewKey) -> tuple[bytes, bytes, bytes]:
    return key.device, key.public_key[1:33], key.public_key[33:]
