"""What a file says besides its rows. See "Notes" in docs/reference/formats/batch.md."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import accumulate
from typing import Any

from sigmote.errors import InputError

MAX_SKIPPED_LINES = 100
# These, with the other members, stay under the format's 12,288 bytes.
_ROOM = {"above": 6500, "below": 1500, "ignored": 1500, "channels": 500}
_MAX_TIMES = 200
MAX_MARK_BYTES = 300
"""Of a correction's reason, and of the names of the series, each as JSON."""
_OPTIONAL = {"since_ns": int, "until_ns": int, "rows": int, "unended": str, "completes": int}


@dataclass(frozen=True)
class Note:
    """Each sending of a file signs one. It stands before the first row of that sending."""

    since_ns: int | None = None
    until_ns: int | None = None
    """The earliest and the latest time of the whole file; None if it has none, or is live."""
    above: tuple[str, ...] = ()
    below: tuple[str, ...] = ()
    """The lines before the first row, and those after it, that are no row, heading or unit."""
    times: str = ""
    """How its times were read, such as "no zone stated"."""
    ignored: tuple[str, ...] = ()
    """The names of the columns that were left out."""
    skipped: int = 0
    skipped_lines: tuple[int, ...] = ()
    """How many bad rows were passed over, and on which lines the first of them stand."""
    rows: int | None = None
    """How many rows the sending has, from this note on; None for a live input."""
    text: bool = True
    """False if the sender left out all text, units and lines."""
    channels: tuple[str, ...] = ()
    """The file's, sorted. A sending that passes over every row has no other place for them."""
    digits: str = ""
    """A digest of how the file spells its numbers, which may not be how the ledger has them."""
    held_back: bool = False
    """Whether the file had a further, last line, which was not sent because it may be cut."""
    how: str = ""
    """How its rows stand to those that their times held: "new", "beside", "amend" or "again"."""
    correction: str = ""
    """Why its rows replace earlier values."""
    series: tuple[str, ...] = ()
    """The channels that tell the sensors of a long table apart."""
    sensors: tuple[str, ...] = ()
    """All that the file has, by those channels, if they are few and plainly names."""
    unended: str | None = None
    """If its last row is from a line without an end, the channel in which that line stopped."""
    completes: int | None = None
    """If its first row has no time and finishes such a line, the sequence number of that one."""

    def of_file(self) -> "Note":
        """Without what differs between two sendings of one file."""
        return replace(
            self,
            rows=None,
            how="",
            correction="",
            series=(),
            sensors=(),
            unended=None,
            completes=None,
        )

    def fitted(self) -> "Note":
        """As it is signed: a digest stands for the lines that there is no room for."""
        lists: dict[str, Any] = {
            name: _fit(getattr(self, name), room) for name, room in _ROOM.items()
        }
        lines = self.skipped_lines[:MAX_SKIPPED_LINES]
        return replace(self, times=self.times[:_MAX_TIMES], skipped_lines=lines, **lists)

    def encode(self) -> bytes:
        usual = asdict(Note())
        return _json({k: v for k, v in asdict(self.fitted()).items() if v != usual[k]})

    @classmethod
    def decode(cls, data: bytes) -> "Note":
        """Members that this version does not know are passed over."""
        try:
            found, known = json.loads(data).items(), {each.name for each in fields(cls)}
            return cls(**{name: _typed(name, value) for name, value in found if name in known})
        except (ValueError, AttributeError, RecursionError):
            raise InputError(
                "a note is not as docs/reference/formats/batch.md describes it; "
                "mend the program that sent it"
            ) from None


def _typed(name: str, value: Any) -> Any:
    usual = getattr(Note, name)
    if isinstance(usual, tuple):
        kind = int if name == "skipped_lines" else str
        if type(value) is list and all(type(each) is kind for each in value):
            return tuple(value)
    elif type(value) is _OPTIONAL.get(name, type(usual)) or value is usual:
        return value
    raise ValueError(name)


def _json(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def _fit(lines: Sequence[str], room: int) -> tuple[str, ...]:
    ends = list(accumulate(len(_json(line)) + 1 for line in lines))
    if not ends or ends[-1] <= room:
        return tuple(lines)
    kept = sum(end <= room - 120 for end in ends)
    digest = hashlib.sha256(_json(list(lines[kept:]))).hexdigest()
    return (*lines[:kept], f"({len(lines) - kept} more, with the SHA-256 {digest})")
