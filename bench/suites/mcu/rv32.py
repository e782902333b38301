"""Signing and hashing on RV32IMC, beside libsecp256k1 and our own portable code."""

from dataclasses import replace

from emulator import RV32
from harness import Row
from suites.mcu import _ours, _peers
from suites.mcu._measure import row


def rows() -> list[Row]:
    def versus_peer(name: str, profile: str, table_kb: int) -> Row:
        peer = _peers.libsecp256k1(RV32, table_kb)
        return row(name, _ours.measure(RV32, profile, "secp256k1_sign"), peer)

    def versus_portable(operation: str) -> Row:
        plain = _ours.measure(RV32, "balanced", operation, "-DSIGMOTE_PORTABLE")
        tuned = _ours.measure(RV32, "balanced", operation)
        return row(f"rv32_{operation}", tuned, replace(plain, name="sigmote, portable C"))

    return [
        versus_peer("rv32_secp256k1_sign", "balanced", 22),
        versus_peer("rv32_secp256k1_sign_tiny", "tiny", 2),
        *map(versus_portable, ("p256_sign", "keccak256", "sha256")),
    ]
