"""What ties a transaction to its block, so that it can be checked without a node.

Each ledger has a module `ties` that follows `Ties`. See docs/reference/formats/proof.md.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, Protocol, cast

from sigmote._core.homes import HOMES
from sigmote.errors import SigmoteError
from sigmote.ledgers.base import Block, Deployment

TIE = "tie"
"""The kind of an archive's evidence that holds a `Tie`."""


class Untrue(SigmoteError):
    """Evidence that does not show what it is given for."""


def require(holds: object, cause: str) -> None:
    if not holds:
        raise Untrue(cause)


@dataclass(frozen=True)
class Tie:
    """A block's header, and the way to it from some of its transactions."""

    number: int
    header: bytes
    paths: Mapping[int, Sequence[bytes]]
    """By the transaction's index in the block."""
    signatures: Sequence[bytes] = ()
    rules: int | None = None
    """The number of the block that says who may sign this one."""


@dataclass(frozen=True)
class Deed:
    """One thing that a transaction did. A "foreign" one is outside the registry."""

    kind: Literal["committed", "added", "replaced", "revoked", "foreign"]
    device: bytes | None = None
    data: bytes = b""
    """The batch that was committed, or the public key that was added."""
    signer: str | None = None
    """The address that signed the batch, where a path shows a receipt and not the transaction."""


def deeds_of(verb: str, args: Sequence[bytes]) -> Iterator[Deed]:
    """Of a call that was accepted, on a ledger that has no logs."""
    if verb == "submit":
        yield Deed("committed", None, args[0])
    elif verb == "revoke":
        yield from (Deed("revoked", device) for device in args)
    elif verb in ("add", "rotate"):
        for device, key in zip(args[::2], args[1::2], strict=True):
            yield from [Deed("replaced", device)] * (verb == "rotate")
            yield Deed("added", device, key)


@dataclass(frozen=True)
class Shown:
    """What a `Tie` proves, if its block is the ledger's."""

    block: Block
    deeds: Mapping[int, Sequence[Deed]]
    signers: Sequence[str] = ()
    """Who has signed the block, in the words that a reader would compare."""
    rules: Block | None = None
    scope: str = ""
    """Where on the ledger the registry is, if its id alone does not say."""


class Ties(Protocol):
    SIGNERS: str
    """What those who sign a block are called."""
    NEEDS_CHANGES: bool
    """Whether the path of a key's registration or retirement needs the transaction too."""
    CAVEATS: Sequence[str]
    """What no proof on this ledger shows."""

    def fetch(self, ledger: Any, block: Block) -> Tie:
        """With the path of every transaction of the registry. `Untrue` if the node's answers do
        not hash into the block."""

    def fetch_rules(self, ledger: Any, number: int) -> bytes: ...

    def least(self, deployment: Deployment, batch: bytes, key: bytes, raw: bytes) -> bytes:
        """As little of the transaction `raw` as shows that `key` signed `batch`."""

    def name(self, signed: bytes) -> str | None:
        """The id of the transaction, if this is a whole one."""

    def cut(self, tie: Tie, signed: Mapping[int, bytes]) -> Tie:
        """As little of it as ties these transactions."""

    def check(
        self, deployment: Deployment, tie: Tie, signed: Mapping[int, bytes], rules: bytes | None
    ) -> Shown:
        """Raises `Untrue`, or any `ValueError` or `LookupError` for what is malformed."""


def family(ledger: str) -> Any:
    """The name of its home, which "quorum" and "besu" share with "ethereum"."""
    return str(HOMES[ledger].ledger).split(".")[1]


def of(ledger: str) -> Ties:
    return cast(Ties, import_module(f"sigmote.{family(ledger)}.ties"))
