"""The flags for private readings, and the keys that they name."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sigmote import keystore, sealed
from sigmote._core import textfile
from sigmote.errors import InputError

if TYPE_CHECKING:
    from sigmote.audit import Audit, Subject

EncryptTo = Annotated[
    str | None,
    typer.Option(
        metavar="PUBLIC_KEY",
        help="Only this P-256 key can read the rows: hex, or a key or PEM file. "
        "The outbox remembers it.",
    ),
]
InClear = Annotated[
    bool,
    typer.Option("--in-clear", help="Publish the rows even if this device has sealed others."),
]
DecryptWith = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="The key that opens sealed rows. May be repeated."),
]

_REMEDY = "make the reader's key with `sigmote key new reader.json --curve p256`"
# In hex or in PEM. Half of all compressed secp256k1 keys are also points of P-256, and nobody
# could ever open the rows that were sealed to one.
_COMPRESSED = re.compile(r"\b(?:0[xX])?0[23][0-9a-fA-F]{64}\b|PUBLIC KEY-----\s*MD[Yk]w")
_SHOWN = re.compile(r'"public_key"\s*:\s*"(\w+)"')  # By `sigmote key show --json`.


def recipient(source: str | None) -> bytes | None:
    """The public key that --encrypt-to names."""
    from sigmote.devices import lists

    if source is None:
        return None
    if (source := source.strip()) in ("", "-"):
        raise InputError(f"--encrypt-to needs a public key or its file; {_REMEDY}")
    is_file = os.path.exists(source)  # noqa: PTH110 (a key can be too long for Path)
    text = textfile.read(Path(source), keystore.MAX_BYTES) if is_file else source
    if _COMPRESSED.search(text):
        raise InputError(
            "--encrypt-to: a compressed key may be of another curve; give all 130 hex digits, "
            "as `sigmote key show` prints them"
        )
    if re.search(r'"ciphertext"\s*:', text):
        _check_curve(Path(source))
    shown = _SHOWN.findall(text)
    try:
        entries = lists.read(shown[0] if len(shown) == 1 else source, sealed.CURVE)
    except InputError as error:
        cause = str(error).partition("; ")[0]
        raise InputError(
            f"--encrypt-to: {cause}; give one P-256 public key, or {_REMEDY}"
        ) from None
    if len(entries) != 1:
        raise InputError(f"--encrypt-to: {source} has {len(entries)} keys; name a file with one")
    return entries[0].public_key


def _check_curve(path: Path) -> None:
    if (curve := keystore.stated_curve(keystore.read(path))) != sealed.CURVE:
        raise InputError(f"{path} is a {curve} key, but rows are sealed to a P-256 one; {_REMEDY}")


def readers(paths: Sequence[Path] | None) -> tuple[keystore.Key, ...]:
    for path in paths or ():
        _check_curve(path)
    return tuple(keystore.load(path) for path in paths or ())


def with_readers(subjects: Sequence[Subject], keys: tuple[keystore.Key, ...]) -> list[Subject]:
    return [replace(subject, readers=keys) for subject in subjects]


def check_opened(result: Audit, keys: Sequence[keystore.Key]) -> None:
    """Keys that open only some of a fleet's batches are no mistake. Keys that open none are."""
    wanted = {name for device in result.devices for name in device.sealed_to}
    given = {sealed.key_id(key.public_key) for key in keys}
    if given and wanted and not given & wanted:
        raise InputError(
            f"wrong key: the rows are sealed to key {', '.join(sorted(wanted)[:5])}, and "
            f"--decrypt-with gave {', '.join(sorted(given))}; pass the key that --encrypt-to named"
        )
