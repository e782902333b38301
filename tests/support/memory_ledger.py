"""A ledger in memory that holds real batches and can be made to lie."""

from dataclasses import replace
from decimal import Decimal

from sigmote import audit, batch, readings
from sigmote._core.native import lib
from sigmote.devices import Roster
from sigmote.ledgers.base import Committed, DeviceKey, Moment, Stream
from sigmote.notes import Note
from support.registry import START_NS, make_rows

A, B = b"a".ljust(16, b"\0"), b"b".ljust(16, b"\0")
ROWS = make_rows(100)


class Memory:
    def __init__(self):
        self.batches, self.heads = {}, {}
        self.registered = [DeviceKey(d, d, "active", Moment(0, None)) for d in (A, B)]

    def commit(self, make, device=A, stream=1):
        place = device, stream if isinstance(stream, bytes) else bytes([stream]) * 16
        data = make(place[1], self.heads.get(place, batch.Head()))
        held = self.batches.setdefault(place, [])
        order = sum(map(len, self.batches.values())) + 1
        held.append(Committed(data, Moment(order, START_NS + 7200 * 10**9), "tx", device))
        self.heads[place] = batch.head_after(data)
        return self

    def send(self, rows, per_batch=10, **place):
        for at in range(0, len(rows), per_batch):
            some = rows[at : at + per_batch]
            self.commit(lambda stream, head, some=some: batch.encode(stream, head, some), **place)
        return self

    def send_file(self, path, first=0, *, old=False, text=True, per_batch=4, **options):
        """Its rows from `first` on, under a note as `send` signs it, or as 0.1.0 sent them."""
        with readings.open(path, readings.Options(**options, released=old)) as file:
            blocks = [each if text else each.without_text() for each in file.blocks()]
            rows = [row for block in blocks for row in block][first:]
            note = replace(file.note, rows=len(rows), text=text)
        note = None if old else note if text else replace(note, above=(), below=())
        self.commit(lambda stream, head: batch.encode(stream, head, rows[:per_batch], note=note))
        return self.send(rows[per_batch:], per_batch)

    def send_noted(self, rows, file=None, how="new", device=A, stream=1, **marks):
        """These rows of a `file` of rows, under the note that `send` would sign."""
        times = [row.time_ns for row in file or rows if row.time_ns is not None]
        names = tuple(sorted({name for row in file or rows for name in row.values}))
        note = Note(min(times), max(times), rows=len(rows), channels=names, how=how, **marks)
        self.commit(lambda *place: batch.encode(*place, rows[:7], note=note), device, stream)
        return self.send(rows[7:], 7, device=device, stream=stream)

    def audit_file(self, path, extent="batches", **options):
        wishes = audit.Wishes(skip_bad_rows=options.get("skip_bad_rows", False))
        with (
            readings.open(path, readings.Options(**options)) as file,
            audit.of_file(self, file, self.subjects(), wishes, extent) as result,
        ):
            return result

    def give_up(self, count):
        return self.commit(lambda s, h: batch.encode_gap(s, h, count, lib.SIGMOTE_ERR_FULL))

    def keys(self):
        return self.registered

    def streams(self, device=None):
        return [Stream(*place, head) for place, head in self.heads.items()]

    def history(self, stream):
        return iter(self.batches[stream.device, stream.id])

    @property
    def first_stream(self):
        return next(iter(self.batches.values()))

    def subjects(self):
        return audit.subjects(self, list(Roster(self).devices.values()))

    def audit(self, rows=None, extent="batches", wishes=audit.Wishes()):  # noqa: B008
        if rows is None:
            return audit.Audit.of_ledger(
                [audit.audit_device(self, s, wishes) for s in self.subjects()]
            )
        with audit.of_file(self, enumerate(rows, 2), self.subjects(), wishes, extent) as result:
            return result


def found(result):
    """Each finding as (kind, row of the file or else sequence number, count)."""
    assert not result.passed
    return [(f.kind, f.row or f.sequence, f.count) for f in result.tally.findings]


def counts(result):
    return tuple(result.tally.totals().values())


def changed(rows, index, **values):
    row = replace(
        rows[index], values=rows[index].values | {k: v and Decimal(v) for k, v in values.items()}
    )
    return [*rows[:index], row, *rows[index + 1 :]]
