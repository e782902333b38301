"""A session on a fresh registry, and unless a node is named, on a chain that is thrown away."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, Self

from sigmote import chains, ledgers
from sigmote.chains import record
from sigmote.devices import changes, ids
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers import Settings, local
from sigmote.ledgers.base import NewKey, Paid
from sigmote.session import Session
from sigmote.session.call import Call

DEVICE = ids.parse("demo")


class PublicPart(Protocol):
    """Of a key, which may be sealed in hardware."""

    @property
    def curve(self) -> str: ...
    @property
    def public_key(self) -> bytes: ...
    @property
    def address(self) -> str: ...


class Demo(Session):
    settings: Settings
    key: Key
    folder: Path

    def start(
        self,
        node: str | None = None,
        admin_key: Path | None = None,
        funds: int | None = None,
        signer: PublicPart | None = None,
        step: Callable[[str], None] = lambda words: None,
    ) -> Self:
        """Registers `signer`, or else the session's own key. `step` hears of each step."""
        with self._stack as stack:
            call = super()._call("send", {})
            settings, admin = replace(call.settings, admin_key=admin_key), None
            if settings.rpc and node:
                raise InputError("`node=` starts a chain and `rpc=` names one", "choose one")
            if not settings.rpc:
                wanted = settings.ledger if call.flags["ledger"] else None
                chain = stack.enter_context(chains.start(wanted, node))
                settings, admin = local.settings_for(record.describe(chain), settings), chain.admin
                step(f"Started the {chain.node} node at {chain.url}.")
            ledger = self._ledger = stack.enter_context(ledgers.connect(settings))
            admin = admin or local.admin_key(settings, ledger.curve)
            named = settings.key or call.flags["key"]
            self.key = self._unlock(named) if named else Key.generate(ledger.curve)
            signer = signer or self.key
            funds = local.default_funds(ledger, admin) if funds is None else funds
            if not funds and changes.cannot_pay(ledger, [signer.public_key]):
                raise InputError(
                    "gas costs money here",
                    "give `key=` a funded key, or `funds=ETHER` to spend on a key that is thrown "
                    "away",
                )
            self.settings = ledger.deploy(admin)
            step(f"Deployed the registry {self.settings.contract}.")
            ledger.add(admin, [NewKey(DEVICE, signer.public_key)], funds)
            step(f"Registered a device with the {signer.curve} key {signer.address}.")
            scratch = tempfile.TemporaryDirectory(prefix="sigmote-demo-")
            self.folder = Path(stack.enter_context(scratch))
            self._keywords |= {"key": self.key, "outbox": self.folder / "outbox", "device": []}
            self._keywords.setdefault("archive", self.folder / "archive")
            self._stack = stack.pop_all()
        return self

    def gas_used(self, transactions: Sequence[str]) -> int | None:
        return self._ledger.gas_used(transactions) if isinstance(self._ledger, Paid) else None

    def _call(self, command: str, keywords: Mapping[str, Any]) -> Call:
        return replace(super()._call(command, keywords), settings=self.settings)
