"""Audits many devices: here, or on a Dask cluster. A worker is sent its devices' batches."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from sigmote._core import cluster
from sigmote.archive import Slice
from sigmote.audit.device import DeviceAudit, Subject, Wishes, audit_device
from sigmote.ledgers.base import Readable

# Less work than this, in rows, is done before worker processes would have started.
_WORTH_PROCESSES = 20_000_000
_DEVICE_AS_ROWS = 5000
_MAX_TASKS = 256
_MAX_PROCESSES = 8
_WAVE_BYTES = 256 << 20

Progress = Callable[[int], None]
Task = Callable[[], list[DeviceAudit]]


def _task(source: Readable, some: Sequence[Subject], wishes: Wishes) -> list[DeviceAudit]:
    return [audit_device(source, subject, wishes) for subject in some]


def _waves(
    source: Readable, shares: list[Sequence[Subject]], wishes: Wishes
) -> Iterator[list[Task]]:
    """Only so many batches are in memory at a time."""
    wave, size = list[Task](), 0
    for some in shares:
        part = Slice.of(source, (stream for subject in some for stream in subject.streams))
        wave.append(partial(_task, part, some, wishes))
        if (size := size + part.size) > _WAVE_BYTES:
            yield wave
            wave, size = [], 0
    yield from filter(None, [wave])


def audit_fleet(
    source: Readable,
    fleet: Sequence[Subject],
    wishes: Wishes,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress = lambda rows: None,
) -> list[DeviceAudit]:
    """In the order of `fleet`. `progress` hears how many rows are done."""
    size, workers = len(fleet) // _MAX_TASKS + 1, workers or _workers_for(fleet)
    shares = [fleet[at : at + size] for at in range(0, len(fleet), size)]
    here: list[Task] = [partial(_task, source, some, wishes) for some in shares]
    found, done = list[DeviceAudit](), 0
    for wave in _waves(source, shares, wishes) if scheduler or workers > 1 else [here]:
        results = {}
        for index, audits in cluster.completed(scheduler, wave, workers):
            results[index] = audits
            progress(done := done + sum(audit.subject.size for audit in audits))
        found += (audit for index in sorted(results) for audit in results[index])
    return found


def _workers_for(fleet: Sequence[Subject]) -> int:
    work = sum(subject.size + _DEVICE_AS_ROWS for subject in fleet)
    return 1 if work < _WORTH_PROCESSES else min(os.cpu_count() or 1, len(fleet), _MAX_PROCESSES)
