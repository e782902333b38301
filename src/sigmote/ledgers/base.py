"""What every ledger offers. A public key is always 65 bytes: 4, x, y."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, runtime_checkable

from sigmote.errors import InputError, SigmoteError
from sigmote.transport.options import Options

if TYPE_CHECKING:
    from sigmote.batch import Head
    from sigmote.keystore import Key
    from sigmote.ledgers.link import NativeLink

MAX_CLOCK_SKEW_S = 15 * 60
PATHS = ("key", "admin_key", "tls_ca", "tls_cert", "tls_key")
"""The settings that name a file."""


class NoRegistry(SigmoteError):
    """The node answers, but has no registry where the settings say."""


@dataclass(frozen=True)
class Settings:
    """How to reach a ledger. docs/operate/setup.md describes each field as a flag."""

    ledger: str = "ethereum"
    rpc: tuple[str, ...] = field(default=(), repr=False)
    chain_id: int | None = None
    contract: str | None = None
    key: Path | None = None
    admin_key: Path | None = None
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    authorization: str | None = field(default=None, repr=False)
    options: Mapping[str, str] = field(default_factory=dict)
    """What only one ledger needs, such as Fabric's channel: `--option NAME=VALUE`."""
    relay: tuple[str, ...] = field(default=(), repr=False)
    """Relays to send through, and to ask for the rows behind Merkle roots."""
    allow_http: tuple[str, ...] = ()
    """Hosts that may be sent an authorization without TLS, as loopback may."""

    def __post_init__(self) -> None:
        for name in PATHS:
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))

    @property
    def transport(self) -> Options:
        files = self.tls_ca, self.tls_cert, self.tls_key
        return Options(self.authorization, *files, allow_http=self.allow_http)


@dataclass(frozen=True)
class Block:
    number: int
    hash: str
    time_ns: int | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"block {self.number} ({self.hash})"

    def age_s(self) -> int:
        """By this machine's clock; 0 on a ledger that keeps no time."""
        return (time.time_ns() - self.time_ns) // 10**9 if self.time_ns else 0

    def long_ago(self) -> str | None:
        """Its age in words, from ten minutes on."""
        age = self.age_s()
        for unit, size, least in (("days", 86400, 2), ("hours", 3600, 2), ("minutes", 60, 10)):
            if age >= least * size:
                return f"{age // size:,} {unit}"
        return None


@dataclass(frozen=True)
class Basis:
    """What a reading of the ledger rests on."""

    block: Block
    nodes: tuple[str, ...] = ()
    """Those that agree on the registry's keys, streams and heads."""
    absent: tuple[str, ...] = ()
    """Why each of the others was not compared."""
    complete: bool = True
    """Whether a device or a stream that every node left out whole would have been noticed."""
    offline: bool = False
    """No node was asked: `block` is the one that an archive had reached."""
    vouched: bool = True
    """False for another user's archive that no node could confirm. Its signatures and hashes were
    checked, but that its keys, times and heads are the ledger's is only its own word."""


@dataclass(frozen=True)
class Deployment:
    """One registry. An address does not name it, since a development chain may start afresh."""

    ledger: str
    chain_id: int | None
    contract: str
    origin: str = ""
    """The hash of the block that made it, or of block 0. Empty where a registry's id is unique, or
    the node has dropped that block."""


@dataclass(frozen=True)
class Transaction:
    block: int
    block_hash: str
    index: int
    id: str
    raw: bytes = field(repr=False)
    """As it was signed. docs/reference/formats/archive.md says what that is on each ledger."""


@dataclass(frozen=True)
class Moment:
    """A place in a ledger's history."""

    order: int
    """Never smaller for what was committed later."""
    time_ns: int | None
    """The ledger's own time, if it keeps one."""
    block: int = 0
    index: int = 0
    """Of the transaction in its block."""


@dataclass(frozen=True)
class NewKey:
    device: bytes
    public_key: bytes


@dataclass(frozen=True)
class DeviceKey:
    """A key that a device has, or once had."""

    device: bytes
    public_key: bytes
    state: Literal["active", "replaced", "revoked"]
    added: Moment | None = None
    retired: Moment | None = None
    """None while it is active, and on a ledger that does not say when."""

    @property
    def changes(self) -> list[Moment]:
        return [each for each in (self.added, self.retired) if each]

    def in_force(self, at: Moment) -> bool:
        early = self.added is not None and at.order < self.added.order
        return not (early or (self.retired is not None and self.retired.order < at.order))


@dataclass(frozen=True)
class Stream:
    device: bytes
    id: bytes
    head: Head
    """As the ledger's state has it, not as worked out from the history."""
    start: int = 0
    """The block of its first batch, where the search for its batches begins."""

    @property
    def place(self) -> tuple[bytes, bytes]:
        return self.device, self.id


@dataclass(frozen=True)
class Held:
    """What a relay gave for a root batch."""

    batches: list[bytes]
    """Its rows as one batch, or each as a batch of its own, checked against the root; or none."""
    fault: str | None = None
    served: tuple[bytes, ...] = field(default=(), repr=False)
    """As they came: the whole body, or else its start and then each row's leaf."""


@dataclass(frozen=True)
class Committed:
    batch: bytes
    at: Moment
    transaction: str
    signer: bytes | None
    """The public key whose signature covers `batch`, checked by a library that is not ours.
    None if the transaction proves no such thing."""
    held: Held | None = None
    """For a root batch, if a relay has its rows. A proof gives those of other batches so too."""


@dataclass(frozen=True)
class Skipped:
    """In a history: the batches up to `head` are left out on purpose."""

    head: Head


@dataclass(frozen=True)
class Check:
    """One finding of `sigmote doctor`."""

    name: str
    ok: bool
    found: str
    remedy: str = ""

    @classmethod
    def failed(cls, name: str, error: SigmoteError) -> Check:
        return cls(name, False, error.cause, error.remedy)


def clock_check(now_ns: int, newest_block_ns: int) -> Check:
    """An old block proves nothing: many chains make none while they are idle."""
    age = (now_ns - newest_block_ns) // 10**9
    if age < -MAX_CLOCK_SKEW_S:
        found = f"the newest block is {-age:,} s ahead of this clock"
        return Check("clock", False, found, "set the clock, with NTP for one")
    return Check("clock", True, f"the newest block is {max(age, 0):,} s old by this clock")


class Readable(Protocol):
    """What an audit reads: a pinned ledger, an archive, or a part of one."""

    settings: Settings
    curve: str
    """Of device keys: "secp256k1" or "p256"."""

    def keys(self) -> list[DeviceKey]:
        """Every key that was ever registered, oldest first."""

    def streams(self, device: bytes | None = None) -> list[Stream]:
        """Of one device or of all, oldest first."""

    def history(self, stream: Stream) -> Iterator[Committed | Skipped]:
        """The stream's batches in order. The caller checks the hashes, and stops reading at
        `stream.head`."""


class Ledger(Readable, Protocol):
    """Making one does no I/O. A change returns once it is committed, or raises `SigmoteError`.

    It refuses to read from nodes that differ or lack some history. `reader.Reader` does the
    reading, given a `Witness` for each node."""

    def deploy(self, admin: Key) -> Settings:
        """Set up an empty registry. Returns the settings that reach it, and uses them from now."""

    def add(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        """Register new devices and keys, in as many transactions as that takes.

        Each key is given `funds`, which is 0 unless the ledger is `Paid`."""

    def rotate(self, admin: Key, keys: Sequence[NewKey], funds: int = 0) -> None:
        """Give known devices, revoked or not, new keys."""

    def revoke(self, admin: Key, devices: Sequence[bytes]) -> None: ...

    def pinned(self, block: Block | None = None) -> AbstractContextManager[Basis]:
        """Meanwhile `keys`, `streams` and `history` answer as of one block, and not each as of the
        newest. At the end it is an error if the ledger has undone that block.

        Give the `block` of another connection to read the `history` of its streams."""

    def history(self, stream: Stream) -> Iterator[Committed]:
        """Fetched a page at a time, and whole."""

    def checks(self, public_key: bytes | None) -> Iterator[Check]:
        """Node, clock, registry and the like, for a device with this key. It ends after a failure
        that makes the rest pointless. If a check named "contract" passes, the caller goes on to
        the history and the key's registration."""

    def link(self, key: Key, confirmations: int | None) -> AbstractContextManager[NativeLink]:
        """What the C client sends through. It does no I/O, so rows can be stored while offline."""

    def close(self) -> None: ...


@runtime_checkable
class Paid(Protocol):
    """A ledger on which transactions cost gas. Amounts are in its smallest unit."""

    def fund(self, admin: Key, public_keys: Sequence[bytes], balance: int) -> int:
        """Top each key up to `balance`. Returns how much that took."""

    def balances(self, public_keys: Sequence[bytes]) -> list[int]: ...

    def gas_price(self) -> int: ...

    def gas_used(self, transactions: Sequence[str]) -> int: ...


@runtime_checkable
class Governed(Protocol):
    """A ledger whose registry has one admin, who can hand it over."""

    def admins(self) -> tuple[str, str | None]:
        """The admin, and the one to whom the role is on offer."""

    def offer_admin(self, admin: Key, successor: str | None) -> None:
        """`successor` is as `admins` names them. None withdraws the offer."""

    def accept_admin(self, successor: Key) -> None: ...


def registry_id(settings: Settings, size: int) -> bytes:
    """Of `size` bytes, on a ledger where a registry has an id and no address."""
    if not settings.contract:
        raise InputError(
            "no registry is set; give `contract=` the id that `Ledger.deploy()` printed"
        )
    if not (
        digits := re.fullmatch(
            rf"(?:0x)?([0-9a-f]{{{2 * size}}})", settings.contract.strip().lower()
        )
    ):
        raise InputError(
            f"`contract=` is not {2 * size} hex digits; give the id that `Ledger.deploy()` printed"
        )
    return bytes.fromhex(digits[1])
