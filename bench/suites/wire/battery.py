"""A battery's life, estimated from the traffic. docs/results/devices.md has the model."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from harness import Row
from suites.mcu import _board

BATTERY_MAH, SLEEP_MA = 2400, 0.01
LORA_SEND_MA, LORA_RECEIVE_MA = 45, 5
FRAME = 51
_SPREADING, _HERTZ, _LORAWAN_HEADER = 10, 125_000, 13


class Traffic(NamedTuple):
    """The sizes of what the device sends and receives for one batch."""

    sent: list[int]
    received: list[int]
    round_trips: int


def _airtime_s(size: int) -> float:
    """With a preamble of 8 symbols, a header, a CRC and a coding rate of 4/5."""
    bits = 8 * (size + _LORAWAN_HEADER) - 4 * _SPREADING + 44
    symbols = 12.25 + 8 + 5 * math.ceil(bits / (4 * _SPREADING))
    return float(symbols * 2**_SPREADING / _HERTZ)


def _framed_s(sizes: Iterable[int]) -> float:
    return sum(_airtime_s(min(FRAME, n - at)) for n in sizes for at in range(0, n, FRAME))


def _row(name: str, batches_a_day: int, ours_mas: float, peer_mas: float) -> Row:
    ours, peer = (batches_a_day * each / 3600 + 24 * SLEEP_MA for each in (ours_mas, peer_mas))
    days = {"days": BATTERY_MAH / ours, "http_days": BATTERY_MAH / peer}
    return Row(name, "mAh a day", ours, peer, "HTTP to the relay", "estimated", days)


def on_lora(ours: Traffic, http: Traffic) -> Row:
    charges = (
        LORA_SEND_MA * _framed_s(each.sent) + LORA_RECEIVE_MA * _framed_s(each.received)
        for each in (ours, http)
    )
    return _row("battery_lora", 24, *charges)


def on_wifi(ours: Traffic, http: Traffic) -> Row:
    board = _board.load(_board.DEFAULT)
    trip = board.radio_ma * board.radio_ms / 1000
    return _row("battery_wifi", 144, trip * ours.round_trips, trip * http.round_trips)
