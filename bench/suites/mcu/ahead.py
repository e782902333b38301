"""Signing ahead and the hardened keys, beside a peer's whole signature."""

from pathlib import Path

from emulator import CORTEX_M4, RV32, Target, sdk
from harness import Row
from suites.mcu import _peers
from suites.mcu._measure import PROGRAMS, Figures, measure, row

_LAYERS = ("base", "crypto", "client/ahead.c", "store/counter.c", "store/record.c")


def objects(target: Target, way: str) -> list[Path]:
    """`way` is one of those that programs/ahead.c names."""
    program = sdk(target, programs=[PROGRAMS / "ahead.c"], layers=(), flags=[f"-D{way.upper()}"])
    return sdk(target, layers=_LAYERS) + program


def ours(target: Target, way: str) -> Figures:
    return measure(f"sigmote, balanced, {way}", target, objects(target, way), "secp256k1_sign")


def rows() -> list[Row]:
    peer = _peers.libsecp256k1(CORTEX_M4, 22)
    return [
        row("m4_secp256k1_sign_prepared", ours(CORTEX_M4, "prepared"), peer),
        row("m4_secp256k1_prepare_and_sign", ours(CORTEX_M4, "preparing")),
        row("m4_secp256k1_sign_blinded", ours(CORTEX_M4, "blinded")),
        row("m4_secp256k1_sign_checked", ours(CORTEX_M4, "checked")),
        row("rv32_secp256k1_sign_prepared", ours(RV32, "prepared"), _peers.libsecp256k1(RV32, 22)),
    ]
