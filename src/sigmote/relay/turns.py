"""A queue in which clients take turns, and whose work is done in rounds."""

import math
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

ROUND, STRANGERS_A_ROUND = 1024, 128
MAX_WAITING, MAX_IN_LANE = 65536, 4096
_GATHER_S, _CROWD = 0.02, 8
_LAST_ROUND_S = 5


class _Lanes(Generic[T]):
    def __init__(self, room: int) -> None:
        self._lanes: OrderedDict[Hashable, deque[tuple[float, T]]] = OrderedDict()
        self._longest: deque[tuple[float, T]] = deque()
        self._room, self.size = room, 0

    def add(self, client: Hashable, entry: tuple[float, T]) -> T | None:
        """Returns what had to give way: the newest of the client who has the most."""
        if (lane := self._lanes.get(client)) is None:
            lane = self._lanes[client] = deque()
        lane.append(entry)
        if len(lane) >= len(self._longest):
            self._longest = lane
        if len(lane) <= MAX_IN_LANE and self.size < self._room:
            self.size += 1
            return None
        loser = (self._longest if len(lane) <= MAX_IN_LANE else lane).pop()[1]
        if not lane:
            del self._lanes[client]
        return loser

    def take(self, count: int) -> list[tuple[float, T]]:
        taken = []
        for _ in range(min(count, self.size)):
            client, lane = self._lanes.popitem(last=False)
            taken.append(lane.popleft())
            if lane:
                self._lanes[client] = lane
        self.size -= len(taken)
        return taken


class Turns(Generic[T]):
    """Each item goes to `work`, on one thread, or else to `shed`. Any thread may call.

    Strangers have lanes of their own and a small share of each round, so that no number of them
    holds up a known device.
    """

    def __init__(
        self,
        work: Callable[[list[T]], None],
        shed: Callable[[T], None],
        complain: Callable[[str], None],
        deadline_s: float = math.inf,
        strangers: int = STRANGERS_A_ROUND,
    ) -> None:
        self._work, self._shed, self._complain = work, shed, complain
        self._deadline_s, self._share = deadline_s, strangers
        self._known, self._strangers = _Lanes[T](MAX_WAITING), _Lanes[T](MAX_WAITING // 4)
        self._lock, self._arrived, self._closed = threading.Lock(), threading.Event(), False
        self.dropped = 0
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def put(self, client: Hashable, item: T, *, is_known: bool = False) -> None:
        entry = time.monotonic() + self._deadline_s, item
        with self._lock:
            lanes = self._known if is_known else self._strangers
            loser = item if self._closed else lanes.add(client, entry)
        if loser is not None:
            self._drop(loser)
        elif not self._arrived.is_set():
            self._arrived.set()

    def _drop(self, item: T) -> None:
        self.dropped += 1
        self._shed(item)

    def _run(self) -> None:
        while self._arrived.wait():
            with self._lock:
                taken = self._strangers.take(self._share) + self._known.take(ROUND)
                if not taken and self._closed:
                    return
                if not taken:
                    self._arrived.clear()
                backlog = self._known.size + self._strangers.size
            self._serve(taken)
            if len(taken) >= _CROWD and not backlog:  # More will come, and share the next round.
                time.sleep(_GATHER_S)

    def _serve(self, taken: list[tuple[float, T]]) -> None:
        now, items = time.monotonic(), []
        for deadline, item in taken:
            if self._closed or deadline < now:
                self._drop(item)
            else:
                items.append(item)
        try:
            if items:
                self._work(items)
        except Exception as error:  # One request must not end the service of all.
            self._complain(f"A round of requests failed: {error!r}; please report this")

    def close(self) -> None:
        """Finishes the round in hand, and sheds the rest."""
        with self._lock:
            self._closed = True
            self._arrived.set()
        self._thread.join(_LAST_ROUND_S)
