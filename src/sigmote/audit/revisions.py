"""For reading: a row that a later one holds in full counts once, and a corrected one is marked."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sigmote.audit import conflicts, timeline
from sigmote.audit.history import Span, part_of
from sigmote.audit.ledger_side import SUPERSEDED, History, Standing
from sigmote.audit.loops import Array
from sigmote.audit.timeline import Times

Revised = dict[tuple[bytes, int], Array]
"""By a span's stream and first sequence number, the `Standing` of each of its rows."""


def find(spans: Iterable[Span], times: Times) -> Revised:
    """`spans` must have all of one device's rows of these times."""
    with closing(History()) as history:
        for span in spans:
            history.add(span)
        history.finish()
        conflicts.judge(history, "", times)
    found: Revised = {}
    for start, stop in pairwise(map(history.start, range(len(history.trait_of) + 1))):
        standing = history.standing[start:stop]
        told = standing * np.isin(standing, (*SUPERSEDED, Standing.CORRECTED))
        if told.any():
            found[history.trait(start).stream, history.sequence(start)] = told
    return found


def apply(spans: Iterable[Span], revised: Revised) -> Iterator[Span]:
    for span in spans:
        standing = revised.get((span.stream.id, span.first))
        if standing is None or len(standing) != span.size:
            yield span
            continue
        for start, stop in pairwise([*timeline.starts(standing).tolist(), span.size]):
            part = part_of(span, start, stop, opens=not start)
            if standing[start] in SUPERSEDED:
                yield replace(part, state="repeat", block=None)
            else:
                yield replace(part, corrected=bool(standing[start]))
