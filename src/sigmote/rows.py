"""A row of readings: what a file holds, a device sends and a ledger returns."""

import operator
import time
from dataclasses import dataclass, field
from decimal import Context, Decimal, InvalidOperation
from typing import Any

from sigmote.errors import InputError, InputTypeError

MAX_CHANNELS = 255
MAX_NAME_BYTES = 255
MAX_TEXT_BYTES = 16384
"""Of all the text and units of one row, in UTF-8."""
ATTACHMENT_CHANNEL = "attachment_bytes"
"""The only channel of a row that `send` makes for a file that it attaches."""
MANTISSAS = range(-(2**63), 2**63)
EXPONENTS = range(-128, 128)
TIMES_NS = range(-(2**63) + 1, 2**63)

# Independent of the caller's decimal context, and wide enough never to round.
_EXACT = Context(prec=100)


@dataclass(frozen=True, slots=True)
class Row:
    time_ns: int | None
    """When it was measured, since 1970 UTC; None if unknown."""
    values: dict[str, Decimal | None]
    """Every channel in order, with None for an empty one. Trailing zeros are kept. An int, a float,
    a NumPy number or a number's text becomes the `Decimal` that it prints as, and NaN is empty."""
    attachment: bytes = b""
    """The binary CID of content that belongs to the row."""
    text: dict[str, str] = field(default_factory=dict)
    """The cells that have text, as written. A cell may have a value, text, or both. A name that
    `values` lacks is added to it, without a value. An empty string is no text."""
    units: dict[str, str] = field(default_factory=dict)
    """The channels that have a unit."""

    def __post_init__(self) -> None:
        for value in self.values.values():
            if value is not None and not (type(value) is Decimal and value.is_finite()):
                exact = {name: _exact(name, each) for name, each in self.values.items()}
                object.__setattr__(self, "values", exact)
                break
        if self.time_ns is not None and type(self.time_ns) is not int:
            object.__setattr__(self, "time_ns", _whole(self.time_ns))
        if self.text or self.units:
            object.__setattr__(self, "text", _words(self.text))
            object.__setattr__(self, "units", _words(self.units))
            if more := {n: None for n in (*self.text, *self.units) if n not in self.values}:
                object.__setattr__(self, "values", self.values | more)

    def to_json(self) -> dict[str, object]:
        """Empty channels are left out."""
        values = {name: f"{value:f}" for name, value in self.values.items() if value is not None}
        words = {key: each for key, each in (("text", self.text), ("units", self.units)) if each}
        return {"time": format_time(self.time_ns), "values": values, **words}


def _words(words: dict[str, str]) -> dict[str, str]:
    for name, word in words.items():
        if not isinstance(word, str | None):
            raise InputTypeError(f"the text or unit {word!r:.40} of {name!r} is no str; give one")
    return {name: word for name, word in words.items() if word}


def check_time(time_ns: int | None) -> None:
    if time_ns is not None and time_ns not in TIMES_NS:
        raise InputError("the row's time is outside the years 1678 to 2261; check its unit")


def check_words(row: Row) -> None:
    words = "".join((*row.text.values(), *row.units.values()))
    if (size := len(words.encode(errors="backslashreplace"))) > MAX_TEXT_BYTES:
        raise InputError(
            f"a row has {size:,} bytes of text and units, and may have {MAX_TEXT_BYTES:,}; "
            "shorten them, or attach the text as a file"
        )


def split_value(value: Decimal) -> tuple[int, int]:
    """Its mantissa and its exponent."""
    exponent = value.as_tuple().exponent
    if isinstance(exponent, int) and exponent in EXPONENTS:
        mantissa = int(value.scaleb(-exponent, _EXACT))
        if mantissa in MANTISSAS:
            return mantissa, exponent
    raise InputError(f"{value} does not fit a row; round it to at most 18 digits")


def join_value(mantissa: int, exponent: int) -> Decimal:
    return Decimal(mantissa).scaleb(exponent, _EXACT)


def _exact(name: str, value: object) -> Decimal | None:
    if value is None:
        return None
    # By way of its text, so that 0.1 is 0.1 in a float of any width.
    text = str(value)
    try:
        number = Decimal({"True": "1", "False": "0"}.get(text, text))
    except InvalidOperation:
        number = None
    if number is None or number.is_infinite():
        raise InputError(
            f"the value {value!r:.40} of {name!r} is no finite number; give one, or None"
        )
    return None if number.is_nan() else number


def _whole(time_ns: Any) -> int:
    try:
        return operator.index(time_ns)
    except TypeError:
        raise InputTypeError(
            f"the time {time_ns!r:.60} is no integer; give nanoseconds since 1970, as "
            "time.time_ns() does, or None"
        ) from None


def format_time(time_ns: int | None) -> str | None:
    """ISO 8601 in UTC, with as many groups of three decimals as the time needs."""
    if time_ns is None:
        return None
    seconds, nanoseconds = divmod(time_ns, 10**9)
    fraction = f".{nanoseconds:09d}".removesuffix("000").removesuffix("000") if nanoseconds else ""
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}{fraction}Z"
