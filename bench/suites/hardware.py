"""Simulated cycles of each core, as `sigmote hw run` counts them.

Arguments: the cores, or none for all. A row's name is the core's, then the operation's, as in
`ecc_p256_sign`. The first run compiles each simulator, which takes minutes.
"""

from collections.abc import Iterator

from harness import Result, Row
from sigmote.hw import cores, simulate

SEED = 1  # The verifier's time depends a little on its input.
_AGRAWAL = "Agrawal 2022 (quoted)"
_AWALUDIN = "Awaludin 2021 (quoted)"
_OTBN = "OpenTitan's OTBN, hardened (quoted)"
# These are latencies, so none stands beside a stream's cycles for each signature.
_QUOTED = {
    "ecc_p256_sign": (704_126, _OTBN),
    "signer_p256_sign": (704_126, _OTBN),
    "ecc_p256_verify": (420_220, _OTBN),
    "ecc_secp256k1_multiply": (32_300, _AWALUDIN),
    "ecc_point_multiply": (32_300, _AWALUDIN),
    "verifier_p256_verify": (190_000, _AGRAWAL),
    "verifier_p256_known": (92_000, _AGRAWAL),
    "verifier_p256_precompute": (120_000, _AGRAWAL),
}
_UNLIKE = {
    "ecc_p256_sign": "OTBN is hardened against power analysis, and ours is not",
    "signer_p256_sign": "OTBN is a general processor for large numbers",
    "ecc_p256_verify": "OTBN is a general processor for large numbers, with one 64-bit multiplier",
    "ecc_secp256k1_multiply": "the peer takes any curve, and this job only one",
}


def _rows(core: str) -> Iterator[Row]:
    """An operation's first figure is its row's; any other is in the details, under its unit."""
    found = simulate.measure(core, None, SEED)
    sections = {unit: each for unit, each in found.items() if isinstance(each, dict)}
    for operation in dict.fromkeys(key for each in sections.values() for key in each):
        figures = {unit: each[operation] for unit, each in sections.items() if operation in each}
        unit, name = next(iter(figures)), f"{core}_{operation}"
        peer, peer_name = _QUOTED.get(name, (None, None))
        yield Row(
            name, unit, figures[unit], peer, peer_name, "simulated", figures, _UNLIKE.get(name)
        )


def run(arguments: list[str]) -> Result:
    for name in arguments:
        cores.find(name)
    return Result([row for core in arguments or cores.CORES for row in _rows(core)])
