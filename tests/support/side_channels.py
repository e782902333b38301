"""The fixed-against-random test, on counts of toggled bits (Goodwill et al., 2011)."""

import numpy as np

THRESHOLD = 4.5


def _welch(first, second):
    spread = sum(x.var(axis=0, ddof=1, dtype=np.float32) / len(x) for x in (first, second))
    apart = first.mean(axis=0, dtype=np.float32) - second.mean(axis=0, dtype=np.float32)
    return apart / np.sqrt(spread + 1e-6)


def leak(fixed, random):
    """The largest t that both halves of the traces reach in one cycle, with one sign.

    Each argument has a row for each trace. Among so many cycles, one half alone passes the
    threshold by chance.
    """
    even, odd = (_welch(fixed[half::2], random[half::2]) for half in (0, 1))
    return float((np.minimum(abs(even), abs(odd)) * (even * odd > 0)).max())


def traces(file, count):
    return np.fromfile(file, np.uint16).reshape(count, -1)
