"""One accelerator of a design, and the presets that it may start from."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigmote._core import nesting, textfile
from sigmote.errors import InputError
from sigmote.platform import sources
from sigmote.platform.fields import check_name, choice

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
_MAX_REPORT_DEPTH = 16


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
    area_source: str
    active_mw: float | None
    leakage_mw: float | None
    gated: bool
    """Its supply is cut between jobs."""
    wake_us: float
    wake_cycles: float
    wake_uj: float | None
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

    check_name("the accelerator", name)
    path = f"accelerator.{name}."
    if not isinstance(content, dict) or not content.keys() & {"preset", "model"}:
        raise InputError(f'[{path[:-1]}] needs a preset, such as preset = "tile", or a model')
    preset = {}
    if "preset" in content:
        preset = presets()[choice(f"{path}preset", content["preset"], presets())]
    overridden = _COSTS if content.keys() & _COSTS else set()
    table = {key: value for key, value in preset.items() if key not in overridden}
    area_source = table.pop("area_source", "assumed")
    table |= content
    if "area_kge" in content:
        area_source = "the design file"
    if (report := content.get("synth")) and isinstance(report, str) and report.isprintable():
        if "area_kge" in content:
            raise InputError(f"give one of {path}synth and {path}area_kge")
        table |= _synthesized(f"{path}synth", folder / report)
        area_source = table.pop("area_source")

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
        exclude={"preset", "model", "enabled", "functions", "latency_ns", "synth"}
    )
    if isinstance(unit, schema.BlockUnit):
        fields["cycles"] = _cycles(
            path, unit, unit.mhz if overridden else preset.get("mhz", unit.mhz)
        )
        widest = max(BLOCK_BYTES[function] for function in unit.functions)
        fields["area_kge"] += (unit.buffer_blocks - 1) * widest * _KGE_PER_BUFFER_BYTE
    for key in fields["parameters"]:
        check_name("the parameter", key)
        if key in _SET_ELSEWHERE:
            raise InputError(f"{path}parameters.{key}: the design sets {key} itself; rename it")
    address, irq = place
    accelerator = Accelerator(
        name, model, source, address=address, irq=irq, area_source=area_source, **fields
    )
    return accelerator if unit.enabled else None


def _synthesized(label: str, path: Path) -> dict[str, Any]:
    """The area in what `hw synth --json` printed."""
    text = _read_source(label, path)
    try:
        report = json.loads(text) if nesting.json_depth(text) <= _MAX_REPORT_DEPTH else {}
        return {
            "area_kge": float(report["kge"]),
            "area_source": f"synthesized: {report['core']!s:.40} in {report['library']!s:.60}",
        }
    except (ValueError, LookupError, TypeError, OverflowError):
        raise InputError(
            f"{label}: {path} has no area; save there the JSON of a synthesis to standard cells"
        ) from None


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
