"""A stretch of time."""

from dataclasses import dataclass
from typing import Any

from sigmote.blocks import NO_TIME

_LATEST = 2**63 - 1


@dataclass(frozen=True)
class Period:
    """From `since_ns` up to, but not including, `until_ns`. Without either end it is false."""

    since_ns: int | None = None
    until_ns: int | None = None
    untimed: bool = False
    """Whether every row without a time is in it."""

    def __bool__(self) -> bool:
        return self.since_ns is not None or self.until_ns is not None

    @property
    def first_ns(self) -> int:
        return NO_TIME + 1 if self.since_ns is None else self.since_ns

    @property
    def last_ns(self) -> int:
        return _LATEST if self.until_ns is None else self.until_ns - 1

    def __contains__(self, time_ns: int) -> bool:
        return self.first_ns <= time_ns <= self.last_ns

    def mask(self, times: Any) -> Any:
        """Which of a NumPy array of times lie in it. `NO_TIME` lies only in all time."""
        inside = (times >= (self.first_ns if self else NO_TIME)) & (times <= self.last_ns)
        return inside | (times == NO_TIME) if self.untimed else inside
