"""The SDK's sender of frames in this process. The caller is its clock and its radio."""

from collections.abc import Iterable, Sequence
from typing import Any

from sigmote import batch
from sigmote._core.native import CData, Status, check, ffi, lib, status_name
from sigmote.keystore import Key
from sigmote.rows import Row

SECTORS, SECTOR_SIZE = 32, 4096
EPOCH_MS = 1_700_000_000_000


class Device:
    """What it sends piles up in `uplinks`, and it receives what is put in `downlinks`."""

    def __init__(
        self,
        key: Key,
        relay_key: bytes,
        chain_id: int,
        contract: str,
        channels: Sequence[str] = ("a", "b", "c"),
        **settings: int,
    ) -> None:
        self.key, self.channels, self.settings = key, channels, settings
        self.destination = relay_key, chain_id, bytes.fromhex(contract[2:])
        self.flash = bytearray(b"\xff" * SECTORS * SECTOR_SIZE)
        self.now = self.wake = 0
        self.uplinks: list[bytes] = []
        self.downlinks: list[bytes] = []
        self.boot()

    def _new(self, kind: str, *value: object) -> CData:
        self._kept.append(ffi.new(kind, *value))
        return self._kept[-1]

    def _struct(self, kind: str, callbacks: dict[str, Any], **fields: object) -> CData:
        struct = self._new(f"{kind} *", fields)
        for name, function in callbacks.items():
            self._kept.append(ffi.callback(ffi.typeof(getattr(struct, name)), function))
            setattr(struct, name, self._kept[-1])
        return struct

    def boot(self, frame_size: int = 51) -> None:
        """With empty RAM."""
        self._kept: list[CData] = []
        cells = {"read": self._read, "program": self._program, "erase": self._erase}
        geometry = {"sector_size": SECTOR_SIZE, "sector_count": SECTORS, "unit_size": 4}
        flash = self._struct("sigmote_flash", cells, **geometry)
        self.outbox = self._new("sigmote_outbox *")
        if lib.sigmote_outbox_open(self.outbox, flash) == lib.SIGMOTE_ERR_NOT_FOUND:
            entropy = self._new("sigmote_entropy *", lib.sigmote_posix_entropy())
            check(lib.sigmote_outbox_create(self.outbox, flash, entropy), "create")
        names = self._new("char *[]", [self._new("char[]", c.encode()) for c in self.channels])
        check(lib.sigmote_outbox_channels(self.outbox, names, len(names)), "channels")

        key = self._new("sigmote_software_key *")
        check(lib.sigmote_software_key_init(key, lib.sigmote_secp256k1(), self.key.secret), "key")
        times = {"ticks_ms": lambda _: self.now, "unix_ns": self._unix_ns}
        radio = {"send": self._send, "receive": self._receive}
        frame = self._new("uint8_t[]", frame_size)
        config = ffi.new("sigmote_frames_config *", self.settings)
        config.outbox, config.key = self.outbox, ffi.addressof(key, "key")
        config.clock = self._struct("sigmote_clock", times)
        config.datagram = self._struct("sigmote_datagram", radio, buffer=frame, size=frame_size)
        config.buffer, config.buffer_size = self._new("uint8_t[1024]"), 1024
        config.values, config.value_count = self._new("sigmote_value[16]"), 16
        relay_key, config.chain_id, config.contract = self.destination
        check(lib.sigmote_frames_agree(config.secret, key, relay_key), "agree")
        self.frames = self._new("sigmote_frames *")
        check(lib.sigmote_frames_init(self.frames, config), "init")

    def _read(self, _: CData, out: CData, address: int, size: int) -> int:
        ffi.memmove(out, self.flash[address : address + size], size)
        return Status.OK

    def _program(self, _: CData, address: int, data: CData, size: int) -> int:
        self.flash[address : address + size] = ffi.buffer(data, size)[:]
        return Status.OK

    def _erase(self, _: CData, sector: int) -> int:
        self.flash[sector * SECTOR_SIZE : (sector + 1) * SECTOR_SIZE] = b"\xff" * SECTOR_SIZE
        return Status.OK

    def _unix_ns(self, _: CData, out: CData) -> bool:
        out[0] = (EPOCH_MS + self.now) * 10**6
        return True

    def _send(self, _: CData, frame: CData, size: int) -> int:
        self.uplinks.append(ffi.buffer(frame, size)[:])
        return Status.OK

    def _receive(self, _: CData, received: CData, out: CData, capacity: int) -> int:
        if not self.downlinks:
            return int(lib.SIGMOTE_PENDING)
        frame = self.downlinks.pop(0)[:capacity]
        ffi.memmove(out, frame, len(frame))
        received[0] = len(frame)
        return Status.OK

    def store(self, rows: Iterable[Row]) -> None:
        for row in rows:
            values = [batch.native_value(row.values.get(name)) for name in self.channels]
            held = ffi.new("sigmote_value[]", values)
            native = ffi.new("sigmote_row *", (held, row.time_ns is not None, row.time_ns or 0))
            check(lib.sigmote_outbox_append(self.outbox, native), "append")

    def poll(self) -> list[bytes]:
        """Until it would sleep. Returns the frames that it sent, and sets `status`."""
        wake = ffi.new("uint64_t *")
        while wake[0] <= self.now:
            self.status = status_name(lib.sigmote_frames_poll(self.frames, wake))
        sent, self.uplinks, self.wake = self.uplinks, [], wake[0]
        return sent

    def hear(self, *frames: bytes) -> list[bytes]:
        self.downlinks += frames
        return self.poll()

    def ask(self) -> list[bytes]:
        """Sleeps until its next ask."""
        self.now = self.wake
        return self.poll()

    @property
    def final(self) -> int:
        return int(lib.sigmote_frames_progress(self.frames).final)
