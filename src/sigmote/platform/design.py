"""Design files: a SoC, its accelerators and its power figures. See docs/hardware/platform.md."""

import copy
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigmote._core import nesting, textfile
from sigmote.errors import InputError
from sigmote.platform import accelerators, sources, supply
from sigmote.platform.accelerators import Accelerator
from sigmote.platform.fields import check_name, choice
from sigmote.platform.socs import MAX_ACCELERATORS, SLOT_BYTES, SOCS, Soc

if TYPE_CHECKING:
    from sigmote.platform import schema

VERSION = 1
MAX_FILE_BYTES = 64 << 10
MAX_DEPTH = 8
MAX_SLEEP_STATES = 16
IDLE = "idle"
"""The sleep state that every CPU has: it waits for an interrupt."""
_HINT = 'write that line as key = 12, or key = "text"'
# What pasting from a document leaves behind.
_HINTS = {
    "\u201c\u201d\u2018\u2019": "text needs straight quotes",
    "\u00a0": "replace its no-break spaces with plain ones",
    "`": "remove the backticks around it",
}
_MAX_SHIFT = 10  # QEMU's limit.


@dataclass(frozen=True)
class Design:
    name: str
    soc: Soc
    cpu: "schema.Cpu"
    bus: "schema.Bus"
    power: "schema.Power"
    accelerators: tuple[Accelerator, ...]
    """Those that are enabled."""
    period_s: float
    sleep: Mapping[str, "schema.Sleep"]
    radio: "schema.Radio | None"
    battery: "schema.Battery | None"
    table: Mapping[str, Any] = field(compare=False, repr=False)
    folder: Path = field(compare=False, repr=False)

    @property
    def instruction_ns(self) -> float:
        return 1000 * self.cpu.cpi / self.cpu.mhz

    @property
    def shift(self) -> int:
        """QEMU counts 2 ** shift of its own nanoseconds for an instruction."""
        return min(max(round(math.log2(self.instruction_ns)), 0), _MAX_SHIFT)

    @property
    def time_scale(self) -> float:
        """The design's nanoseconds in one of QEMU's."""
        return self.instruction_ns / (1 << self.shift)

    @property
    def area_kge(self) -> float:
        return sum(each.area_kge for each in self.accelerators)

    def changed(self, settings: Mapping[str, object]) -> "Design":
        """A copy with other values, given by dotted key, as in {"cpu.mhz": 100}."""
        table = copy.deepcopy(dict(self.table))
        if "cpu.core" in settings:  # Or the file's own figure would hide that core's.
            table.get("cpu", {}).pop("cpi", None)
        for dotted, value in settings.items():
            *path, key = dotted.split(".")
            if len(path) > MAX_DEPTH:
                raise InputError(f"{dotted!r:.60} is no key of a design; write it as cpu.mhz")
            named = table.get("accelerator")
            if path[:1] == ["accelerator"] and path[1:] and named and key != "preset":
                choice("the accelerator", path[1], named)
            inner = table
            for part in path:
                inner = inner.setdefault(part, {})
                if not isinstance(inner, dict):
                    raise InputError(f"{dotted} is no key of a design: {part} is not a table")
            inner[key] = value
        return parse(table, self.name, self.folder)


def built_in() -> dict[str, Path]:
    return {file.stem: file for file in sorted((sources() / "designs").glob("*.toml"))}


@cache
def cores() -> dict[str, dict[str, Any]]:
    """CPU cores whose cycles for an instruction are known."""
    return tomllib.loads((sources() / "models/cpus.toml").read_text())


def load(name: str | Path = "default") -> Design:
    """A design file, or a built-in design by its name."""
    path = Path(name) if Path(name).is_file() else built_in().get(str(name))
    if path is None:
        raise InputError(
            f"{name} is neither a file nor a built-in design; those are {', '.join(built_in())}"
        )
    try:
        return parse(read_toml(textfile.read(path, MAX_FILE_BYTES)), path.stem, path.parent)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def read_toml(text: str) -> dict[str, Any]:
    lines = text.splitlines()
    code = "\n".join(line.partition("#")[0] for line in lines)
    too_deep = InputError(f"it nests more than {MAX_DEPTH} deep; is it a design file?")
    if nesting.json_depth(code) > MAX_DEPTH:
        raise too_deep
    try:
        table = tomllib.loads("\n".join(lines))
        if _depth(table) > MAX_DEPTH:
            raise too_deep
    except RecursionError:
        raise too_deep from None
    except InputError:
        raise
    except ValueError as error:
        hint = next((hint for signs, hint in _HINTS.items() if set(signs) & set(code)), _HINT)
        raise InputError(f"it is not TOML: {error}; {hint}") from None
    return table


def _depth(value: object) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, inner)) if inner else 0


def parse(content: Mapping[str, Any], name: str = "design", folder: Path = Path()) -> Design:
    """`folder` is where the files of custom models are looked for."""
    from sigmote.platform import schema  # Slow to load, and `--help` does without.

    if "version" not in content:
        raise InputError(f"the version is missing; begin the file with: version = {VERSION}")
    if type(version := content["version"]) is not int or version != VERSION:
        raise InputError(
            f"version {version!r:.60} is unknown; this sigmote reads version = {VERSION}, unquoted"
        )
    file = schema.File.read("", dict(content), name=name if name.isprintable() else "design")
    soc = SOCS[choice("soc", file.soc, SOCS)]
    figures = {"uw_per_mhz": soc.uw_per_mhz, "leakage_mw": soc.leakage_mw}
    if file.cpu.get("core", "") != "":
        known = [core for core, each in cores().items() if each["soc"] == soc.name]
        if not known:
            raise InputError(f"no core of {soc.name} has been measured; give cpu.cpi, not cpu.core")
        figures["cpi"] = cores()[choice("cpu.core", file.cpu["core"], known)]["cpi"]
    kind = schema.LinuxCpu if soc.linux else schema.Cpu
    cpu = kind.read("cpu.", file.cpu, mhz=soc.mhz, rated_mhz=soc.mhz, **figures)
    if not 1 <= cpu.cores <= soc.max_cores:
        raise InputError(f"cpu.cores is {cpu.cores}; give a whole number from 1 to {soc.max_cores}")
    bus = schema.Bus.read("bus.", file.bus, **dict.fromkeys(schema.Bus.model_fields, soc.access_ns))
    power = schema.Power.read("power.", file.power)
    if not power.threshold_volts < power.min_volts <= power.nominal_volts:
        raise InputError("[power] needs threshold_volts < min_volts <= nominal_volts; change one")
    if supply.most(power) < power.nominal_volts:
        raise InputError("[power] needs nominal_volts <= max_volts; change one")
    supply.check(power, "cpu", cpu)
    enabled: list[Accelerator] = []
    for key, each in file.accelerator.items():
        slot = len(enabled) + 1
        place = soc.base + slot * SLOT_BYTES, soc.first_irq + slot
        if found := accelerators.parse(key, each, folder, place, (bus.read_ns, bus.write_ns)):
            supply.check(power, f"accelerator.{key}", found)
            enabled.append(found)
    if len(enabled) > MAX_ACCELERATORS:
        raise InputError(f"a design holds {MAX_ACCELERATORS} accelerators at most; disable some")
    if IDLE in file.sleep or len(file.sleep) > MAX_SLEEP_STATES:
        raise InputError(
            f"give up to {MAX_SLEEP_STATES} sleep states, and name none of them {IDLE}"
        )
    sleep = {key: schema.Sleep.read(f"sleep.{key}.", each) for key, each in file.sleep.items()}
    for key in sleep:
        check_name("the sleep state", key)
    return Design(
        file.name,
        soc,
        cpu,
        bus,
        power,
        tuple(enabled),
        period_s=file.period_s,
        sleep=sleep,
        radio=None if file.radio is None else schema.Radio.read("radio.", file.radio),
        battery=None if file.battery is None else schema.Battery.read("battery.", file.battery),
        table=content,
        folder=folder.absolute(),
    )
