"""What is known of each hash without running it: its strength, its ledgers, published figures."""

import math
import re
from dataclasses import dataclass

from sigmote import hashes

LEDGER_FLOOR = 112
"""Bits of collision strength below which no hash should bind a ledger's data."""


@dataclass(frozen=True)
class Strength:
    """The work of the best generic attack, in bits."""

    collision: int
    preimage: int
    second_preimage: int


def family(name: str) -> str:
    if name.startswith("photon"):
        return "PHOTON"
    if name.startswith("keccak-"):
        return "small Keccak"
    return "SHA-2" if re.fullmatch(r"sha\d+", name) else "Keccak-f[1600]"


# Guo, Peyrin and Poschmann claim the digest's bits less those squeezed at a time.
_PHOTON_PREIMAGE = {80: 64, 128: 112, 160: 124, 224: 192, 256: 224}


def strength(name: str, message_size: int) -> Strength:
    running = hashes.new(name)
    digest, block = 8 * running.digest_size, 8 * running.block_size
    if family(name) == "PHOTON":
        return Strength(digest // 2, _PHOTON_PREIMAGE[digest], digest // 2)
    if family(name) == "SHA-2":
        # A second preimage may join a long message at any of its blocks.
        blocks = max(1, math.ceil(8 * message_size / block))
        return Strength(digest // 2, digest, min(digest, block // 2 - (blocks - 1).bit_length()))
    small = re.search(r"r\d+c(\d+)", name)
    inner = (int(small[1]) if small else 1600 - block) // 2
    return Strength(min(digest // 2, inner), min(digest, inner), min(digest, inner))


@dataclass(frozen=True)
class Ledger:
    title: str
    uses: dict[str, str]
    """The hashes that it dictates, the main one first, and what for."""


_ETHEREUM = {"keccak256": "transactions, addresses and contract calls"}
LEDGERS = {
    "ethereum": Ledger("Ethereum", _ETHEREUM),
    "quorum": Ledger("GoQuorum", _ETHEREUM),
    "besu": Ledger("Besu", _ETHEREUM),
    "fabric": Ledger("Fabric", {"sha256": "signatures and transaction ids"}),
    "sawtooth": Ledger("Sawtooth", {"sha256": "signatures", "sha512": "payloads"}),
}

PAPER = (
    "Alfrhan, Moulahi and Alabdulatif, 'Comparative study on hash functions for lightweight "
    "blockchain in Internet of Things (IoT)', 2021"
)
PAPER_MACHINE = "Raspberry Pi 4, 1.5 GHz, 32-bit"
PAPER_SIZES = (8, 16)
PAPER_CYCLES = {
    "sha256": (46_248, 49_792),
    "sha512": (55_143, 55_273),
    "keccak224": (115_429, 116_400),
    "keccak256": (116_653, 117_365),
    "keccak384": (117_811, 117_999),
    "keccak512": (118_590, 118_719),
    "keccak-r144c256-128": (114_239, 115_391),
    "keccak-r72c128-64": (96_717, 183_572),
    "keccak-r40c160-80": (294_397, 465_314),
    "keccak-r40c160-160": (480_535, 652_098),
    "photon-80": (2_450_356, 3_349_360),
    "photon-128": (6_098_711, 8_090_018),
    "photon-160": (4_754_197, 6_307_556),
    "photon-224": (10_484_827, 12_919_409),
    "photon-256": (8_779_297, 10_643_384),
}
"""Its table 2."""
