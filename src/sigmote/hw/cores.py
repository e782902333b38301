"""The cores that `sigmote hw` knows. A new one is a folder in rtl/ and a line here."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sigmote.errors import InputError
from sigmote.hw import design


@dataclass(frozen=True)
class Core:
    source: str  # the name in its core file
    summary: str
    parameters: Mapping[str, int] = field(default_factory=dict)
    units: tuple[str, ...] = ()  # cores inside it that are synthesized and reported apart
    harness: bool = False  # its measure.py has a function `measure`, and no cocotb tests
    quoted: str = ""  # the area in Leonardi 2022, to show beside ours

    def load(self, **parameters: int) -> design.Design:
        return design.load(self.source, **{**self.parameters, **parameters})


CORES: dict[str, Core] = {
    "ecc": Core("ecc", "The device's engine: ECDSA, and point multiplication on any curve"),
    "small": Core("ecc_small", "The ecc engine for little FPGAs and ASICs"),
    "signer": Core("signer", "ECDSA with a sealed key for a low-cost chip, on APB", harness=True),
    "verifier": Core("verifier", "The server's engine: P-256 verification, with cached keys"),
    "block": Core(
        "block",
        "The block machine, for Fabric's blocks",
        units=("verifier", "sha256"),
        harness=True,
    ),
    "sha256": Core("sha256", "SHA-256 of a stream of messages", quoted="15 kGE"),
    "hash": Core("hash", "SHA-2, SHA-3, Keccak-256 and HMAC", quoted="30 + 33 kGE"),
    "aes": Core("aes", "AES-128 and AES-256 in seven modes", quoted="56 kGE"),
    "rng": Core("rng", "Health tests, a conditioner and a CTR_DRBG"),
    "tile": Core("tile", "All of these behind AXI, with DMA", units=("hash", "aes", "rng", "ecc")),
}


def find(name: str) -> Core:
    if name not in CORES:
        raise InputError(f"there is no core {name!r}; choose one of {', '.join(CORES)}")
    return CORES[name]
