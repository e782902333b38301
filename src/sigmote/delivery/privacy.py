"""Keeps an outbox that was once given private rows from ever sending any in clear."""

from collections.abc import Callable

from sigmote import batch, ecdsa, sealed
from sigmote.delivery import note
from sigmote.delivery.client import Policy
from sigmote.errors import InputError
from sigmote.outbox import Outbox


def is_private(outbox: Outbox) -> bool:
    sealed_before = outbox.facts.sealed or outbox.rows_in_flight(batch.SEALED)
    return bool(note.read(outbox).recipient or sealed_before)


def recipient(outbox: Outbox, policy: Policy) -> bytes | None:
    """The public key to seal this outbox's batches to, if any."""
    if policy.in_clear and (policy.encrypt_to or is_private(outbox)):
        raise InputError(
            f"`in_clear=True` contradicts `encrypt_to=`, given now or remembered by {outbox.path}; "
            "leave one out, or send public rows through another `outbox=`"
        )
    if policy.encrypt_to is not None:
        return ecdsa.convert_public_key(sealed.CURVE, policy.encrypt_to)
    kept = note.read(outbox)
    if kept.recipient is None and is_private(outbox):
        raise InputError(
            f"{outbox.path} has made sealed batches, so its other rows must not go in clear; "
            "name their reader with `encrypt_to=`"
        )
    if kept.state == "damaged" and not policy.in_clear:
        raise InputError(
            f"the note of {outbox.path} is damaged, and may have named a reader for its rows; "
            "name the reader again with `encrypt_to=`, or publish them with `in_clear=True`"
        )
    return kept.recipient


def commit_to(outbox: Outbox, public_key: bytes, notify: Callable[[str], None]) -> None:
    """Remember the recipient, before any row is stored for it, and say what it does not cover."""
    before, name = note.read(outbox).recipient, sealed.key_id(public_key)
    if before != public_key and not note.write(outbox, encrypt_to=public_key.hex(), clear=None):
        notify(f"{outbox.path} is a firmware's and cannot remember `encrypt_to=`; always pass it.")
    elif before not in (None, public_key):
        notify(f"Earlier batches stay sealed to key {sealed.key_id(before or b'')}.")
    elif before is None and outbox.confirmed.next:
        notify(f"Warning: the first {outbox.confirmed.next:,} rows went in clear, and stay public.")
    if exposed := outbox.rows_in_flight(*batch.ROW_KINDS):
        notify(
            f"Warning: {exposed:,} pending rows were put in clear batches before `encrypt_to=`. "
            "A node may have them already, and they will be committed in clear."
        )
    notify(f"Encrypting to key {name}.")
