"""The one place where a committed batch becomes rows. A new kind of batch is added here."""

from dataclasses import dataclass, field

from sigmote import batch
from sigmote.errors import InputError
from sigmote.rows import Row


@dataclass(frozen=True)
class Body:
    rows: list[Row] = field(default_factory=list)
    gap: str | None = None
    """Why the device gave these rows up."""
    fault: str | None = None
    """Why the body could not be read. A ledger accepts any body."""


class BodyReader:
    """Reads the batches of one stream, in order."""

    def __init__(self) -> None:
        self._names: list[str] | None = None

    def read(self, header: batch.Header, data: bytes) -> Body:
        try:
            if header.kind == batch.ROWS:
                return self._rows(data)
            if header.kind == batch.GAP:
                return Body(gap=batch.gap_reason(data))
        except InputError as error:
            self._names = None  # It may have held new ones.
            return Body(fault=str(error))
        return Body(fault=f"a batch of kind {header.kind} needs a newer sigmote")

    def _rows(self, data: bytes) -> Body:
        rows = batch.decode(data, self._names)
        self._names = list(rows[0].values)
        return Body(rows)
