"""The operator's and the auditor's side."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property

from sigmote import ecdsa, sawtooth
from sigmote._core.forms import checksum_address, to_address
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.base import Check, Deployment, NewKey, NoRegistry, Settings
from sigmote.ledgers.link import NativeLink
from sigmote.ledgers.reader import Reader
from sigmote.sawtooth.family import NOBODY, REGISTRY_SIZE, Call, RegistryRecord
from sigmote.sawtooth.ledger import signatures
from sigmote.sawtooth.ledger.api import Api, ask, understood
from sigmote.sawtooth.ledger.link import batcher_of, open_link, registry_of, secret_of
from sigmote.sawtooth.ledger.witness import Witness
from sigmote.transport.web import Node

DEVICES_A_TRANSACTION = 200

_REFUSALS = {
    "NoRegistry": "the ledger has no such registry; correct `contract=`, or run `Ledger.deploy()`",
    "NotAdmin": "this key may not do that; use the admin's key, or the one offered the role",
    "BadDevice": "device {} is unknown, or is added a second time; see `Ledger.keys()`",
    "KeyTaken": "the public key {} was registered before; make a new one",
}


class Sawtooth(Reader):
    curve = "secp256k1"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    @cached_property
    def api(self) -> Api:
        return Api(self.settings)

    @cached_property
    def _batcher(self) -> Key | None:
        return batcher_of(self.settings)

    def deploy(self, admin: Key) -> Settings:
        registry = os.urandom(REGISTRY_SIZE)
        self._commit(admin, Call("deploy", registry, []))
        self.settings = replace(self.settings, contract=f"0x{registry.hex()}", chain_id=None)
        self.dismiss_witnesses()
        return self.settings

    def add(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        self._change(admin, "add", [self._pair(key) for key in keys])

    def rotate(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        self._change(admin, "rotate", [self._pair(key) for key in keys])

    def revoke(self, admin: Key, devices: Sequence[bytes]) -> None:
        self._change(admin, "revoke", [(device,) for device in devices])

    def admins(self) -> tuple[str, str | None]:
        record = self._record()
        offered = record.next_admin != NOBODY
        return checksum_address(record.admin), checksum_address(
            record.next_admin
        ) if offered else None

    def offer_admin(self, admin: Key, successor: str | None) -> None:
        address = to_address(successor, "the successor") if successor else NOBODY
        self._change(admin, "offerAdmin", [(address,)])

    def accept_admin(self, successor: Key) -> None:
        self._change(successor, "acceptAdmin", [()])

    def witnesses(self) -> list[Witness]:
        self._record()
        alone = (Api(replace(self.settings, rpc=(url,))) for url in self.settings.rpc)
        return [Witness(api, registry_of(self.settings)) for api in alone]

    def deployment(self) -> Deployment:
        self._record()
        return Deployment(self.settings.ledger, None, f"0x{registry_of(self.settings).hex()}")

    @staticmethod
    def signers(deployment: Deployment, batch: bytes, raw: bytes) -> Iterator[bytes]:
        return signatures.signers(batch, raw, bytes.fromhex(deployment.contract[2:]))

    def checks(self, public_key: bytes | None) -> Iterator[Check]:
        """There is no check of the clock: Sawtooth keeps no time."""
        nodes = [_check_node(node) for node in self.api.nodes.all]
        yield from nodes
        if any(check.ok for check in nodes):
            try:
                yield Check(
                    "contract", True, f"{self.settings.contract}, run by {self.admins()[0]}"
                )
            except SigmoteError as error:
                yield Check.failed("contract", error)

    def link(self, key: Key, confirmations: int | None) -> AbstractContextManager[NativeLink]:
        if confirmations:
            raise InputError(
                "on Sawtooth a committed block counts as final, as it is under PBFT and Raft; "
                "leave out `confirmations=`"
            )
        return open_link(self.settings, key)

    def close(self) -> None:
        self.dismiss_witnesses()
        if "api" in vars(self):
            self.api.nodes.close()

    def _pair(self, key: NewKey) -> tuple[bytes, ...]:
        return key.device, ecdsa.convert_public_key(self.curve, key.public_key, compressed=True)

    def _change(self, admin: Key, verb: str, items: Sequence[tuple[bytes, ...]]) -> None:
        for at in range(0, len(items), DEVICES_A_TRANSACTION):
            parts = [part for item in items[at : at + DEVICES_A_TRANSACTION] for part in item]
            self._commit(admin, Call(verb, registry_of(self.settings), parts))

    def _commit(self, key: Key, call: Call) -> None:
        batcher = self._batcher or key
        secrets = secret_of(key), secret_of(batcher)
        transaction = sawtooth.sign(call.transaction(), secrets[0], batcher.public_key)
        with understood():
            reason = self.api.commit(sawtooth.batch([transaction], secrets[1]))
        if reason is None:
            return
        found = re.match(rf"({'|'.join(_REFUSALS)})\((\w*)\)", reason)
        if not found:
            raise SigmoteError(f"the processor refused: {reason[:200]!r}; check its version")
        kind = NoRegistry if found[1] == "NoRegistry" else SigmoteError
        raise kind(_REFUSALS[found[1]].format(found[2]))

    def _record(self) -> RegistryRecord:
        address = RegistryRecord.address(registry_of(self.settings))
        with understood():
            found = self.api.state(address)
        if found is None:
            raise NoRegistry(_REFUSALS["NoRegistry"])
        return RegistryRecord.unpack(found)


def _check_node(node: Node) -> Check:
    try:
        with understood():
            number = int(ask(node, "/blocks?limit=1")["data"][0]["header"]["block_num"])
    except SigmoteError as error:
        return Check.failed("node", error)
    return Check("node", True, f"{node.name} has block {number:,}")
