"""The devices of a registry, on any ledger."""

from dataclasses import dataclass, field

from sigmote.devices import ids
from sigmote.errors import InputError
from sigmote.ledgers.base import DeviceKey, Moment, Readable
from sigmote.rows import format_time


@dataclass(frozen=True)
class Device:
    id: bytes
    keys: list[DeviceKey] = field(default_factory=list)
    """Oldest first. Only the last can be active."""

    @property
    def name(self) -> str:
        return ids.show(self.id)

    @property
    def public_key(self) -> bytes:
        return self.keys[-1].public_key

    @property
    def state(self) -> str:
        return self.keys[-1].state

    def to_json(self) -> dict[str, object]:
        keys = [
            {
                "public_key": "0x" + key.public_key.hex(),
                "state": key.state,
                "added": when(key.added),
                "retired": when(key.retired),
            }
            for key in self.keys
        ]
        public_key = "0x" + self.public_key.hex()
        return {"device": self.name, "state": self.state, "public_key": public_key, "keys": keys}


def when(moment: Moment | None) -> str | None:
    return format_time(moment.time_ns) if moment else None


class Roster:
    """Every device, as the ledger had them when this was made."""

    def __init__(self, ledger: Readable) -> None:
        self.devices: dict[bytes, Device] = {}
        self.keys: dict[bytes, DeviceKey] = {}
        for key in ledger.keys():  # noqa: SIM118 (it is no dict)
            self.devices.setdefault(key.device, Device(key.device)).keys.append(key)
            self.keys[key.public_key] = key

    def find(self, device: bytes | None, public_key: bytes | None = None) -> Device:
        """By its id, or else by any key that it ever had."""
        if device is None and public_key in self.keys:
            device = self.keys[public_key].device
        if device not in self.devices:
            what = f"there is no device {ids.show(device)}" if device else "no device has that key"
            raise InputError(f"{what}; `Ledger.keys()` shows those that are registered")
        return self.devices[device]
