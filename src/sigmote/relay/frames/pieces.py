"""The pieces of one stream's messages, until their batches are at the desk."""

from collections import defaultdict
from dataclasses import dataclass, field

from sigmote.relay.frames import erasure, wire
from sigmote.relay.frames.wire import LACKS_ALL, Message, Name, Piece, Run

MAX_MESSAGES = 320
"""A device has at most 256 batches in the air."""
MAX_BYTES = 1 << 20
_BOOKKEEPING = 100  # About what Python spends on an entry, in bytes.


@dataclass(eq=False)
class _Gathered:
    pieces: dict[int, bytes] = field(default_factory=dict)
    message: Message | None = None
    plain: int = 0
    """A bit for each uncoded piece that has come, however late."""
    spent: bool = False
    """It went to the desk, and is remembered so that its spare pieces start nothing."""
    counted: bool = False


class Loss:
    """The share of a device's frames that is lost, over about the last hundred."""

    def __init__(self) -> None:
        self._lost = self._sent = 0.0

    def note(self, lost: int, sent: int) -> None:
        fade = 0.99**sent
        self._lost, self._sent = self._lost * fade + lost, self._sent * fade + sent

    @property
    def sixteenths(self) -> int:
        return min(wire.MAX_LOSS, round(16 * self._lost / self._sent)) if self._sent else 3


class Pieces:
    def __init__(self, loss: Loss) -> None:
        self._loss = loss
        self._all: dict[Name, _Gathered] = {}
        self.size = 0
        """The bytes that it holds, or has room set aside for."""

    def add(self, piece: Piece) -> bool:
        """Whether that makes a message whole."""
        name = piece.name
        if (found := self._all.get(name)) is None:
            found = self._all[name] = _Gathered()
            self.size += _size(name)
            while len(self._all) > MAX_MESSAGES or self.size > MAX_BYTES:
                self.drop(next(iter(self._all)))
        found.plain |= 1 << piece.number if piece.number < name.pieces else 0
        if found.spent or found.message:
            return False
        found.pieces[piece.number] = piece.data
        if len(found.pieces) < name.pieces:
            return False
        found.message = wire.read_message(erasure.decode(name.pieces, found.pieces))
        found.pieces = {}
        if found.message is None:
            self.drop(name)
        return found.message is not None

    def _count(self, name: Name, found: _Gathered) -> None:
        """A long message that came by repairs alone tells of an outage, and not of loss."""
        plain = found.plain.bit_count()
        if not found.counted and (plain or name.pieces <= 2):
            self._loss.note(name.pieces - plain, name.pieces)
        found.counted = True

    def drop(self, name: Name) -> None:
        self._count(name, self._all.pop(name))
        self.size -= _size(name)

    def spend(self, name: Name) -> None:
        self._all[name].message, self._all[name].spent = None, True

    def whole(self, near: int) -> list[tuple[int, Name, Message]]:
        """Each with its first sequence number, and in the order of those."""
        found = [(wire.widen(n.first, near), n, e.message) for n, e in self._all.items()]
        return sorted(((f, n, m) for f, n, m in found if m), key=lambda each: each[0])

    def keep_from(self, latest: int, held: int) -> None:
        """The ledger has the rows before `latest`, and the desk only those before `held`."""
        for name, found in list(self._all.items()):
            first = wire.widen(name.first, latest)
            if first < latest or (found.spent and first >= held):
                self.drop(name)

    def lacks(self, start: int, end: int) -> list[Run]:
        """Of the rows from `start` up to `end`."""
        by_first: dict[int, dict[Name, _Gathered]] = defaultdict(dict)
        for name, found in self._all.items():
            if start <= (first := wire.widen(name.first, start)) < end:
                by_first[first][name] = found
        firsts = sorted(by_first)
        runs = [Run(min([*firsts, end]) - start, LACKS_ALL)]
        for first, until in zip(firsts, [*firsts[1:], end], strict=False):
            runs += self._runs(by_first[first], until - first)
        return runs

    def _runs(self, variants: dict[Name, _Gathered], rows: int) -> list[Run]:
        if whole := [found.message.rows for found in variants.values() if found.message]:
            covered = min(whole[-1], rows)
            return [Run(covered, 0), Run(rows - covered, LACKS_ALL)]
        if len(variants) > 1:  # A key that signs differently each time must send it all at once.
            return [Run(rows, LACKS_ALL)]
        ((name, found),) = variants.items()
        self._count(name, found)
        return [Run(rows, min(name.pieces - len(found.pieces), LACKS_ALL))]


def _size(name: Name) -> int:
    return 5 * _BOOKKEEPING + name.pieces * (name.piece_size + _BOOKKEEPING)
