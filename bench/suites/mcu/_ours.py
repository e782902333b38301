"""The SDK's side of each figure."""

from functools import cache
from pathlib import Path

from emulator import Target, sdk
from suites.mcu import _measure

_LAYERS = ("base", "crypto", "codec/rlp.c", "codec/u256.c")
_LAYERS_OF_A_TRANSACTION = tuple(f"ledger/ethereum/{name}.c" for name in ("tx", "signature"))


@cache
def objects(target: Target, profile: str, *flags: str) -> list[Path]:
    layers = _LAYERS + _LAYERS_OF_A_TRANSACTION
    return sdk(target, profile, [_measure.PROGRAMS / "ours.c"], layers, flags)


@cache
def measure(target: Target, profile: str, operation: str, *flags: str) -> _measure.Figures:
    # As from an archive, where a program that names one curve gets nothing of the other.
    other = "secp256k1-" if operation.startswith("p256") else "p256-"
    built = [file for file in objects(target, profile, *flags) if not file.name.startswith(other)]
    return _measure.measure(f"sigmote, {profile}", target, built, operation)
