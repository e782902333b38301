"""Signing ahead and the hardened keys, beside a peer's whole signature."""

from pathlib import Path

from emulator import CORTEX_M4, RV32, Target, sdk
from harness import Row
from suites.mcu import _peers
from suites.mcu._measure import PROGRAMS, Figures, measure, row

_LAYERS = ("base", "crypto", "device/ahead.c", "store/counter.c", "store/record.c")


def objects(target: Target, way: str) -> list[Path]:
    """`way` is one of those that programs/ahead.c names."""
    program = sdk(target, programs=[PROGRAMS / "ahead.c"], layers=(), flags=[f"-D{way.upper()}"])
    return sdk(target, layers=_LAYERS) + program


def ours(target: Target, way: str) -> Figures:
    return measure(f"sigmote, balanced, {way}", target, objects(target, way), "secp256k1_sign")


def rows() -> list[Row]:
    def prepared(name: str, target: Target) -> Row:
        unlike = "ours is the last step of a signature, and the peer's is all of it"
        return row(name, ours(target, "prepared"), _peers.libsecp256k1(target, 22), unlike)

    return [
        prepared("m4_secp256k1_sign_prepared", CORTEX_M4),
        row("m4_secp256k1_prepare_and_sign", ours(CORTEX_M4, "preparing")),
        row("m4_secp256k1_sign_blinded", ours(CORTEX_M4, "blinded")),
        row("m4_secp256k1_sign_checked", ours(CORTEX_M4, "checked")),
        prepared("rv32_secp256k1_sign_prepared", RV32),
    ]
