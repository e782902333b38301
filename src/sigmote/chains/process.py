"""A node as a child process, which never outlives its parent."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from sigmote.errors import InputError, SigmoteError

HOST = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 20

# Leads the node's process group, and ends the group when its input closes. The kernel closes that
# however the parent dies, SIGKILL included.
_WATCHDOG = "trap '' TERM HUP; read -r _; kill -s TERM 0; kill -s CONT 0; sleep 5; kill -s KILL 0"


def free_ports(count: int, first: int | None = None) -> list[int]:
    """Distinct ports that are free now. `first`, if given, leads them."""
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket()) for _ in range(count)]
        if first:
            probes[0].setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        for probe, port in zip(probes, [first or 0] + [0] * count, strict=False):
            try:
                probe.bind((HOST, port))
            except (OSError, OverflowError) as error:
                reason = getattr(error, "strerror", error)
                raise InputError(
                    f"cannot use port {port}: {reason}; give another `port=`"
                ) from None
        return [probe.getsockname()[1] for probe in probes]


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Process:
    """As a context manager it is launched on entry and stopped on exit; call `wait` in between.

    `ready` is polled; it may raise OSError or SigmoteError to mean "not yet".
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str | int | Path],
        log: Path,
        ready: Callable[[], object],
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.log = log
        self._command = [str(word) for word in command]
        self._ready = ready
        self._env = {k: v for k, v in os.environ.items() if k != "SIGMOTE_PASSWORD"} | {
            **(env or {})
        }
        self._child: subprocess.Popen[bytes] | None = None
        self._watchdog: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.launch()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def start(self) -> None:
        """Start it again, after `stop` or `kill`, and wait until it is ready."""
        self.launch()
        self.wait()

    def launch(self) -> None:
        self.stop()
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            with self.log.open("ab") as log:
                self._child = subprocess.Popen(
                    self._command,
                    cwd=self.log.parent,
                    env=self._env,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    process_group=self._watchdog.pid,
                )
        except OSError as error:
            self.kill()
            raise SigmoteError(f"cannot start {self.name}: {error}; check that file") from None

    def wait(
        self, until: Callable[[], object] | None = None, seconds: float = START_SECONDS
    ) -> None:
        """Wait until it is ready, or `until` holds. Raises with the end of the log otherwise."""
        deadline = time.monotonic() + seconds
        while True:
            self.check()
            with suppress(OSError, SigmoteError):
                if (until or self._ready)():
                    return
            if time.monotonic() > deadline:
                raise self._failure(f"was not ready after {seconds:g} s")
            time.sleep(0.05)

    def check(self) -> None:
        """Raise if it has ended without being told to."""
        if self._child and (status := self._child.poll()) is not None:
            raise self._failure(f"stopped with status {status}")

    def stop(self) -> None:
        """Let it save its state and end."""
        try:
            if self._child:
                self._child.terminate()
                self._child.send_signal(signal.SIGCONT)
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(STOP_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        """End it and its children at once, as a power cut would."""
        if self._watchdog:
            # Until the watchdog is reaped, no other process can take its id.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._watchdog.pid, signal.SIGKILL)
            self._watchdog.communicate()
        if self._child:
            self._child.kill()
            self._child.wait()
        self._child = self._watchdog = None

    def log_tail(self, size: int = 3000) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - size))
            return log.read().decode(errors="replace").strip()

    def _failure(self, what: str) -> SigmoteError:
        return SigmoteError(f"{self.name} {what}. Its log ends:\n{self.log_tail()}")
