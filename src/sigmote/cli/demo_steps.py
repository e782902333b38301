"""The whole path in one go, on a fresh registry: register, send, read back, audit."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from sigmote import audit, delivery
from sigmote.audit.history import Span
from sigmote.devices import Roster, changes, ids
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.base import Ledger, NewKey, Paid, Settings
from sigmote.outbox import Outbox
from sigmote.readings import Readings

DEVICE = ids.parse("demo")


class PublicPart(Protocol):
    """Of a key, which may be sealed in hardware."""

    @property
    def curve(self) -> str: ...
    @property
    def public_key(self) -> bytes: ...
    @property
    def address(self) -> str: ...


@dataclass(frozen=True)
class Result:
    audit: audit.Audit
    transactions: int
    batch_bytes: int
    gas: int | None
    send_seconds: float

    def per_row(self, total: int) -> float:
        return round(total / max(self.audit.tally.counts["committed"], 1), 1)

    def to_json(self) -> dict[str, object]:
        return self.audit.to_json() | {
            "transactions": self.transactions,
            "bytes_per_row": self.per_row(self.batch_bytes),
            "gas_per_row": self.gas and self.per_row(self.gas),
            "send_seconds": round(self.send_seconds, 3),
        }


@dataclass(frozen=True)
class Demo:
    ledger: Ledger
    step: Callable[[str], None]
    """Hears of each step once it is done."""
    reader: Key | None = None
    """The rows are sealed to this key, and opened with it."""

    def set_up(self, admin: Key, key: PublicPart, funds: int) -> Settings:
        ledger = self.ledger
        if not funds and changes.cannot_pay(ledger, [key.public_key]):
            raise InputError(
                "gas costs money here; give --key a funded key, or --fund ETHER to spend on a key "
                "that is thrown away"
            )
        settings = ledger.deploy(admin)
        self.step(f"Deployed the registry {settings.contract}.")
        ledger.add(admin, [NewKey(DEVICE, key.public_key)], funds)
        self.step(f"Registered a device with the {key.curve} key {key.address}.")
        return settings

    def send(
        self,
        key: Key,
        rows: Readings,
        folder: Path,
        rows_per_tx: int | None,
        progress: Callable[[int], None],
    ) -> float:
        """Returns how many seconds it took."""
        start = time.monotonic()
        policy = delivery.Policy(
            rows_per_tx, encrypt_to=self.reader.public_key if self.reader else None
        )
        with Outbox(folder / "outbox") as outbox:
            report = delivery.send(self.ledger, key, outbox, rows, policy, progress=progress)
        if report.problem:
            raise SigmoteError(report.problem)
        return time.monotonic() - start

    def prove(self, rows: Readings, send_seconds: float, wishes: audit.Wishes) -> Result:
        sizes: dict[str, int] = {}

        def watch(span: Span) -> None:
            if (source := span.source) and span.starts_batch:
                sizes[source.transaction] = sizes.get(source.transaction, 0) + len(source.batch)

        with self.ledger.pinned() as basis:
            subjects = audit.subjects(self.ledger, [Roster(self.ledger).find(DEVICE)])
            if self.reader:
                subjects = [replace(subject, readers=(self.reader,)) for subject in subjects]
            numbered = rows.numbered()
            with audit.of_file(self.ledger, numbered, subjects, wishes, "all", watch) as proof:
                proof.basis = basis
        gas = self.ledger.gas_used(list(sizes)) if isinstance(self.ledger, Paid) else None
        return Result(proof, len(sizes), sum(sizes.values()), gas, send_seconds)
