"""A row of readings: what a file holds, a device sends and a ledger returns."""

import time
from dataclasses import dataclass
from decimal import Decimal

MAX_CHANNELS = 255
MAX_NAME_BYTES = 255
MANTISSAS = range(-(2**63), 2**63)
EXPONENTS = range(-128, 128)
TIMES_NS = range(-(2**63) + 1, 2**63)


@dataclass(frozen=True, slots=True)
class Row:
    time_ns: int | None
    """When it was measured, since 1970 UTC; None if unknown."""
    values: dict[str, Decimal | None]
    """Every channel in order, with None for an empty one. Trailing zeros are kept."""
    attachment: bytes = b""
    """The binary CID of content that belongs to the row."""

    def to_json(self) -> dict[str, object]:
        """Empty channels are left out."""
        values = {name: f"{value:f}" for name, value in self.values.items() if value is not None}
        return {"time": format_time(self.time_ns), "values": values}


def format_time(time_ns: int | None) -> str | None:
    """ISO 8601 in UTC, with as many groups of three decimals as the time needs."""
    if time_ns is None:
        return None
    seconds, nanoseconds = divmod(time_ns, 10**9)
    fraction = f".{nanoseconds:09d}".removesuffix("000").removesuffix("000") if nanoseconds else ""
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}{fraction}Z"
