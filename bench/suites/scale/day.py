"""One more day on a long history, beside the first audit; and a file sent again, beside its first
sending. Each day is new to the archive, so it is fetched and checked within the time."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import sigmote
import usage
from deployment import Deployment
from harness import Row
from sigmote.errors import SigmoteError
from sigmote.readings import sample

_DAY_ROWS = 288  # The sample has one every five minutes.
_WAYS = ("audit_day", "read_day", "audit_day_running", "read_day_running")
_FIRST_AUDIT = "the first audit, of all the rows"


def _files(folder: Path, size: int, days: int) -> tuple[Path, list[Path]]:
    history = sample.write(folder / "history.csv", size + days * _DAY_ROWS)
    with history.open("r+b") as file:
        headings = file.readline()
        end = len(headings) + sum(map(len, islice(file, size)))
        paths = [folder / f"day{number}.csv" for number in range(days)]
        for path in paths:
            path.write_bytes(headings + b"".join(islice(file, _DAY_ROWS)))
        file.truncate(end)
    return history, paths


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    if not work():
        raise SigmoteError("an audit failed, or no row was read", "run it alone to see why")
    return time.process_time() - began


def rows(site: Deployment, key: Path, folder: Path, size: int, rounds: int) -> Iterator[Row]:
    settings = site.settings
    env = {
        "SIGMOTE_RPC": settings.rpc[0],
        "SIGMOTE_CONTRACT": str(settings.contract),
        "SIGMOTE_CHAIN_ID": str(settings.chain_id),
        "SIGMOTE_KEY": str(key),
        "SIGMOTE_PASSWORD": "",
        "SIGMOTE_ARCHIVE_CACHE": str(folder / "sender"),
    }

    def command(*words: object, cache: str = "auditor") -> float:
        own = os.environ | {"SIGMOTE_ARCHIVE_CACHE": str(folder / cache)}
        return usage.of_command(*words, env=own, heard=False).checked(str(words[0])).cpu_seconds

    history, days = _files(folder, size, len(_WAYS) * rounds)
    best = dict.fromkeys(_WAYS, float("inf"))
    with patch.dict(os.environ, env):
        early = min(command("send", _head(history, folder, n), cache="sender") for n in (1, 2, 3))
        late = float("inf")
        sent, again = (command("send", history, cache="sender") for _ in range(2))
        first = command("audit", history)
        os.environ["SIGMOTE_ARCHIVE_CACHE"] = str(folder / "auditor")
        with sigmote.connect() as session:
            session.audit(_head(history, folder), extent="excerpt")  # It loads the modules.
            session.read(since="2200-01-01")
            for way, path in zip(_WAYS * rounds, days, strict=True):
                late = min(late, command("send", path, cache="sender"))
                since = path.read_text().splitlines()[1].partition(",")[0]
                works: dict[str, Callable[[], float]] = {
                    "audit_day": partial(command, "audit", path),
                    "read_day": partial(command, "read", "--since", since),
                    "audit_day_running": partial(_seconds, partial(session.audit, path)),
                    "read_day_running": partial(_seconds, partial(session.read, since)),
                }
                best[way] = min(best[way], works[way]())
    for way, seconds in best.items():
        details = {"first_over_this": first / seconds}
        unlike = "one day against the whole history"
        yield Row(way, "CPU s", seconds, first, _FIRST_AUDIT, details=details, unlike=unlike)
    details = {"first_over_this": early / late}
    yield Row("send_day", "CPU s", late, early, "a day at the history's start", details=details)
    details, unlike = {"first_over_this": sent / again}, "no row is sent the second time"
    yield Row(
        "send_again", "CPU s", again, sent, "its first sending", details=details, unlike=unlike
    )


def _head(history: Path, folder: Path, days: int = 1) -> Path:
    with history.open("rb") as file:
        (folder / "head.csv").write_bytes(b"".join(islice(file, 1 + days * _DAY_ROWS)))
    return folder / "head.csv"
