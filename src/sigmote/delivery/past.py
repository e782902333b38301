"""What a key's device has done before, according to a ledger or a relay."""

from __future__ import annotations

from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from sigmote import batch
from sigmote._core.forms import to_address
from sigmote._core.native import lib, status_text
from sigmote.delivery import note
from sigmote.errors import SigmoteError

if TYPE_CHECKING:
    from sigmote.keystore import Key
    from sigmote.ledgers.base import Ledger, Settings, Stream

_WITHHELD = b'"text":false'
_OBSERVE, _HAS_SEALED = lib.SIGMOTE_RELAY_OBSERVE_FINAL, lib.SIGMOTE_RELAY_SEALED
_AT_LATEST, _AT_DEVICE = slice(9, 17), slice(105, 121)
_HAS_ROWS = lib.SIGMOTE_RELAY_HAS_ROWS
_NEVER, _YES, _UNKNOWN = b"\0", b"\1", b"\2"


@dataclass(frozen=True)
class Found:
    sealed: bool
    text: bool | None = None
    """Whether it signs text in clear, or has published only numbers. None if neither is known."""


class Past(Protocol):
    device: bytes
    keys: list[str]
    """The fingerprints of the device's keys, as far as they are known."""

    def owns(self, stream: bytes) -> bool: ...

    def heads(self) -> dict[bytes, int] | None:
        """How far each of its streams has come, if that is known."""

    def disowns(self, stream: bytes) -> bool:
        """Whether the stream is known to be another device's."""

    def search(self) -> Found:
        """Goes through the device's batches, up to the first that is sealed."""


class Unregistered(SigmoteError):
    def __init__(self) -> None:
        super().__init__(status_text(lib.SIGMOTE_ERR_NOT_REGISTERED))


def ask(ledger: Ledger, key: Key) -> Past:
    """A relay comes first: the sender may reach no node, and a relay also knows its queue."""
    settings = ledger.settings
    if settings.relay:
        try:
            return Relayed(settings, key)
        except SigmoteError:
            if not settings.rpc:
                raise
    return _Direct(ledger, key)


def signs_text(ledger: Ledger, key: Key, found: Found) -> bool | None:
    """A relay does not know, so behind one a node is asked, if any is set and answers."""
    if ledger.settings.relay and ledger.settings.rpc and found.text is None:
        with suppress(SigmoteError):
            return _Direct(ledger, key).search().text
    return found.text


class _Direct:
    def __init__(self, ledger: Ledger, key: Key) -> None:
        self._ledger, known = ledger, ledger.keys()
        device = next((each.device for each in known if each.public_key == key.public_key), None)
        if device is None:
            raise Unregistered
        self.device = device
        self.keys = [note.fingerprint(each.public_key) for each in known if each.device == device]

    @cached_property
    def _streams(self) -> list[Stream]:
        return self._ledger.streams(self.device)

    def owns(self, stream: bytes) -> bool:
        return any(each.id == stream for each in self._streams)

    def heads(self) -> dict[bytes, int] | None:
        return {each.id: each.head.next for each in self._streams}

    def disowns(self, stream: bytes) -> bool:
        return not self.owns(stream) and any(each.id == stream for each in self._ledger.streams())

    def search(self) -> Found:
        text = None
        for stream in reversed(self._streams):
            end = 0
            for each in self._ledger.history(stream):
                header = batch.read_header(each.batch)
                if header.kind == batch.SEALED:
                    return Found(True, text)
                if header.kind in batch.ROW_KINDS and not text:
                    text = header.kind == batch.TEXT and _WITHHELD not in each.batch
                end += header.count if header.first == end else 0
                if end >= stream.head.next:
                    break
            if end < stream.head.next:
                raise SigmoteError("the node lacks some of its batches; use one with all history")
        return Found(False, text)


class Relayed:
    """docs/reference/formats/relay.md has the requests."""

    def __init__(self, settings: Settings, key: Key) -> None:
        self._settings, self._address = settings, to_address(key.address, "the key")
        self.keys = [note.fingerprint(key.public_key)]
        self.device = self._ask(_OBSERVE, bytes(16))[_AT_DEVICE]
        if not any(self.device):
            raise Unregistered
        self._sealed = self._ask(_HAS_SEALED)
        if self._sealed == _UNKNOWN:
            raise SigmoteError("the relay's node lacks history; give `rpc=` a node that has it all")

    def _ask(self, request: int, rest: bytes = b"") -> bytes:
        from sigmote.ledgers.nodes import Nodes
        from sigmote.relay import wire

        settings = self._settings
        tag = wire.domain(settings.chain_id or 0, (settings.contract or "").strip())[:4]
        body = bytes([wire.VERSION, request]) + tag + self._address + rest
        # The authorization is the node's secret. A relay's goes in its URL.
        with closing(Nodes(replace(settings, rpc=settings.relay, authorization=None))) as relays:
            _, reply = relays.ask(
                lambda relay: relay.request(
                    "/device", body, "application/octet-stream", lib.SIGMOTE_RELAY_REPLY_MAX
                )
            )
        if reply[:2] != bytes([wire.VERSION, lib.SIGMOTE_OK]):
            words = reply[2:].decode("ascii", "replace")
            raise SigmoteError(
                f'the relay does not say ("{words}"); try again, update the relay, or give `rpc=`'
            )
        return reply[2:]

    def owns(self, stream: bytes) -> bool:
        return self.head(stream) > 0

    def head(self, stream: bytes) -> int:
        return int.from_bytes(self._ask(_OBSERVE, stream)[_AT_LATEST])

    def disowns(self, stream: bytes) -> bool:
        return False

    def heads(self) -> dict[bytes, int] | None:
        return None

    def has_rows(self) -> bool:
        """As far as it knows: one of an earlier version knows only of sealed ones."""
        with suppress(SigmoteError):
            return self._sealed != _NEVER or self._ask(_HAS_ROWS) == _YES
        return False

    def search(self) -> Found:
        return Found(self._sealed != _NEVER)
