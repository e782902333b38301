"""Many jobs at once: on this machine, or on a Dask cluster for `--scheduler`."""

import concurrent.futures
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from sigmote._core import extras
from sigmote.errors import SigmoteError

_CONNECT_TIMEOUT_S = 10

T = TypeVar("T")


def completed(
    scheduler: str | None, jobs: Sequence[Callable[[], T]], workers: int = 1, threads: bool = False
) -> Iterator[tuple[int, T]]:
    """Each job's index and result, as it ends. `threads` do for jobs that only wait."""
    if scheduler:
        return _on_cluster(jobs, scheduler)
    return _here(jobs, workers, threads) if workers > 1 else enumerate(job() for job in jobs)


def _here(jobs: Sequence[Callable[[], T]], workers: int, threads: bool) -> Iterator[tuple[int, T]]:
    """Processes talk over pipes, so nothing listens. They are not forked, as we have threads."""
    from multiprocessing import get_context

    pool = (
        concurrent.futures.ThreadPoolExecutor(workers)
        if threads
        else concurrent.futures.ProcessPoolExecutor(workers, get_context("spawn"))
    )
    try:
        futures = {pool.submit(job): index for index, job in enumerate(jobs)}
        for future in concurrent.futures.as_completed(futures):
            yield futures[future], future.result()
    except concurrent.futures.BrokenExecutor:
        raise SigmoteError("a worker was killed, maybe for memory; use fewer `workers=`") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _on_cluster(jobs: Sequence[Callable[[], T]], scheduler: str) -> Iterator[tuple[int, T]]:
    """The work of a lost worker goes to another."""
    extras.require("cluster", "`scheduler=`")
    import distributed

    dask: Any = distributed
    try:
        client = dask.Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SigmoteError(
            f"cannot reach the Dask scheduler: {error}; check `scheduler=`, such as tcp://HOST:8786"
        ) from None
    with client:
        futures = {client.submit(job, pure=False): index for index, job in enumerate(jobs)}
        try:
            for future in dask.as_completed(list(futures), loop=client.loop):
                yield futures[future], future.result()
        except (
            ImportError,
            dask.KilledWorker,
            concurrent.futures.CancelledError,
            OSError,
        ) as error:
            raise SigmoteError(
                f"the Dask cluster failed: {error}; check that each worker has this version of "
                "sigmote, and run the command again"
            ) from None
