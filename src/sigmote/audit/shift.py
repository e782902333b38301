"""Looks for an amount by which a file's times are all off, as under a wrong zone."""

from collections.abc import Iterator

import numpy as np

from sigmote.audit.file_side import File
from sigmote.audit.ledger_side import History
from sigmote.audit.loops import Array, weighted
from sigmote.blocks import NO_TIME

_SAMPLED = 64
_MAX_TRIED = 512
_QUARTER_HOURS = np.arange(-26 * 4, 26 * 4 + 1) * 900 * 10**9
_VARIED = 16


def sample(file: File) -> Array:
    """A few rows from the first to the last."""
    return np.unique(np.linspace(0, len(file) - 1, min(len(file), _SAMPLED)).round().astype(int))


def _keys(history: History, rows: Array) -> Array:
    """Under each view."""
    return np.array([history.file.keys(view)[rows] for view in history.views], np.uint64)


def _hits(history: History, wanted: Array, timed: bool) -> Iterator[tuple[Array, Array]]:
    """The ledger's rows that have one of these sorted keys, with or without their times."""
    for window in history.scratch.windows(range(len(history))):
        times = history.times[window]
        keys = history.keys[window] if timed else history.keys[window] - weighted(times)
        places = wanted.searchsorted(keys).clip(0, len(wanted) - 1)
        found = wanted[places] == keys
        yield places[found], times[found]


def present(history: History, rows: Array, shifts: Array | None) -> Array:
    """For each shift and each row, whether the ledger has the row so much earlier. Without shifts,
    at any time."""
    moves = history.file.times[rows][None] if shifts is None else shifts[:, None]
    if not (len(history) and len(rows)):
        return np.zeros((len(moves), len(rows)), bool)
    keys = _keys(history, rows)[:, None] - weighted(moves)
    wanted, which = np.unique(keys.ravel(), return_inverse=True)
    seen = np.zeros(len(wanted), bool)
    for places, _ in _hits(history, wanted, shifts is not None):
        seen[places] = True
    return np.asarray(seen[which].reshape(keys.shape).any(0))


def _candidates(history: History, rows: Array) -> Array:
    """Any zone's, those that put the file at the start of a sending, and those that put one of its
    rows where the ledger has its cells."""
    file = history.file
    times = file.times[rows]
    wanted, first = np.unique(_keys(history, rows) - weighted(times), return_index=True)
    found = np.empty(0, int)
    for places, theirs in _hits(history, wanted, timed=False):
        found = np.append(found, times[first[places] % len(rows)] - theirs)
        found = found[np.abs(found).argsort(kind="stable")] if len(found) > 1 << 16 else found
        found = found[: 1 << 16]
    shifts, votes = np.unique(found, return_counts=True)
    voted = shifts[np.lexsort((np.abs(shifts), -votes))[:_MAX_TRIED]]
    begun = times.min() - np.array([p.times.low for p in history.parcels if p.times], int)
    begun = begun[np.abs(begun).argsort()[:_MAX_TRIED]]
    shifts = np.unique(np.concatenate([_QUARTER_HOURS, voted, begun]))
    nearest_first: Array = shifts[np.abs(shifts).argsort(kind="stable")]
    return nearest_first


def find(history: History) -> int:
    """By how much the file's times are later than the ledger's, or 0."""
    file = history.file
    rows = sample(file)
    rows = rows[file.times[rows] != NO_TIME]
    if len(rows) < 2 or not history.timeline.ends:
        return 0
    shifts = _candidates(history, rows)
    hits = present(history, rows, shifts)
    scores = hits.sum(1)
    best = int(scores.argmax())
    # Summer time puts a part of a file off by another amount. Rows of few kinds agree by chance.
    kinds = np.unique((_keys(history, rows)[0] - weighted(file.times[rows]))[hits[best]])
    enough = len(rows) * (1 / 3 if len(kinds) >= _VARIED else 0.9)
    in_place = scores[shifts == 0][0]
    is_clear = scores[best] == len(rows) > in_place or scores[best] > 2 * in_place
    return int(shifts[best]) if is_clear and scores[best] >= enough else 0
