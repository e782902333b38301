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
    built = objects(target, profile, *flags)
    return _measure.measure(f"sigmote, {profile}", target, built, operation)
