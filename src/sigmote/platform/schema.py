"""The tables of a design file, as pydantic checks them. A field's description is its remedy.
Defaults that come from the SoC or from a preset are given to `read`."""

import difflib
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sigmote.errors import InputError
from sigmote.platform.fields import choice

_TABLE = "it must be a table, with its name in [brackets] and its keys below it"


def _number(low: float, high: float, default: Any = ...) -> Any:
    remedy = f"give a number from {low:g} to {high:g}, without quotes or a unit"
    return Field(default, ge=low, le=high, description=remedy)


def _text(default: Any = ...) -> Any:
    remedy = "give one line of text in quotes"
    return Field(default, pattern=r"^[^\p{C}\p{Zl}\p{Zp}]*$", max_length=1000, description=remedy)


def _table() -> Any:
    return Field({}, description=_TABLE)


class Table(BaseModel):
    model_config = ConfigDict(
        strict=True, frozen=True, extra="forbid", validate_default=True, defer_build=True
    )

    @classmethod
    def read(cls, path: str, content: object, **defaults: object) -> Self:
        """`path` is the table's name and a dot, or empty for the file itself."""
        if not isinstance(content, dict):
            raise InputError(f"{path[:-1]} is {content!r:.60}; {_TABLE}")
        try:
            return cls.model_validate(defaults | content)
        except ValidationError as refusal:
            error = refusal.errors()[0]
        key = str(error["loc"][0])
        if error["type"] == "missing":
            typed = difflib.get_close_matches(key, content.keys() - cls.model_fields.keys(), 1)
            remedy = f"is {typed[0]} a slip?" if typed else "add it"
            raise InputError(f"{path}{key} is missing; {remedy}")
        choice("the key", path + key, [path + known for known in cls.model_fields])
        value, remedy = (defaults | content)[key], str(cls.model_fields[key].description)
        raise InputError(f"{path}{key} is {value!r:.60}; {remedy}")


class File(Table):
    version: int
    name: str = _text()
    soc: str = _text()
    period_s: float = _number(1e-6, 1e6, 60)
    cpu: dict[str, Any] = _table()
    bus: dict[str, Any] = _table()
    power: dict[str, Any] = _table()
    sleep: dict[str, Any] = _table()
    radio: dict[str, Any] | None = Field(None, description=_TABLE)
    battery: dict[str, Any] | None = Field(None, description=_TABLE)
    accelerator: dict[str, Any] = _table()
    sweep: dict[str, Any] = _table()


class Cpu(Table):
    core: str = _text("")
    mhz: float = _number(1, 4000)
    cpi: float = _number(0.25, 16, 1)
    cores: int = Field(1, description="give a whole number")
    wake_us: float = _number(0, 10_000, 0)
    rated_mhz: float = _number(1, 4000)
    volts: float | None = _number(0.3, 3.3, None)
    uw_per_mhz: float = _number(0, 1e5)
    leakage_mw: float = _number(0, 1e5)


class LinuxCpu(Cpu):
    mhz: float = _number(10, 4000)


class Bus(Table):
    read_ns: float = _number(0, 1e6)
    write_ns: float = _number(0, 1e6)
    dma_latency_ns: float = _number(0, 1e5)


class Power(Table):
    nominal_volts: float = _number(0.3, 3.3, 1.1)
    min_volts: float = _number(0.3, 3.3, 0.8)
    max_volts: float | None = _number(0.3, 4, None)
    threshold_volts: float = _number(0, 3.3, 0.45)
    stall_share: float = _number(0, 1, 0.5)
    idle_share: float = _number(0, 1, 0.05)
    uw_per_mhz_kge: float = _number(0, 1000, 0.5)
    leakage_uw_per_kge: float = _number(0, 1000, 2)
    bus_pj_per_byte: float = _number(0, 1e5, 10)
    gated_share: float = _number(0, 1, 0.01)
    wake_pj_per_kge: float = _number(0, 1e6, 10)


class Sleep(Table):
    uw: float = _number(0, 1e8)
    wake_us: float = _number(0, 1e8, 0)
    wake_uj: float = _number(0, 1e8, 0)


class Radio(Table):
    mw: float = _number(0, 1e5)
    kbps: float = _number(0.01, 1e7)
    wake_us: float = _number(0, 1e8, 1500)
    sleep_uw: float = _number(0, 1e6, 0)
    bytes: int | None = Field(None, ge=0, le=1 << 30, description="give a whole number")
    overhead_bytes: int = Field(20, ge=0, le=1 << 30, description="give a whole number")


class Battery(Table):
    mah: float = _number(0.001, 1e6)
    volts: float = _number(0.5, 60)
    usable_share: float = _number(0.01, 1, 0.8)
    efficiency: float = _number(0.01, 1, 0.85)
    loss_per_year: float = _number(1e-4, 1, 0.01)
    max_ma: float | None = _number(0.001, 1e6, None)


class Goal(Table):
    """The keys of [sweep] that say what to choose by."""

    objective: Literal["energy", "time", "area"] = Field(
        "energy", description='write "energy", "time" or "area"'
    )
    deadline_ms: float | None = _number(1e-6, 1e9, None)
    area_budget_kge: float | None = _number(0, 1e7, None)


class Unit(Table):
    """An accelerator of any model."""

    preset: str = _text("")
    model: str = _text()
    enabled: bool = Field(True, description="write true or false")
    compatible: str = Field(
        pattern=r"^[0-9A-Za-z_-]{1,31},[0-9A-Za-z_.-]{1,31}$", description='write "vendor,device"'
    )
    mhz: float = _number(0.1, 5000)
    rated_mhz: float = _number(0.1, 5000)
    volts: float | None = _number(0.3, 3.3, None)
    area_kge: float = _number(0, 1e6)
    read_ns: float = _number(0, 1e6)
    write_ns: float = _number(0, 1e6)
    active_mw: float | None = _number(0, 1e5, None)
    leakage_mw: float | None = _number(0, 1e5, None)
    gated: bool = Field(False, description="write true or false")
    wake_us: float = _number(0, 1e6, 10)
    wake_cycles: float = _number(0, 1e9, 0)
    wake_uj: float | None = _number(0, 1e6, None)
    synth: str = _text("")


_Cost = Annotated[float, Field(ge=0, le=1e9)]
_COST = "give a number from 0 to 1e9, or a table of such numbers by function"


class BlockUnit(Unit):
    functions: list[str] = Field(min_length=1, description='it must be a list, such as ["sha256"]')
    cycles: _Cost | dict[str, _Cost] | None = Field(None, description=_COST)
    latency_ns: _Cost | dict[str, _Cost] | None = Field(None, description=_COST)
    buffer_blocks: int = Field(1, ge=1, le=200, description="give a whole number from 1 to 200")


class CustomUnit(Unit):
    parameters: dict[str, Annotated[float, Field(ge=-1e15, le=1e15)]] = Field(
        {}, description="give a table of numbers from -1e15 to 1e15"
    )


UNITS: dict[str, type[Unit]] = {"block": BlockUnit, "custom": CustomUnit}
"""By model, where one has keys of its own."""
