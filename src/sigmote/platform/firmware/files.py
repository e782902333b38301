"""The files that the firmware reaches through semihosting: flash, settings and a recording."""

import os
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sigmote.batch import native_value
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Settings
from sigmote.rows import Row

_KEY_CACHE_PAGE = 256
FLASH_SIZE = 16 * 4096
MAX_CHANNELS = 32
NAMES_SIZE = 256
NODE_HOST, NODE_PORT = "10.0.2.100", 8545
"""Where the guest finds the node."""
LOOPBACK = "10.0.2.2"
"""What QEMU's guest calls this machine's 127.0.0.1."""

# These follow the structs of firmware/delivery.h and firmware/sensor.c.
_SETTINGS_VERSION = 2
_SETTINGS = struct.Struct("<IIIIQ32s48s63s65s")
_HEADER = struct.Struct(f"<II{NAMES_SIZE}s")
_TIME = struct.Struct("<qQ")
_VALUE = struct.Struct("<qb?6x")


class Relay(NamedTuple):
    """One that listens for CoAP on loopback."""

    port: int
    public_key: bytes


def erase_flash(folder: Path) -> None:
    (folder / "flash.bin").write_bytes(b"\xff" * FLASH_SIZE)
    (folder / "key_cache.bin").write_bytes(b"\xff" * _KEY_CACHE_PAGE)


def write_settings(
    folder: Path,
    ledger: Settings,
    key: Key,
    interval_ms: int,
    rows_per_tx: int | None,
    relay: Relay | None = None,
) -> None:
    """The key goes in the clear, as into a device's flash, so only its owner can read the file."""
    data = _SETTINGS.pack(
        _SETTINGS_VERSION,
        interval_ms,
        rows_per_tx or 0,
        relay.port if relay else 0,
        ledger.chain_id,
        key.secret,
        str(ledger.contract).encode(),
        (LOOPBACK if relay else f"http://{NODE_HOST}:{NODE_PORT}").encode(),
        relay.public_key if relay else b"",
    )
    descriptor = os.open(folder / "settings.bin", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with os.fdopen(descriptor, "wb") as file:
        file.write(data)


def channel_names(channels: Sequence[str]) -> bytes:
    """As the recording holds them; InputError if the firmware has no room."""
    names = b"".join(name.encode() + b"\0" for name in channels)
    if len(channels) > MAX_CHANNELS or len(names) > NAMES_SIZE:
        raise InputError(
            f"the firmware holds {MAX_CHANNELS} channels and {NAMES_SIZE} bytes of names, and "
            f"these are {len(channels)} with {len(names)}; use fewer columns, "
            "or leave out `target=`"
        )
    return names


def write_recording(folder: Path, channels: Sequence[str], rows: Iterable[Row]) -> None:
    with (folder / "sensor.bin").open("wb") as file:
        file.seek(_HEADER.size)
        count = 0
        for row in rows:
            file.write(_TIME.pack(row.time_ns or 0, row.time_ns is not None))
            file.writelines(_VALUE.pack(*native_value(row.values.get(name))) for name in channels)
            count += 1
        file.seek(0)
        file.write(_HEADER.pack(count, len(channels), channel_names(channels)))
