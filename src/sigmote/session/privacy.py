"""The keys that rows are sealed to, and opened with."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from sigmote import keystore, sealed
from sigmote._core import textfile
from sigmote.errors import InputError
from sigmote.keystore import Key

_REMEDY = "make the reader's key with `keystore.save(reader.json, curve=p256)`"
# In hex or in PEM. Half of all compressed secp256k1 keys are also points of P-256, and nobody
# could ever open the rows that were sealed to one.
_COMPRESSED = re.compile(r"\b(?:0[xX])?0[23][0-9a-fA-F]{64}\b|PUBLIC KEY-----\s*MD[Yk]w")
_SHOWN = re.compile(r'"public_key"\s*:\s*"(\w+)"')  # By `sigmote key show --json`.


def recipient(source: str | bytes | None) -> bytes | None:
    """The public key that `encrypt_to=` names."""
    if source is None:
        return None
    from sigmote.devices import lists

    source = source.hex() if isinstance(source, bytes) else source
    if (source := source.strip()) in ("", "-"):
        raise InputError(f"`encrypt_to=` needs a public key or its file; {_REMEDY}")
    is_file = os.path.exists(source)  # noqa: PTH110 (a key can be too long for Path)
    text = textfile.read(Path(source), keystore.MAX_BYTES) if is_file else source
    if _COMPRESSED.search(text):
        raise InputError(
            "`encrypt_to=`: a compressed key may be of another curve; give all 130 hex digits, "
            "as `keystore.load()` gives them"
        )
    if re.search(r'"ciphertext"\s*:', text):
        _check_curve(Path(source))
    shown = _SHOWN.findall(text)
    try:
        entries = lists.read(shown[0] if len(shown) == 1 else source, sealed.CURVE)
    except InputError as error:
        cause = str(error).partition("; ")[0]
        raise InputError(
            f"`encrypt_to=`: {cause}; give one P-256 public key, or {_REMEDY}"
        ) from None
    if len(entries) != 1:
        raise InputError(f"`encrypt_to=`: {source} has {len(entries)} keys; name a file with one")
    return entries[0].public_key


def _check_curve(key: Path | Key) -> None:
    curve = key.curve if isinstance(key, Key) else keystore.stated_curve(keystore.read(key))
    if curve != sealed.CURVE:
        raise InputError(f"{key} is a {curve} key, but rows are sealed to a P-256 one", _REMEDY)


def readers(keys: Sequence[Path | Key] | None, unlock: Callable[[Path], Key]) -> tuple[Key, ...]:
    for key in keys or ():
        _check_curve(key)
    return tuple(key if isinstance(key, Key) else unlock(key) for key in keys or ())
