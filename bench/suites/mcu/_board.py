"""A board's supply, clock and currents, and the energy that follows from them."""

import math
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path

from sigmote.errors import InputError

DEFAULT = Path(__file__).with_name("boards") / "kosemen.toml"
_LARGEST_FILE = 1 << 16


@dataclass(frozen=True)
class Board:
    volts: float
    megahertz: float
    compute_ma: float
    radio_ma: float
    radio_ms: float
    """How long the radio is on for one transaction."""

    def compute_uj(self, cycles: int) -> float:
        return self.volts * self.compute_ma * cycles / self.megahertz / 1000

    @property
    def radio_uj(self) -> float:
        return self.volts * self.radio_ma * self.radio_ms


def load(path: Path) -> Board:
    names = [field.name for field in fields(Board)]
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise ValueError(f"it is larger than {_LARGEST_FILE} bytes")
        values = tomllib.loads(data.decode("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read the board profile {path}: {error}") from error
    if sorted(values) != sorted(names):
        raise InputError(f"{path} must set exactly {', '.join(names)}; see {DEFAULT}")
    for name, value in values.items():
        is_number = type(value) in (int, float) and 0 <= value < math.inf
        if not is_number or (value == 0 and not name.startswith("radio")):
            raise InputError(f"{path}: {name} must be a positive number, not {value!r}")
    return Board(**values)
