"""What a process that runs for months needs: a log, a clean stop, and enough open files."""

import os
import resource
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

_REPEAT_S = 60
_MAX_REMEMBERED = 10_000
_MAX_FILES = 65536
_STOPS = (signal.SIGINT, signal.SIGTERM)


def timed(write: Callable[[str], None]) -> Callable[[str], None]:
    """Each message becomes one line, behind the time in UTC."""

    def log(message: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        write(f"{now} {' '.join(message.splitlines())}")

    return log


def without_repeats(notify: Callable[[str], None]) -> Callable[[str], None]:
    """Passes each message on at most once a minute. Any thread may call."""
    quiet_until: dict[str, float] = {}
    lock = threading.Lock()

    def tell(message: str) -> None:
        now = time.monotonic()
        with lock:
            while quiet_until and (
                len(quiet_until) > _MAX_REMEMBERED or next(iter(quiet_until.values())) < now
            ):
                del quiet_until[next(iter(quiet_until))]
            if message not in quiet_until:
                quiet_until[message] = now + _REPEAT_S
                notify(message)

    return tell


@contextmanager
def stop_on_signal(stop: Callable[[], None]) -> Iterator[None]:
    """SIGTERM or Ctrl-C calls `stop`, and a second one ends the process. For the main thread."""

    def hear(number: int, frame: object) -> None:
        for each in _STOPS:
            signal.signal(each, lambda again, frame: os._exit(128 + again))
        # The interrupted code may hold a lock that `stop` needs.
        threading.Thread(target=stop, daemon=True).start()

    before = {each: signal.signal(each, hear) for each in _STOPS}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def allow_files() -> int:
    """Raises the limit on open files as far as we may, and returns it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MAX_FILES if hard == resource.RLIM_INFINITY else min(hard, _MAX_FILES)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        except (ValueError, OSError):
            return soft
    return wanted
