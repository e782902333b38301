"""Which row of a file goes with which of one device's rows on the ledger, and how each fares."""

from enum import IntEnum
from typing import Literal

import numpy as np

from sigmote.audit.ledger_side import History
from sigmote.audit.loops import Array

# How much of the device's history the file must account for: its own period, that and what was
# sent with its ends, or all of it.
Extent = Literal["excerpt", "batches", "all"]


class Fate(IntEnum):
    """Of a row on either side. The names from MOVED on are kinds of finding."""

    FREE = 0
    ASIDE = 1
    SAME = 2
    MOVED = 3
    CHANGED = 4
    UNPROVEN = 5
    INSERTED = 6
    ABSENT = 7
    GAP = 8
    UNDONE = 9
    UNCOMPARED = 10
    MISSING = 11
    DUPLICATE = 12
    REMOVED = 13


_EXCUSES = {"gap": Fate.GAP, "undone": Fate.UNDONE, "sealed": Fate.UNCOMPARED}


def is_paired(fates: Array) -> Array:
    paired: Array = (fates >= Fate.SAME.value) & (fates <= Fate.UNPROVEN.value)
    return paired


def match(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """Indices of equal items, each used once: the first with the first, and so on."""
    a, b = ours.argsort(kind="stable"), theirs.argsort(kind="stable")
    x, y = ours[a], theirs[b]
    at = y.searchsorted(x) + np.arange(len(x)) - x.searchsorted(x)
    found = at < y.searchsorted(x, "right")
    return a[found], b[at[found]]


class Pairing:
    """Filled in by time or, for a file without times, by order."""

    def __init__(self, history: History) -> None:
        self.history, self.file, self.scratch = history, history.file, history.scratch
        self.fates = self.scratch.zeros(len(self.file), "u1")
        self.partners = self.scratch.zeros(len(self.file), "i8")
        """For each row of the file: a position, or the index of the hole that excuses it."""
        self.ledger_fates = self.scratch.zeros(len(history), "u1")
        self.insertions: list[int] = []
        """Positions near which the file has rows that the ledger lacks."""
        self.shift_ns = self.shifted = 0
        """By how much how many of the file's times are later than the ledger's."""
        self.twice = 0
        """Rows of the file whose partners may be mere copies of other rows on the ledger."""

    def pair(self, rows: Array, positions: Array, fate: Fate | Array) -> None:
        self.fates[rows] = self.ledger_fates[positions] = fate
        self.scratch.put(self.partners, rows, positions)

    def excuse(self, rows: Array, hole: int) -> None:
        self.fates[rows] = _EXCUSES.get(self.history.holes[hole][1].state, Fate.MISSING)
        self.partners[rows] = hole

    def first(self, fates: Array, among: range, count: int, fate: Fate = Fate.FREE) -> Array:
        """The first `count` that have this fate."""
        found = np.empty(0, int)
        for some in self.scratch.steps(among):
            found = np.append(found, some[fates[some] == fate.value])
            if len(found) >= count:
                break
        return found[:count]

    def where_missing(self, position: int) -> str:
        """Words for the place in the file at which a row of the ledger belongs."""
        return ""
