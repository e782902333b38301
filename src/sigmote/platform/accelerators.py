"""One accelerator of a design, and the presets that it may start from."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigmote._core import textfile
from sigmote.errors import InputError
from sigmote.platform import sources
from sigmote.platform.fields import choice

if TYPE_CHECKING:
    from sigmote.platform.schema import BlockUnit

# In the order of the FUNCTION register, with the bytes of a block.
BLOCK_BYTES = {
    "sha224": 64,
    "sha256": 64,
    "sha384": 128,
    "sha512": 128,
    "sha3-224": 144,
    "sha3-256": 136,
    "sha3-384": 104,
    "sha3-512": 72,
    "keccak256": 136,
    "aes-ecb": 16,
    "aes-cbc": 16,
    "aes-ctr": 16,
    "ecpm": 96,
}
COMPATIBLE = {
    "block": "sigmote,block-accelerator",
    "tile": "sigmote,tile",
    "tile-rtl": "sigmote,tile",
    "signer": "sigmote,signer",
}
_MAX_SOURCE_BYTES = 1 << 20
_KGE_PER_BUFFER_BYTE = 8 * 6 / 1000  # A flip-flop with its enable is about six gates.
_SET_ELSEWHERE = ("mhz", "buffer_blocks", "read_ns", "write_ns", "dma_latency_ns")
_COSTS = {"cycles", "latency_ns"}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}")


@dataclass(frozen=True)
class Accelerator:
    name: str
    model: str
    """A key of COMPATIBLE, or "custom"."""
    source: str
    """The C++ of a custom model. It travels with the design, to the cache's key and to workers."""
    compatible: str
    address: int
    irq: int
    mhz: float
    rated_mhz: float
    volts: float | None
    cycles: Mapping[str, float]
    """For one block, by function."""
    buffer_blocks: int
    read_ns: float
    write_ns: float
    area_kge: float
    active_mw: float | None
    leakage_mw: float | None
    parameters: Mapping[str, float]

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(self.cycles)


@cache
def presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads((sources() / "models/presets.toml").read_text())


def parse(
    name: str, content: object, folder: Path, place: tuple[int, int], access_ns: tuple[float, float]
) -> Accelerator | None:
    """None if it is not enabled; it is checked all the same. `place` is address and interrupt."""
    from sigmote.platform import schema

    _check_name("the accelerator", name)
    path = f"accelerator.{name}."
    if not isinstance(content, dict) or not content.keys() & {"preset", "model"}:
        raise InputError(f'[{path[:-1]}] needs a preset, such as preset = "tile", or a model')
    preset = {}
    if "preset" in content:
        preset = presets()[choice(f"{path}preset", content["preset"], presets())]
    overridden = _COSTS if content.keys() & _COSTS else set()
    table = {key: value for key, value in preset.items() if key not in overridden} | content

    model, source = table["model"], ""
    if isinstance(model, str) and model.endswith(".cpp") and model.isprintable():
        model, source = "custom", _read_source(f"{path}model", folder / model)
    else:
        choice(f"{path}model", model, [*COMPATIBLE, "FILE.cpp"])
    unit = schema.UNITS.get(model, schema.Unit).read(
        path,
        table,
        compatible=COMPATIBLE.get(model, "sigmote,custom"),
        rated_mhz=preset.get("mhz", table.get("mhz")),
        read_ns=access_ns[0],
        write_ns=access_ns[1],
    )
    fields: dict[str, Any] = {"cycles": {}, "buffer_blocks": 1, "parameters": {}} | unit.model_dump(
        exclude={"preset", "model", "enabled", "functions", "latency_ns"}
    )
    if isinstance(unit, schema.BlockUnit):
        fields["cycles"] = _cycles(
            path, unit, unit.mhz if overridden else preset.get("mhz", unit.mhz)
        )
        widest = max(BLOCK_BYTES[function] for function in unit.functions)
        fields["area_kge"] += (unit.buffer_blocks - 1) * widest * _KGE_PER_BUFFER_BYTE
    for key in fields["parameters"]:
        _check_name("the parameter", key)
        if key in _SET_ELSEWHERE:
            raise InputError(f"{path}parameters.{key}: the design sets {key} itself; rename it")
    address, irq = place
    accelerator = Accelerator(name, model, source, address=address, irq=irq, **fields)
    return accelerator if unit.enabled else None


def _check_name(what: str, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{what} {name!r:.60} needs a name of up to 32 letters, digits, - and _")


def _read_source(label: str, path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{label}: there is no file {path}; give its path from the design file")
    return textfile.read(path, _MAX_SOURCE_BYTES)


def _cycles(path: str, unit: "BlockUnit", mhz: float) -> dict[str, float]:
    """From `cycles`, or from `latency_ns` at `mhz`: one number, or a table by function."""
    if (unit.cycles is None) == (unit.latency_ns is None):
        raise InputError(f"give one of {path}cycles and {path}latency_ns")
    key, scale = ("latency_ns", mhz / 1000) if unit.cycles is None else ("cycles", 1.0)
    functions = [choice(f"{path}functions", each, BLOCK_BYTES) for each in unit.functions]
    if not isinstance(costs := getattr(unit, key), dict):
        costs = dict.fromkeys(functions, costs)
    for function in costs:
        choice(path + key, function, BLOCK_BYTES)
    if missing := [function for function in functions if function not in costs]:
        raise InputError(f"{path}{key}.{missing[0]} is missing; add it")
    return {function: costs[function] * scale for function in functions}
