"""Signing and hashing on the processors that the papers use, beside libsecp256k1 at its best and
our own portable code."""

from dataclasses import replace

from emulator import AARCH64, CORTEX_M0, XTENSA, Target
from emulator.targets import AARCH64_SHA, XTENSA_WINDOWED
from harness import Row
from suites.mcu import _board, _ours, _peers
from suites.mcu._measure import Figures, row

SIGN = "secp256k1_sign"
_TARGETS = {"m0": CORTEX_M0, "xtensa": XTENSA, "aarch64": AARCH64}
_BEST_TABLE_KB = 86  # The peer's largest
_KOSEMEN_MS = {SIGN: 45.17, "sha256": 0.07, "keccak256": 0.20}  # Tables 2 and 5
_UNLIKE = "ours take an instruction for a cycle, and the paper's were timed on a board"


def ours(target: Target, operation: str, *flags: str) -> Figures:
    """In the profile that the target has by default."""
    profile = "fast" if target in (AARCH64, AARCH64_SHA) else "balanced"
    return _ours.measure(target, profile, operation, *flags)


def _beside_kosemen(operation: str, theirs: float) -> Row:
    megahertz = _board.load(_board.DEFAULT).megahertz
    milliseconds = ours(XTENSA, operation).cost / megahertz / 1000
    name, peer = f"esp32_{operation}", "Kösemen 2022 (quoted)"
    return Row(name, "ms", milliseconds, theirs, peer, "simulated", unlike=_UNLIKE)


def rows() -> list[Row]:
    found = []
    for short, target in _TARGETS.items():
        found.append(
            row(f"{short}_{SIGN}", ours(target, SIGN), _peers.libsecp256k1(target, _BEST_TABLE_KB))
        )
        for operation in ("p256_sign", "keccak256", "sha256"):
            plain = replace(
                ours(target, operation, "-DSIGMOTE_PORTABLE"), name="sigmote, portable C"
            )
            found.append(row(f"{short}_{operation}", ours(target, operation), plain))
    return [
        *found,
        row(f"xtensa_windowed_{SIGN}", ours(XTENSA_WINDOWED, SIGN)),
        *(row(f"aarch64_sha_{each}", ours(AARCH64_SHA, each)) for each in (SIGN, "sha256")),
        *(_beside_kosemen(operation, theirs) for operation, theirs in _KOSEMEN_MS.items()),
    ]
