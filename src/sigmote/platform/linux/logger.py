"""A Linux device whose key is made in the tile and never leaves it: `sigmote demo --target linux`.

platform/guest/logger.c is the other half. The key is made in one boot and signs in the next.
"""

import socket
import struct
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from sigmote.chains.process import HOST
from sigmote.devices import ids
from sigmote.errors import InputError
from sigmote.ledgers.base import Settings
from sigmote.platform import design, linux, simulator, sources
from sigmote.platform.firmware import files
from sigmote.platform.jobs import Job
from sigmote.platform.results import Result, duration
from sigmote.readings import Readings

TARGET = "linux"
_PUBLIC_KEY_BYTES = 65
_REPLY_SECONDS = 60


@dataclass(frozen=True)
class SealedKey:
    public_key: bytes
    wrapped: bytes
    curve: str = "secp256k1"

    @property
    def address(self) -> str:
        return ids.address(self.public_key)


class Logger:
    def __init__(self) -> None:
        self.design = design.load("default").changed({"accelerator.tile.model": "tile-rtl"})
        (made,) = simulator.simulate(self.design, [_job("key")])
        self.key = SealedKey(made.output[:_PUBLIC_KEY_BYTES], made.output[_PUBLIC_KEY_BYTES:])
        self._sent: Result = made

    def send(
        self,
        ledger: Settings,
        rows: Readings,
        folder: Path,
        rows_per_tx: int | None,
        progress: Callable[[int], None],
    ) -> float:
        """Returns how many seconds of the host it took."""
        start = time.monotonic()
        node = urlsplit(ledger.rpc[0])
        if (node.scheme, node.hostname) != ("http", HOST):
            raise InputError(f"the guest reaches only a node at http://{HOST}")
        files.write_recording(folder, rows.channels, rows)
        job = _job(ledger.chain_id, ledger.contract, rows_per_tx or 0, self.key.wrapped.hex())
        with (
            closing(_Tunnel(node.port or 80, progress)) as tunnel,
            tempfile.TemporaryDirectory(dir=folder) as scratch,
        ):
            guest = linux.prepare(self.design, [job], Path(scratch))
            guest = replace(guest, job=(folder / "sensor.bin").read_bytes(), serve=tunnel.serve)
            seconds = simulator.TIMEOUT_S + (rows.count or 0)
            (self._sent,) = simulator.simulate(self.design, [job], guest=guest, timeout=seconds)
        return time.monotonic() - start

    def summary(self) -> str:
        return (
            "That was Linux on an emulated Cortex-A9. The tile's RTL made the key, kept it locked "
            f"and signed, in {duration(self._sent.busy_ns['tile'])} of its own time."
        )

    def to_json(self) -> dict[str, object]:
        return {
            "target": TARGET,
            "model": self.design.accelerators[0].model,
            "address": self.key.address,
            "tile_busy_ns": self._sent.busy_ns["tile"],
        }


def _job(*arguments: object) -> Job:
    program = sources() / "guest/logger.c"
    return Job("program", program=str(program), arguments=tuple(map(str, arguments)))


class _Tunnel:
    """The guest's one stream, to one port on loopback. An empty reply means that it failed."""

    def __init__(self, port: int, progress: Callable[[int], None]) -> None:
        self._port, self._progress = port, progress
        self._socket: socket.socket | None = None

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def serve(self, request: bytes) -> bytes:
        try:
            return self._do(request[:1], request[1:])
        except OSError:  # The client connects again, as on a real network.
            return b""

    def _do(self, letter: bytes, data: bytes) -> bytes:
        if letter == b"w":
            confirmed, wait_ms = struct.unpack("<II", data)
            self._progress(confirmed)
            time.sleep(wait_ms / 1000)
        elif letter == b"c":
            self.close()
            self._socket = socket.create_connection((HOST, self._port), _REPLY_SECONDS)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        elif letter == b"x" or not self._socket:
            self.close()
            return b""
        elif letter == b"s":
            self._socket.sendall(data)
        else:
            return self._socket.recv(int.from_bytes(data, "little"))
        return b"\1"
