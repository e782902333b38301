"""Audits many devices on Dask: here, or on a cluster."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from sigmote import cluster, ledgers
from sigmote.audit.device import DeviceAudit, Subject, Wishes, audit_device
from sigmote.errors import SigmoteError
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
    tasks = [(settings, fleet[at : at + size], wishes, block) for at in range(0, len(fleet), size)]
    done = 0

    def finished(audits: list[DeviceAudit]) -> None:
        nonlocal done
        done += sum(audit.subject.size for audit in audits)
        progress(done)

    if scheduler:
        results = _on_cluster(tasks, scheduler, finished)
    else:
        results = _here(tasks, workers or _workers_for(fleet), finished)
    return [audit for some in results for audit in some]


def _workers_for(fleet: Sequence[Subject]) -> int:
    work = sum(subject.size + _DEVICE_AS_ROWS for subject in fleet)
    return 1 if work < _WORTH_PROCESSES else min(os.cpu_count() or 1, len(fleet), _MAX_PROCESSES)


def _here(tasks: Sequence[Any], workers: int, finished: Callable[[Any], None]) -> Sequence[Any]:
    """Dask's own schedulers talk over pipes, so nothing listens on any port."""
    from dask.callbacks import Callback
    from dask.delayed import delayed

    jobs = [delayed(_task)(*(delayed(x, traverse=False) for x in task)) for task in tasks]
    keys = {job.key for job in jobs}

    def after(key: object, result: Any, *_: object) -> None:
        if key in keys:
            finished(result)

    options = {"scheduler": "processes", "num_workers": workers, "chunksize": 1}
    try:
        with Callback(posttask=after):  # type: ignore[no-untyped-call]
            whole = delayed(list)(jobs)
            return list(whole.compute(**options if workers > 1 else {"scheduler": "synchronous"}))
    except SigmoteError as error:
        raise getattr(error, "exception", error) from None  # Without the worker's traceback.


def _on_cluster(
    tasks: Sequence[Any], scheduler: str, finished: Callable[[Any], None]
) -> Sequence[Any]:
    results = {}
    for index, result in cluster.completed(scheduler, [partial(_task, *task) for task in tasks]):
        finished(result)
        results[index] = result
    return [results[index] for index in range(len(tasks))]
