"""Which streams the submitter looks at next, so that a block costs the same with any fleet."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice

from sigmote.ledgers.base import Block
from sigmote.relay.chain import Tip
from sigmote.relay.wire import Question

_FRONT = 320  # As many batches as a transaction can hold.
_LEAST_FRONT = 16
_RIPE = 1000


class Agenda:
    """A stream waits while it has batches to commit. Then it rests, until a block in which one was
    seen is final, or blocks are undone."""

    def __init__(self) -> None:
        self.devices: dict[Question, bytes] = {}
        self._waiting: dict[Question, None] = {}
        self._resting: dict[Question, int] = {}
        self._ripe: dict[Question, None] = {}
        self._flown: list[Question] = []
        self._front = _FRONT
        self._tip: Tip | None = None

    @property
    def has_ripe(self) -> bool:
        return bool(self._ripe)

    def add(self, streams: Mapping[Question, bytes]) -> None:
        self.devices.update(streams)
        for each in streams:
            self._resting.pop(each, None)
            self._waiting[each] = None

    def next(self, tip: Tip, is_on_chain: Callable[[Block], bool]) -> list[Question]:
        """Those whose turn it is come first."""
        if self._resting and (before := self._tip) and tip != before:
            undone = tip.block != before.block and not is_on_chain(before.block)
            if undone or tip.final != before.final:
                final = tip.final_height
                for each in [q for q, height in self._resting.items() if undone or height <= final]:
                    del self._resting[each]
                    self._ripe[each] = None
        self._tip = tip
        flown = (each for each in self._flown if each in self._waiting)
        return [
            *dict.fromkeys(
                [*islice(self._waiting, self._front), *flown, *islice(self._ripe, _RIPE)]
            )
        ]

    def wait(self, stream: Question, *, at_the_back: bool) -> None:
        self._ripe.pop(stream, None)
        if at_the_back:
            self._waiting.pop(stream, None)
        self._waiting[stream] = None

    def rest(self, stream: Question, height: int | None) -> None:
        """Until `height` is final. Without one, the stream is done with."""
        self._ripe.pop(stream, None)
        self._waiting.pop(stream, None)
        if height is None:
            del self.devices[stream]
        else:
            self._resting[stream] = height

    def fly(self, streams: Iterable[Question], room: int) -> None:
        """They have had their turn. A transaction has `room` for so many batches like theirs."""
        self._front = min(max(room, _LEAST_FRONT), _FRONT)
        self._flown = list(streams)
        for each in self._flown:
            self.wait(each, at_the_back=True)
