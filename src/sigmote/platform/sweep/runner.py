"""Runs boots, here or on a Dask cluster, and keeps each result as it arrives."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sigmote._core import cluster, toolchain
from sigmote._core.outputs import drafted
from sigmote.errors import SigmoteError
from sigmote.platform import build, simulator
from sigmote.platform.jobs import Boot
from sigmote.platform.results import Result

CACHE_VERSION = 1
_MAX_ENTRY_BYTES = 256 << 20

Outcome = list[dict[str, Any]] | SigmoteError


@dataclass(frozen=True)
class Finished:
    results: dict[str, list[Result]]
    """By the boot's label."""
    simulated: int
    cached: int


def default_cache() -> Path:
    return toolchain.cache_folder() / "platform-results"


def key(boot: Boot) -> str:
    """Stands for all that a boot's results depend on."""
    with_rtl = any(each.model == "tile-rtl" for each in boot.design.accelerators)
    programs = [Path(job.program) for job in boot.jobs if job.program]
    parts = (
        # The rest of a period is worked out from the results, and changes none.
        replace(boot.design, name="", period_s=0, sleep={}, radio=None, battery=None),
        list(boot.jobs),
        toolchain.digest(set(programs)),
        build.fingerprint(with_rtl),
        simulator.guest_module(boot.design).fingerprint(),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def run(
    boots: Sequence[Boot],
    cache: Path,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    timeout: float = simulator.TIMEOUT_S,
    progress: Callable[[int], None] = lambda done: None,
) -> Finished:
    """A boot that fails does not stop the others; the first failure is raised at the end."""
    cache.mkdir(parents=True, exist_ok=True)
    keys = {boot.label: key(boot) for boot in boots}
    known = {each: found for each in keys.values() if (found := _load(cache / f"{each}.json"))}
    wanted = {keys[boot.label]: boot for boot in boots if keys[boot.label] not in known}
    cached, failures = len(known), []
    progress(cached)

    tasks = [partial(_simulate, name, boot, timeout) for name, boot in wanted.items()]
    workers = workers or len(os.sched_getaffinity(0))
    for _, (name, outcome) in cluster.completed(scheduler, tasks, workers, threads=True):
        if isinstance(outcome, SigmoteError):
            failures.append((wanted[name].label, outcome))
        else:
            _store(cache / f"{name}.json", outcome)
            known[name] = [Result.from_json(each) for each in outcome]
        progress(len(known) + len(failures))
    if failures:
        label, error = failures[0]
        raise type(error)(
            f"{len(failures)} of {len(boots)} designs failed, and the others are cached. "
            f"The first was {label}: {error}"
        )
    return Finished({label: known[each] for label, each in keys.items()}, len(wanted), cached)


def _load(path: Path) -> list[Result] | None:
    """None for an entry that is absent, damaged or of another version: it is simulated again."""
    try:
        if path.stat().st_size > _MAX_ENTRY_BYTES:
            return None
        entry = json.loads(path.read_bytes())
        if entry["version"] != CACHE_VERSION:
            return None
        return [Result.from_json(each) for each in entry["results"]]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def _store(path: Path, results: list[dict[str, Any]]) -> None:
    with drafted(path) as file:
        json.dump({"version": CACHE_VERSION, "results": results}, file)


def _simulate(name: str, boot: Boot, timeout: float) -> tuple[str, Outcome]:
    try:
        if key(boot) != name:
            raise SigmoteError("a worker has other sources; install this very sigmote on each")
        results = simulator.simulate(boot.design, boot.jobs, timeout=timeout)
    except SigmoteError as error:
        return name, error
    except OSError as error:
        return name, SigmoteError(f"{error}; does the worker have this file, at this path?")
    return name, [each.to_json() for each in results]
