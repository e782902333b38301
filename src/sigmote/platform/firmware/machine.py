"""Runs the firmware under QEMU until its rows are on the ledger."""

import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from sigmote.chains.process import HOST, Process
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings
from sigmote.platform.firmware import build, files
from sigmote.platform.firmware.boards import Board
from sigmote.platform.firmware.console import Console
from sigmote.readings import Readings

STALL_SECONDS = 180
_PLAYBACK_MS = 2000
_LONGEST_INTERVAL_MS = 20


class Machine:
    def __init__(self, board: Board, resets: int = 0, relay: files.Relay | None = None) -> None:
        """With `relay`, the firmware sends frames to that in place of the node."""
        self.board, self.resets, self._relay = board, resets, relay
        self.image = build.image(board, "logger_frames" if relay else "logger")
        self.console = Console()

    def send(
        self,
        ledger: Settings,
        key: Key,
        rows: Readings,
        folder: Path,
        rows_per_tx: int | None = None,
        progress: Callable[[int], None] = lambda _: None,
    ) -> float:
        """Play `rows` to a new device, cutting its power `resets` times. Returns the seconds."""
        start, count = time.monotonic(), rows.count or 0
        command = self._command(ledger)
        interval_ms = min(_PLAYBACK_MS // count, _LONGEST_INTERVAL_MS)
        files.erase_flash(folder)
        files.write_recording(folder, rows.channels, rows)
        files.write_settings(folder, ledger, key, interval_ms, rows_per_tx, self._relay)
        for boot in range(1, self.resets + 2):
            # Half of the work is to store the rows, and half to have them confirmed.
            goal = 2 * count * boot // (self.resets + 1)
            self._boot(command, folder / f"console-{boot}.log", goal, progress)
        return time.monotonic() - start

    def summary(self) -> str:
        text = f"That was firmware on an emulated {self.board.name}, with a modelled sensor"
        if not self.resets:
            return f"{text}."
        times = "once" if self.resets == 1 else f"{self.resets} times"
        pending = max(self.console.pending_at_boot)
        return f"{text}. Its power was cut {times}, with up to {pending:,} rows pending in flash."

    def to_json(self) -> dict[str, object]:
        return {
            "target": self.board.name,
            "pending_at_resets": self.console.pending_at_boot[1:],
            "stack_bytes": self.console.stack_bytes,
        }

    def _boot(
        self, command: list[str], log: Path, goal: int, progress: Callable[[int], None]
    ) -> None:
        console, boots = self.console, len(self.console.pending_at_boot)
        qemu = Process("QEMU", command, log, ready=lambda: True)
        with qemu, log.open(errors="replace") as output:
            done, deadline = 0, time.monotonic() + STALL_SECONDS
            while len(console.pending_at_boot) == boots or done < goal:
                time.sleep(0.01)
                running = qemu.running
                console.feed(output.read())
                if not running:
                    qemu.check()
                progress(console.confirmed)
                if done != console.stored + console.confirmed:
                    done = console.stored + console.confirmed
                    deadline = time.monotonic() + STALL_SECONDS
                if time.monotonic() > deadline:
                    reason = console.problem or "it gave no reason"
                    raise SigmoteError(f"the firmware stalled for {STALL_SECONDS} s: {reason}")
            qemu.kill()
            console.feed(output.read())
            console.power_cut()

    def _network(self, ledger: Settings) -> str:
        """The guest can reach the node, and nothing else. QEMU cannot confine UDP so, but the
        firmware knows only the relay's address and has no gateway."""
        if self._relay:
            return "restrict=off"
        node = urlsplit(ledger.rpc[0])
        if (node.scheme, node.hostname) != ("http", HOST):
            raise InputError(f"the firmware reaches only a node at http://{HOST}")
        script = Path(__file__).with_name("forward.py")
        forward = shlex.join([sys.executable, "-IS", str(script), str(node.port or 80)])
        route = f"tcp:{files.NODE_HOST}:{files.NODE_PORT}-cmd:{forward}".replace(",", ",,")
        return f"restrict=on,guestfwd={route}"

    def _command(self, ledger: Settings) -> list[str]:
        return [
            self.board.qemu,
            *("-display", "none", "-monitor", "none", "-serial", "stdio"),
            *("-semihosting-config", "enable=on,target=native"),
            *("-netdev", f"user,id=lan,ipv6=off,{self._network(ledger)}"),
            *self.board.machine,
            *("-kernel", str(self.image)),
        ]
