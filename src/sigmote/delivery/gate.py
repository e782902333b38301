"""Looks at a device's past before an outbox first sends for it.

A new outbox does not know whether the device's rows are private. Rows may be stored while nobody
can be asked, but none leaves in clear until somebody has answered.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from sigmote.delivery import neighbours, note, owner, past, privacy
from sigmote.delivery.client import Client, DeliveryError, Policy
from sigmote.delivery.locks import Lock
from sigmote.delivery.memory import Memory
from sigmote.delivery.publishing import Publisher
from sigmote.errors import InputError, SigmoteError
from sigmote.outbox import Outbox

if TYPE_CHECKING:
    from sigmote.keystore import Key
    from sigmote.ledgers import Ledger
    from sigmote.ledgers.link import NativeLink

_PAUSE_S = 2
_GIVE_UP_S = 5


class Refused(InputError):
    """The past is known, and speaks against sending."""


class Gate:
    """`policy.encrypt_to` is the reader in force, whether it was given or remembered."""

    def __init__(
        self,
        ledger: Ledger,
        key: Key,
        outbox: Outbox,
        link: NativeLink,
        policy: Policy,
        notify: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._ledger, self._key, self.outbox = ledger, key, outbox
        self._link, self._policy, self._notify = link, policy, notify
        self._identity, kept = bytes(link.pointer.identity), note.read(outbox)
        self._needed = not (
            policy.encrypt_to or policy.in_clear or kept.clear == self._identity.hex()
        )
        self._fresh = not (outbox.confirmed.next or outbox.flights())
        self.publisher = Publisher(outbox, policy, notify)
        self.heads: dict[bytes, int] | None = None
        """Of the device's streams, if it has just had to look at them."""
        self._failing_since: float | None = None
        self._retry_at = 0.0
        self.trouble: str | None = None
        """Why `allows` last refused."""

    def enter(self, client: Client, has_input: bool) -> Memory:
        """Makes the outbox the key's, and ready for rows."""
        kept = note.read(self.outbox)
        self._try_early(client, has_input)
        owner.claim(self.outbox, self._key)
        if has_input or self._policy.text:
            self.publisher.remember()
        memory = Memory(self.outbox, Lock(self._key) if self._policy.encrypt_to else None)
        memory.lock_all(self._policy.former_key)
        if has_input or kept.memory or kept.files:
            memory.keep()
            memory.catch_up(self.publisher.signs_text)
        return memory

    def _try_early(self, client: Client, has_input: bool) -> None:
        """If a node answers, a refusal comes before any row is stored."""
        if self._policy.encrypt_to:
            self._warn_neighbours()
        if not has_input and self.outbox.next == self.outbox.final:
            self._needed = False
        if not (self._needed or (self.publisher.undecided and has_input)):
            return
        # The client finds out within the policy's time-out whether anyone is there.
        answered = client.reach()
        try:
            if not answered:
                self._refuse_if_private(others := self.kin(None))
                self._decide_on_text(None, others)
            else:
                self.look()
        except Refused:
            raise
        except SigmoteError:
            pass  # `allows` tries again, and reports it.

    def allows(self, client: Client, patient: bool, sleep_ms: int) -> bool:
        """Whether the client may take a step. Until it has seen the ledger, it makes no batch."""
        if not self._needed or client.checking:
            return True
        if (left := self._retry_at - time.monotonic()) > 0:
            time.sleep(min(left, sleep_ms / 1000))
            return False
        try:
            self.look()
        except Refused:
            raise
        except SigmoteError as error:
            now, message = time.monotonic(), _unchecked(error)
            self.trouble = message
            first_failure, self._failing_since = not self._failing_since, self._failing_since or now
            wait_s = _GIVE_UP_S if self._policy.wait_s is None else self._policy.wait_s
            if not patient and now - self._failing_since >= wait_s:
                raise DeliveryError(message, "unchecked") from None
            if first_failure:
                self._notify(f"Trying again: {message}")
            self._retry_at = now + _PAUSE_S
        return not self._needed

    def kin(self, device: past.Past | None) -> list[neighbours.Neighbour]:
        """The device's other outboxes."""
        keys = device.keys if device else [note.fingerprint(self._key.public_key)]

        def is_kin(other: neighbours.Marks) -> bool:
            if other.identity == self._identity.hex() or other.key in keys:
                return True
            return device is not None and (
                other.device == device.device.hex() or device.owns(bytes.fromhex(other.stream))
            )

        return neighbours.of(self.outbox, self._ledger.settings.key, is_kin)

    def _warn_neighbours(self) -> None:
        """The device's clear outboxes remember an answer that is about to become untrue."""
        for other in self.kin(None) if self._fresh else ():
            if other.note.clear:
                try:
                    other.ask_again()
                except SigmoteError:
                    self._notify(f"Warning: {other.path} is in use, and goes on sending in clear.")

    def _refuse_if_private(self, others: list[neighbours.Neighbour], sealed: bool = False) -> None:
        if not self._needed:
            return
        private = next((o for o in others if o.private), None)
        if private or sealed:
            raise Refused(
                "this device's rows are sealed, and these would be published in clear; go on with "
                f"`outbox={private.path if private else 'and its old outbox'}`, name the reader "
                "with `encrypt_to=`, or publish them with `in_clear=True`"
            )

    def _decide_on_text(
        self, device: past.Past | None, others: list[neighbours.Neighbour], text: bool | None = None
    ) -> None:
        if not self.publisher.undecided:
            return
        kin = {other.text for other in others if not other.private}
        if text or "on" in kin or (device and text is None and "off" not in kin):
            self.publisher.remember("on")
        elif text is False or "off" in kin:
            if self.publisher.state == "stored":
                raise Refused(
                    f"this device has published only numbers, and {self.outbox.path} holds text; "
                    "publish it with `text=True`, or send the rows through the device's old "
                    "`outbox=`"
                )
            self.publisher.remember("off")

    def look(self) -> None:
        """Raises `Refused`, or another `SigmoteError` if nobody could say."""
        if not (self._needed or self.publisher.undecided):
            return
        device = past.ask(self._ledger, self._key)
        self._refuse_if_private(others := self.kin(device))
        found = device.search()
        self._refuse_if_private([], found.sealed)
        if self.publisher.undecided:
            self._decide_on_text(device, others, past.signs_text(self._ledger, self._key, found))
        clear = {"clear": self._identity.hex()} if self._needed else {}
        note.remember(self.outbox, device=device.device.hex(), **clear)
        self._needed, self.heads = False, device.heads()


def _unchecked(error: SigmoteError) -> str:
    return (
        "nothing goes in clear until it is known that this device has no sealed rows, or "
        f"`in_clear=True` is given: {error}"
    )


def require_public(ledger: Ledger, key: Key, outbox: Outbox, policy: Policy) -> None:
    """Raises unless `send` would publish in clear. Ask it before storing attachments on IPFS."""
    owner.check(ledger, key, outbox, policy.confirmations)
    if privacy.recipient(outbox, policy):
        raise InputError(
            "these rows are private, but `attach=` stores files on IPFS in clear; "
            "send attachments through another `outbox=`, with `in_clear=True`"
        )
    with ledger.link(key, policy.confirmations) as link:
        try:
            Gate(ledger, key, outbox, link, policy).look()
        except InputError:
            raise
        except SigmoteError as error:
            raise SigmoteError(_unchecked(error)) from None
