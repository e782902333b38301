"""The compiled contracts that ship in the package. `scripts/contracts.py` writes them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Artifact:
    abi: list[dict[str, Any]]
    bytecode: bytes
    """What a transaction that creates the contract carries."""
    runtime: bytes
    """What `eth_getCode` then returns."""


@cache
def load(name: str) -> Artifact:
    stored = json.loads(files(__name__).joinpath(f"{name}.json").read_text())
    return Artifact(
        stored["abi"], bytes.fromhex(stored["bytecode"]), bytes.fromhex(stored["runtime"])
    )
