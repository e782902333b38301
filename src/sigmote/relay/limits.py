"""What one device may take of the relay."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network

Network = IPv4Network | IPv6Network

DAY_S = 86400
_BURST_S = 60
_SHARE = 4  # In a day a device may use up this fraction of what is left of funds, or of room.


@dataclass(frozen=True)
class Limits:
    queued: int = 64
    """Batches of one device that are not committed."""
    store_bytes: int = 1 << 30
    rate: float = 20
    """Batches a second of one device, which may use a minute's worth at once."""
    gas: float = 2e9
    """A day, of one device."""
    deadline_s: float = 20
    """For the answer to a request."""


@dataclass(slots=True)
class _Used:
    """Each drains at the pace of its limit."""

    at: float = 0
    batches: float = 0
    gas: float = 0
    kept: float = 0


class Allowances:
    """A device that is within them may add one batch of any size, so none is barred for good."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._used: dict[bytes, _Used] = defaultdict(_Used)
        self.funds_gas = math.inf
        """What the payer's funds buy now."""

    def bar(self, device: bytes, free_bytes: int) -> str | None:
        """Why the device must wait, if it must."""
        used, now, rate = self._used[device], time.monotonic(), self._limits.rate
        gas, room = min(self._limits.gas, self.funds_gas / _SHARE), max(free_bytes, 0) / _SHARE
        passed, used.at = now - used.at, now
        used.batches = max(used.batches - passed * rate, 0)
        used.gas = max(used.gas - passed * gas / DAY_S, 0)
        used.kept = max(used.kept - passed * room / DAY_S, 0)
        if used.batches > rate * _BURST_S:
            return "this device sends batches too fast; gather rows, or raise `max_rate=`"
        if used.gas > self._limits.gas:
            return "this device has spent its gas for now; wait, or raise `max_gas=`"
        if used.gas > gas:
            return "this device has spent its share of the relay's funds; wait, or fund the payer"
        if used.kept > room:
            return "this device has used its share of the database; wait, or raise `max_store=`"
        return None

    def charge(self, device: bytes, *, batches: float = 1, gas: int = 0, kept: int = 0) -> None:
        used = self._used[device]
        used.batches += batches
        used.gas += gas
        used.kept += kept
