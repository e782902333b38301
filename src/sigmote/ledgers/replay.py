"""A registry's keys on a ledger that has no logs, replayed from the admin's accepted calls."""

from collections.abc import Sequence
from dataclasses import replace

from sigmote.ledgers.base import DeviceKey, Moment
from sigmote.ledgers.ties import Deed


class Keys(dict[bytes, DeviceKey]):
    """By public key, oldest first."""

    def __init__(self, known: Sequence[DeviceKey]) -> None:
        super().__init__((key.public_key, key) for key in known)
        self._newest = {key.device: key.public_key for key in known}

    def take(self, deed: Deed, at: Moment) -> None:
        device = deed.device or b""
        if deed.kind == "added":
            self[deed.data] = DeviceKey(device, deed.data, "active", at)
            self._newest[device] = deed.data
        elif deed.kind in ("replaced", "revoked"):
            key = self.get(self._newest.get(device, b""))
            if key and key.state == "active":
                self[key.public_key] = replace(key, state=deed.kind, retired=at)
