"""Parts of a history, each of which an audit can read as it would the whole."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sigmote.ledgers.base import Committed, DeviceKey, Readable, Settings, Skipped, Stream
from sigmote.ledgers.reader import Place

_OVERHEAD = 1000


@dataclass
class Slice:
    """In memory, so it can go to another process."""

    settings: Settings
    curve: str
    registered: Sequence[DeviceKey]
    opened: Sequence[Stream]
    batches: Mapping[Place, Sequence[Committed | Skipped]] = field(repr=False)

    @classmethod
    def of(cls, source: Readable, streams: Iterable[Stream]) -> "Slice":
        """Its settings name the registry alone, and so hold no secret."""
        chosen, given = list(streams), source.settings
        settings = Settings(given.ledger, chain_id=given.chain_id, contract=given.contract)
        devices = {stream.device for stream in chosen}
        keys = [key for key in source.keys() if key.device in devices]  # noqa: SIM118
        batches = {stream.place: list(source.history(stream)) for stream in chosen}
        return cls(settings, source.curve, keys, chosen, batches)

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        found = (c for some in self.batches.values() for c in some if isinstance(c, Committed))
        return sum(
            _OVERHEAD + len(c.batch) + 2 * sum(map(len, c.held.served if c.held else ()))
            for c in found
        )

    def keys(self) -> list[DeviceKey]:
        return list(self.registered)

    def streams(self, device: bytes | None = None) -> list[Stream]:
        return [stream for stream in self.opened if device in (None, stream.device)]

    def history(self, stream: Stream) -> Iterator[Committed | Skipped]:
        return iter(self.batches.get(stream.place, ()))


class View:
    """The keys and streams of `whole`, with only some of the batches."""

    def __init__(
        self, whole: Readable, history: Callable[[Stream], Iterator[Committed | Skipped]]
    ) -> None:
        self.settings, self.curve = whole.settings, whole.curve
        self._whole, self._history = whole, history

    def keys(self) -> list[DeviceKey]:
        return self._whole.keys()

    def streams(self, device: bytes | None = None) -> list[Stream]:
        return self._whole.streams(device)

    def history(self, stream: Stream) -> Iterator[Committed | Skipped]:
        return self._history(stream)
