"""One accelerator of a design, and the presets that it may start from."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sigmote import textfile
from sigmote.errors import InputError
from sigmote.platform import sources
from sigmote.platform.fields import Table, choice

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
}
_MAX_BLOCKS = 200
_MAX_SOURCE_BYTES = 1 << 20
_KGE_PER_BUFFER_BYTE = 8 * 6 / 1000  # A flip-flop with its enable is about six gates.
_SET_ELSEWHERE = ("mhz", "buffer_blocks", "read_ns", "write_ns", "dma_latency_ns")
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
    _check_name("the accelerator", name)
    own = Table(f"accelerator.{name}", content)
    preset = {}
    if own.has("preset"):
        preset = presets()[choice(own.label("preset"), own.get("preset"), presets())]
    elif not own.has("model"):
        raise InputError(f'accelerator.{name} needs a preset, such as preset = "tile", or a model')
    overridden = ("cycles", "latency_ns") if own.has("cycles") or own.has("latency_ns") else ()
    inherited = {key: value for key, value in preset.items() if key not in overridden}
    table = Table(f"accelerator.{name}", {**inherited, **own.content})
    table.has("preset")

    model, source = table.text("model"), ""
    if model.endswith(".cpp"):
        model, source = "custom", _read_source(table.label("model"), folder / model)
    else:
        choice(table.label("model"), model, [*COMPATIBLE, "FILE.cpp"])
    mhz = table.number("mhz", 0.1, 5000)
    rated_mhz = table.number("rated_mhz", 0.1, 5000, preset.get("mhz", mhz))
    area_kge = table.number("area_kge", 0, 1e6)
    cycles, blocks = {}, 1
    if model == "block":
        cycles = _cycles(table, mhz if overridden else preset.get("mhz", mhz))
        blocks = table.integer("buffer_blocks", 1, _MAX_BLOCKS, 1)
        area_kge += (blocks - 1) * max(map(BLOCK_BYTES.__getitem__, cycles)) * _KGE_PER_BUFFER_BYTE
    accelerator = Accelerator(
        name,
        model,
        source,
        _compatible(table, COMPATIBLE.get(model, "sigmote,custom")),
        *place,
        mhz=mhz,
        rated_mhz=rated_mhz,
        volts=table.optional("volts", 0.3, 3.3),
        cycles=cycles,
        buffer_blocks=blocks,
        read_ns=table.number("read_ns", 0, 1e6, access_ns[0]),
        write_ns=table.number("write_ns", 0, 1e6, access_ns[1]),
        area_kge=area_kge,
        active_mw=table.optional("active_mw", 0, 1e5),
        leakage_mw=table.optional("leakage_mw", 0, 1e5),
        parameters=_parameters(table.table("parameters")) if source else {},
    )
    enabled = table.flag("enabled", True)
    table.finish()
    return accelerator if enabled else None


def _check_name(what: str, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"{what} {name!r:.60} needs a name of up to 32 letters, digits, - and _")


def _read_source(label: str, path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{label}: there is no file {path}; give its path from the design file")
    return textfile.read(path, _MAX_SOURCE_BYTES)


def _compatible(table: Table, default: str) -> str:
    value = table.text("compatible", default)
    if not re.fullmatch(r"[\w-]{1,31},[\w.-]{1,31}", value, re.ASCII):
        raise InputError(f'{table.label("compatible")} is {value!r:.60}; write "vendor,device"')
    return value


def _cycles(table: Table, mhz: float) -> dict[str, float]:
    """From `cycles`, or from `latency_ns` at `mhz`: one number, or a table by function."""
    if table.has("cycles") == table.has("latency_ns"):
        raise InputError(f"give one of {table.label('cycles')} and {table.label('latency_ns')}")
    key, scale = ("cycles", 1.0) if table.has("cycles") else ("latency_ns", mhz / 1000)
    names = table.get("functions")
    if not isinstance(names, list) or not names:
        raise InputError(f'{table.label("functions")} must be a list, such as ["sha256"]')
    functions = [choice(table.label("functions"), each, BLOCK_BYTES) for each in names]
    if not isinstance(table.get(key), Mapping):
        return dict.fromkeys(functions, table.number(key, 0, 1e9) * scale)
    each = table.table(key)
    for function in each.content:
        choice(table.label(key), function, BLOCK_BYTES)
    return {function: each.number(function, 0, 1e9) * scale for function in functions}


def _parameters(table: Table) -> dict[str, float]:
    for key in table.content:
        _check_name("the parameter", key)
        if key in _SET_ELSEWHERE:
            raise InputError(f"{table.label(key)}: the design sets {key} itself; rename it")
    return {key: table.number(key, -1e15, 1e15) for key in table.content}
