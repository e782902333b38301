"""When a device behind a broker gets its acknowledgement."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sigmote.relay.frames.door import Door
from sigmote.relay.frames.envelopes import Uplink
from sigmote.relay.frames.receiver import Answer, Ask
from sigmote.relay.limits import DAY_S
from sigmote.relay.wire import Question

PER_DAY = 10
"""What The Things Network allows a device."""
_HOLD_S, _LORAWAN_HOLD_S = 2, 1200  # For finality, which takes Ethereum up to 19 minutes.
_SHORTEST_PAUSE_S, _LONGEST_PAUSE_S = 0.2, 60


@dataclass(eq=False)
class _Wish:
    ask: Ask
    uplink: Uplink
    since: float
    due: float


class Downlinks:
    """A device's newest ask is answered when its rows are final, or have taken too long. On LoRaWAN
    it also waits for its key's budget. Any thread may call."""

    def __init__(
        self,
        door: Door,
        publish: Callable[[str, bytes], bool],
        per_day: int,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._door, self._publish, self._clock = door, publish, clock
        self._lock = threading.Lock()
        self._wishes: dict[Question, _Wish] = {}
        # A few may go at once, as for a repair, and still no day has more than `per_day`.
        spare = per_day // 5
        self._gap_s = DAY_S / (per_day - spare)
        self._advance_s = spare * self._gap_s
        self._paid_until: dict[bytes, float] = {}

    def want(self, ask: Ask, uplink: Uplink) -> None:
        if not ask.session.is_member:  # A stranger gets no airtime, and no place here.
            if not uplink.is_lorawan:
                self._door.answer(ask, uplink.reply_topic, partial(self._tell_stranger, uplink))
        elif not (ask.repeated and uplink.is_lorawan):
            with self._lock:
                now, old = self._clock(), self._wishes.get(ask.session.question)
                wish = _Wish(ask, uplink, old.since if old else now, self._allowed_at(ask, uplink))
                self._wishes[ask.session.question] = wish

    def _allowed_at(self, ask: Ask, uplink: Uplink) -> float:
        paid_until = self._paid_until.get(ask.key) if uplink.is_lorawan else None
        return 0 if paid_until is None else paid_until - self._advance_s

    def tick(self) -> None:
        with self._lock:
            now = self._clock()
            # A key may go from stream to stream, and only its last few stay members.
            for gone in [q for q, wish in self._wishes.items() if not wish.ask.session.is_member]:
                del self._wishes[gone]
            due = [wish for wish in self._wishes.values() if wish.due <= now]
            for wish in due:
                wish.due = now + _LONGEST_PAUSE_S
        for wish in due:
            self._door.answer(wish.ask, wish.uplink.reply_topic, partial(self._consider, wish))

    def _consider(self, wish: _Wish, answer: Answer | None) -> None:
        ask, uplink = wish.ask, wish.uplink
        with self._lock:
            now, newest = self._clock(), self._wishes.get(ask.session.question)
            if newest is not wish:
                return
            is_patient = now < wish.since + (_LORAWAN_HOLD_S if uplink.is_lorawan else _HOLD_S)
            # A downlink that only says "busy" is wasted.
            waits = answer and (
                (answer.early and is_patient) or (answer.busy and uplink.is_lorawan)
            )
            if waits or now < self._allowed_at(ask, uplink) or not self._send(uplink, answer):
                pause = min(max((now - wish.since) / 4, _SHORTEST_PAUSE_S), _LONGEST_PAUSE_S)
                wish.due = max(now + pause, self._allowed_at(ask, uplink))
                return
            del self._wishes[ask.session.question]
            if uplink.is_lorawan:
                self._paid_until[ask.key] = max(self._paid_until.get(ask.key, 0), now) + self._gap_s

    def _tell_stranger(self, uplink: Uplink, answer: Answer | None) -> None:
        self._send(uplink, answer)

    def _send(self, uplink: Uplink, answer: Answer | None) -> bool:
        return answer is not None and self._publish(uplink.reply_topic, uplink.wrap(answer.frame))
