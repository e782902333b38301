"""Audits many devices: here, or on a Dask cluster."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

from sigmote import ledgers
from sigmote._core import cluster
from sigmote.audit.device import DeviceAudit, Subject, Wishes, audit_device
from sigmote.ledgers.base import Block

# Less work than this, in rows, is done before worker processes would have started.
_WORTH_PROCESSES = 100_000
_DEVICE_AS_ROWS = 500
_MAX_TASKS = 256
_MAX_PROCESSES = 8  # Each has a connection to the node.

Progress = Callable[[int], None]


def _task(
    settings: ledgers.Settings, some: Sequence[Subject], wishes: Wishes, block: Block | None
) -> list[DeviceAudit]:
    with ledgers.connect(settings) as ledger, ledger.pinned(block) if block else nullcontext():
        return [audit_device(ledger, subject, wishes) for subject in some]


def audit_fleet(
    settings: ledgers.Settings,
    fleet: Sequence[Subject],
    wishes: Wishes,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress = lambda rows: None,
    block: Block | None = None,
) -> list[DeviceAudit]:
    """In the order of `fleet`. `progress` hears how many rows are done.

    `block` is the one at which the heads of `fleet` were read.
    """
    size = len(fleet) // _MAX_TASKS + 1
    shares = [fleet[at : at + size] for at in range(0, len(fleet), size)]
    tasks = [partial(_task, settings, some, wishes, block) for some in shares]
    results, done = {}, 0
    for index, audits in cluster.completed(scheduler, tasks, workers or _workers_for(fleet)):
        results[index] = audits
        progress(done := done + sum(audit.subject.size for audit in audits))
    return [audit for index in sorted(results) for audit in results[index]]


def _workers_for(fleet: Sequence[Subject]) -> int:
    work = sum(subject.size + _DEVICE_AS_ROWS for subject in fleet)
    return 1 if work < _WORTH_PROCESSES else min(os.cpu_count() or 1, len(fleet), _MAX_PROCESSES)
