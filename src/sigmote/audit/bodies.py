"""The one place where a committed batch becomes rows. A new kind of batch is added here."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sigmote import batch, merkle, sealed
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Held
from sigmote.rows import Row


@dataclass(frozen=True)
class Body:
    rows: list[Row] = field(default_factory=list)
    gap: str | None = None
    """Why the device gave these rows up."""
    fault: str | None = None
    """Why the body could not be read. A ledger accepts any body."""
    sealed_to: str | None = None
    """The id of the key that the rows, or only their channels' names, are encrypted to."""
    withheld: str | None = None
    """Why there are no rows, where the ledger has only their root."""
    sequel: batch.Sequel | None = None


class BodyReader:
    """Reads the batches of one stream, in order."""

    def __init__(self, readers: Sequence[Key] = ()) -> None:
        self._names: list[str] | None = None
        self._readers = {sealed.key_id(key.public_key): key for key in readers}
        self._names_sealed_to: str | None = None
        self._names_withheld = False

    def read(self, header: batch.Header, data: bytes, held: Held | None = None) -> Body:
        try:
            if header.kind in batch.ROW_KINDS:
                return self._rows(data)
            if header.kind == batch.SEALED:
                return self._sealed(data)
            if header.kind == merkle.KIND:
                return self._behind_root(held)
            if header.kind == batch.GAP:
                return Body(gap=batch.gap_reason(data))
            if header.kind == batch.SEQUEL:
                return Body(sequel=batch.read_sequel(data))
        except InputError as error:
            self._names = None  # It may have held new ones.
            return Body(fault=str(error))
        return Body(fault=f"a batch of kind {header.kind} needs a newer sigmote")

    def _rows(self, data: bytes) -> Body:
        if self._names_sealed_to and not batch.has_names(data):
            return Body(sealed_to=self._names_sealed_to)
        if self._names_withheld and not batch.has_names(data):
            return Body(
                withheld="their channels' names are in rows that no relay gave; see `relay=`"
            )
        return self._named(batch.decode(data, self._names))

    def _named(self, rows: list[Row]) -> Body:
        self._names = list(rows[0].values)
        self._names_sealed_to, self._names_withheld = None, False
        return Body(rows)

    def _behind_root(self, held: Held | None) -> Body:
        if held is None:
            self._names_withheld = True
            return Body(withheld="the ledger has only their root, and no `relay=` gave the rows")
        if held.fault:
            raise InputError(held.fault)
        return self._named([proof.decode(self._names) for proof in held.proofs])

    def _sealed(self, data: bytes) -> Body:
        name = sealed.recipient_id(data)
        if key := self._readers.get(name):
            return replace(self._rows(sealed.unseal(key.secret, data)), sealed_to=name)
        self._names_sealed_to = name  # It may have held new ones.
        return Body(sealed_to=name)
