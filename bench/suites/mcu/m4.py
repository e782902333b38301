"""Signing and verifying on a Cortex-M4, beside its peers."""

from emulator import CORTEX_M4
from harness import Row
from suites.mcu import _ours, _peers
from suites.mcu._measure import Figures, row


def rows() -> list[Row]:
    def versus(name: str, profile: str, operation: str, peer: Figures) -> Row:
        return row(f"m4_{name}", _ours.measure(CORTEX_M4, profile, operation), peer)

    k1, k1_given, p256_given = "secp256k1_sign", "secp256k1_sign_with_nonce", "p256_sign_with_nonce"
    k1_verify = "secp256k1_verify"
    return [
        versus("secp256k1_sign", "balanced", k1, _peers.libsecp256k1(CORTEX_M4, 22)),
        versus("secp256k1_sign_tiny", "tiny", k1, _peers.libsecp256k1(CORTEX_M4, 2)),
        versus("p256_sign", "balanced", p256_given, _peers.emill()),
        versus("p256_sign_tiny", "tiny", p256_given, _peers.emill()),
        versus("secp256k1_sign_micro_ecc", "tiny", k1_given, _peers.micro_ecc(CORTEX_M4)),
        versus("secp256k1_sign_mbedtls", "balanced", k1, _peers.mbedtls(CORTEX_M4, "secp256k1")),
        versus("p256_sign_mbedtls", "balanced", "p256_sign", _peers.mbedtls(CORTEX_M4, "p256")),
        versus(k1_verify, "balanced", k1_verify, _peers.libsecp256k1(CORTEX_M4, 22, "verify")),
        versus("p256_verify", "balanced", "p256_verify", _peers.emill("verify")),
    ]
