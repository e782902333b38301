"""Work on a Dask cluster, for `--scheduler`."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from sigmote.errors import InputError, SigmoteError

_CONNECT_TIMEOUT_S = 10

T = TypeVar("T")


def completed(scheduler: str, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
    """Each job's index and result, as it ends. The work of a lost worker goes to another."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs more of Dask; pip install 'sigmote[cluster]'") from None
    dask: Any = distributed
    try:
        client = dask.Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SigmoteError(
            f"cannot reach the Dask scheduler: {error}; check --scheduler, such as tcp://HOST:8786"
        ) from None
    with client:
        futures = {client.submit(job, pure=False): index for index, job in enumerate(jobs)}
        try:
            for future in dask.as_completed(list(futures), loop=client.loop):
                yield futures[future], future.result()
        except (ImportError, dask.KilledWorker, CancelledError, OSError) as error:
            raise SigmoteError(
                f"the Dask cluster failed: {error}; check that each worker has this version of "
                "sigmote, and run the command again"
            ) from None
