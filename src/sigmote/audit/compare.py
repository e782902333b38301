"""Says what became of each row of a file, given one device's rows on the ledger.

`align` finds the blocks that are equal. Here the rest is explained: a row of the file gets a
partner among the ledger's spare rows, if one fits, and what is left on either side is a finding.
"""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from sqlite3 import Row as Record
from typing import Any, Literal

from sigmote.audit import align
from sigmote.audit.align import Block, Digests
from sigmote.audit.results import Difference, Finding, Tally
from sigmote.audit.spool import Spool
from sigmote.delivery.attachments import CHANNEL
from sigmote.rows import format_time

# How much of the device's history the file must account for: nothing outside itself, the batches
# that it touches, or all of it.
Extent = Literal["excerpt", "batches", "all"]

_SCHEMA = """
CREATE TABLE blocks (block INTEGER PRIMARY KEY, file_start, file_stop, start, stop, equal);
CREATE TABLE spare (position INTEGER PRIMARY KEY, digest, time, block, inside, fate);
CREATE TABLE pairs (file INTEGER PRIMARY KEY, ledger, fate);
CREATE TABLE insertions (position INTEGER PRIMARY KEY);
CREATE TABLE reach (stream PRIMARY KEY, start, stop);
CREATE INDEX spans_start ON spans (start);
"""
_SPARE = """
INSERT INTO spare
SELECT position, digest, time, block, 0, NULL FROM blocks
JOIN ledger ON position >= start AND position < stop WHERE NOT equal;
CREATE INDEX spare_digest ON spare (digest, fate, inside);
CREATE INDEX spare_time ON spare (time, fate);
"""
_LOOSE = """
SELECT file.*, blocks.* FROM blocks JOIN file ON position >= file_start AND position < file_stop
WHERE NOT equal AND position NOT IN (SELECT file FROM pairs) ORDER BY block, position
"""
_IS_ATTACHMENT = """
? IS (SELECT group_concat(key) FROM ledger, json_each(cells) WHERE ledger.position = spare.position)
"""
_HOLES = {"gap": "gap", "undone": "undone", "sealed": "uncompared"}
_LEDGER_ROW = "SELECT * FROM ledger JOIN spans USING (span) WHERE position = ?"


def whole_copies(spool: Spool, file: Digests, ledger: Digests) -> list[int]:
    """Where the ledger has exactly the file, from the start of a batch to the end of one."""
    size, found = len(file), list[int]()
    starts = spool.sql.execute(
        "SELECT start FROM spans WHERE stop > start AND start + ? IN (SELECT stop FROM spans)",
        (size,),
    )
    for (start,) in starts:
        free = not found or start >= found[-1] + size
        if free and align.common(file, ledger, 0, start, size) == size:
            found.append(start)
    return found


class Comparison:
    def __init__(self, spool: Spool, device: str | None, extent: Extent) -> None:
        self._spool, self._sql, self._device, self._extent = spool, spool.sql, device, extent
        self.tally = Tally()
        self._sql.executescript(_SCHEMA)
        with spool.digests("file") as file, spool.digests("ledger") as ledger:
            self._size = self.tally.counts["rows"] = len(file)
            self.copies = whole_copies(spool, file, ledger)
            self._store(self._blocks(file, ledger))
        self._pair()
        self._judge_file()
        self._judge_spare()
        if not (self.tally.counts["lost"] or self.tally.counts["altered"]):
            self._judge_links()
        if not self.tally.counts["sealed"]:
            self._judge_sealed()
        self.others = spool.scalar("SELECT count(*) FROM spare WHERE fate IS NULL")
        """Rows of the device that have nothing to do with the file."""

    def _blocks(self, file: Digests, ledger: Digests) -> Iterable[Block]:
        start = self.copies[0] if self.copies else ledger.find(file)
        if start is None:
            return align.blocks(file, ledger)
        stop = start + len(file)
        return [
            Block(range(0), range(start)),
            Block(range(len(file)), range(start, stop), equal=True),
            Block(range(len(file), len(file)), range(stop, len(ledger))),
        ]

    def _store(self, blocks: Iterable[Block]) -> None:
        self._sql.executemany(
            "INSERT INTO blocks VALUES (NULL, ?, ?, ?, ?, ?)",
            ((b.file.start, b.file.stop, b.ledger.start, b.ledger.stop, b.equal) for b in blocks),
        )
        self._sql.executescript(_SPARE)
        for block in self._sql.execute("SELECT * FROM blocks WHERE equal"):
            self._claim(block["start"], block["stop"])
        for start in self.copies[1:]:
            self._settle("duplicate", "position >= ? AND position < ?", start, start + self._size)

    def _spans(self, start: int, stop: int) -> Iterator[Record]:
        """Those with rows between two positions."""
        return self._sql.execute(
            "SELECT * FROM spans WHERE stop > start AND span BETWEEN"
            " (SELECT span FROM ledger WHERE position = ?) AND"
            " (SELECT span FROM ledger WHERE position = ?)",
            (start, stop - 1),
        )

    def _claim(self, start: int, stop: int) -> None:
        """Note that these ledger rows are the file's, and so widen its reach in their streams."""
        for span in self._spans(start, stop):
            ends = span["start"], span["stop"]
            if self._extent == "excerpt":
                ends = max(start, ends[0]), min(stop, ends[1])
            self._sql.execute(
                "INSERT INTO reach VALUES (?, ?, ?) ON CONFLICT (stream) DO UPDATE SET"
                " start = min(start, excluded.start), stop = max(stop, excluded.stop)",
                (span["stream"], *ends),
            )

    def _mark_inside(self) -> None:
        """Spare rows within the file's reach are ones that it ought to have."""
        everything = [(0, 2**62)] if self._extent == "all" else None
        self._sql.executemany(
            "UPDATE spare SET inside = 1 WHERE position >= ? AND position < ?",
            everything or self._sql.execute("SELECT start, stop FROM reach").fetchall(),
        )

    def _settle(self, fate: str, condition: str, *parameters: object) -> None:
        self._sql.execute(
            f"UPDATE spare SET fate = ? WHERE fate IS NULL AND {condition}", (fate, *parameters)
        )

    def _pair(self) -> None:
        """The surest sign first: the same content, the same time, and then the same place."""
        self._mark_inside()
        for find in self._same_content, self._same_time, self._same_place:
            for row in self._sql.execute(_LOOSE):
                if found := find(row):
                    position, fate = found
                    self._sql.execute(
                        "INSERT INTO pairs VALUES (?, ?, ?)", (row["position"], position, fate)
                    )
                    self._settle(fate, "position = ?", position)
                    if fate != "same":
                        self._claim(position, position + 1)
        self._mark_inside()

    def _free(self, condition: str, *parameters: object) -> Iterator[Record]:
        return self._sql.execute(
            "SELECT position, inside, cells, ledger.time FROM spare JOIN ledger USING (position)"
            f" WHERE fate IS NULL AND {condition} LIMIT 16",
            parameters,
        )

    def _same_content(self, row: Record) -> tuple[int, str] | None:
        # Rows without a time are often equal by chance, to rows of some other file.
        anywhere = "" if row["time"] is not None else " AND inside = 1"
        for spare in self._free(f"spare.digest = ?{anywhere}", row["digest"]):
            # A row that was set aside leaves a gap, and arrives later if it is queued again.
            return spare["position"], "same" if self._holes(row) else "moved"
        return None

    def _same_time(self, row: Record) -> tuple[int, str] | None:
        for spare in self._free("spare.time = ?", row["time"]):
            if json.loads(row["cells"]).keys() & json.loads(spare["cells"]).keys():
                return spare["position"], "changed"
        return None

    def _same_place(self, row: Record) -> tuple[int, str] | None:
        opens_file = row["file_start"] == 0 and row["file_stop"] < self._size
        order = "DESC" if opens_file else "ASC"
        skipped = row["file_stop"] - 1 - row["position"] if opens_file else 0
        near = row["stop"] - skipped if opens_file else row["stop"]
        condition = f"position >= ? AND position < ? ORDER BY position {order}"
        for spare in self._free(condition, row["start"], near):
            if _resemble(row, spare) or (spare["inside"] and not self._holes(row)):
                return spare["position"], "changed"
            if not spare["inside"]:
                break
        return None

    def _holes(self, block: Record, sealed: bool = False) -> list[Record]:
        """The gaps and missing batches at a block's place, and if asked the sealed ones."""
        return self._sql.execute(
            "SELECT * FROM spans WHERE start BETWEEN ? AND ? AND stop = start"
            " AND state != 'duplicate' AND (state != 'sealed' OR ?)",
            (block["start"], block["stop"], sealed),
        ).fetchall()

    def _judge_file(self) -> None:
        for block in self._sql.execute("SELECT * FROM blocks ORDER BY block"):
            if block["equal"]:
                offset = block["file_start"] - block["start"]
                for span in self._spans(block["start"], block["stop"]):
                    start = max(span["start"], block["start"])
                    self._judge_equal(start + offset, start, min(span["stop"], block["stop"]), span)
            else:
                self._judge_unequal(block)

    def _judge_equal(self, file_start: int, start: int, stop: int, span: Record) -> None:
        self.tally.counts["committed"] += stop - start
        if span["state"] == "verified":
            self.tally.counts["verified"] += stop - start
        else:
            row = self._sql.execute("SELECT * FROM file WHERE position = ?", (file_start,))
            self._report("unproven", span["reason"], row.fetchone(), start, count=stop - start)

    def _judge_unequal(self, block: Record) -> None:
        holes = self._holes(block, sealed=True)
        excuses = (hole for hole in holes for _ in range(int(hole["count"])))
        rows = self._sql.execute(
            "SELECT * FROM file LEFT JOIN pairs ON file = position"
            " WHERE position >= ? AND position < ?",
            (block["file_start"], block["file_stop"]),
        )
        for row in rows:
            if row["fate"]:
                self._judge_pair(row)
            elif hole := next(excuses, None):
                gap = hole["state"] == "gap"
                reason = f"given up by the device: {hole['reason']}" if gap else hole["reason"]
                self._report(_HOLES.get(hole["state"], "missing"), reason, row)
            elif block["file_start"] > 0 and block["file_stop"] < self._size:
                self._report("inserted", "the ledger has the rows around, but not this", row)
                self._sql.execute("INSERT OR IGNORE INTO insertions VALUES (?)", (block["start"],))
            else:
                self._report("absent", "not on the ledger", row)

    def _judge_pair(self, row: Record) -> None:
        position = row["ledger"]
        partner = self._sql.execute(_LEDGER_ROW, (position,)).fetchone()
        if row["fate"] == "same":
            self._judge_equal(row["position"], position, position + 1, partner)
            return
        self.tally.counts["committed"] += 1
        reason = "the ledger has it in another place" if row["fate"] == "moved" else ""
        self._report(row["fate"], reason, row, position, differences=_differences(row, partner))

    def _judge_spare(self) -> None:
        self._settle("duplicate", "time IS NOT NULL AND digest IN (SELECT digest FROM file)")
        # `send --attach` puts rows of its own among a growing file's.
        self._settle("", f"inside AND {_IS_ATTACHMENT}", CHANNEL)
        self._settle("removed", "inside")
        spares = self._sql.execute(
            "SELECT position, fate, line FROM spare JOIN blocks USING (block)"
            " LEFT JOIN (SELECT position AS before, line FROM file) ON before = file_start - 1"
            " WHERE fate IN ('duplicate', 'removed') ORDER BY position"
        )
        for position, fate, line in spares:
            where = f"after line {line}" if line else "before its first row"
            lacking = f"on the ledger, but missing from the file {where}"
            reason = lacking if fate == "removed" else "the ledger has this more than once"
            self._report(fate, reason, None, position)

    def _judge_links(self) -> None:
        """The file's rows are tied to the head only if the chain holds after them too."""
        cuts = self._sql.execute(
            "SELECT * FROM spans JOIN reach USING (stream)"
            " WHERE NOT linked AND spans.start >= reach.stop"
        )
        for cut in cuts:
            reason = f"the chain from the file to the head is cut here: {cut['reason']}"
            self._report("unlinked", reason, None, stream=cut["stream"], sequence=int(cut["first"]))

    def _judge_sealed(self) -> None:
        """Sealed rows among the file's may be ones that it lacks."""
        spans = self._sql.execute(
            "SELECT * FROM spans LEFT JOIN reach USING (stream) WHERE state = 'sealed'"
            " AND (? OR spans.start > reach.start AND spans.start < reach.stop)",
            (self._extent == "all",),
        )
        for span in spans:
            place = {"stream": span["stream"], "sequence": int(span["first"])}
            self._report("uncompared", span["reason"], None, count=int(span["count"]), **place)

    def _report(
        self, kind: str, reason: str, row: Record | None, position: int | None = None, **more: Any
    ) -> None:
        if position is not None:
            partner = self._sql.execute(_LEDGER_ROW, (position,)).fetchone()
            more["stream"], more["time"] = partner["stream"], format_time(partner["time"])
            more["sequence"] = int(partner["first"]) + position - partner["start"]
        if row is not None:
            more.setdefault("time", format_time(row["time"]))
            more["row"], more["line"] = row["position"] + 1, row["line"]
        self.tally.add(Finding(kind, reason, device=self._device, **more))

    def fates(self) -> Iterator[str]:
        """For each ledger row: "same", a kind of finding, or "" if it is not the file's."""
        rows = self._sql.execute(
            "SELECT spare.position IS NULL, fate FROM ledger LEFT JOIN spare USING (position)"
            " ORDER BY ledger.position"
        )
        return ("same" if equal else fate or "" for equal, fate in rows)

    def flaws(self) -> Iterator[int]:
        """The ledger positions at which the file differs."""
        rows = self._sql.execute(
            "SELECT position FROM spare WHERE fate IN ('changed', 'moved', 'removed')"
            " UNION SELECT position FROM insertions"
        )
        return (position for (position,) in rows)


def _differences(row: Record, partner: Record) -> tuple[Difference, ...]:
    ours, theirs = json.loads(row["cells"]), json.loads(partner["cells"])
    found = [
        Difference(name, _plain(ours.get(name)), _plain(theirs.get(name)))
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    ]
    if row["time"] != partner["time"]:
        found.insert(0, Difference(None, format_time(row["time"]), format_time(partner["time"])))
    return tuple(found)


def _plain(cell: str | None) -> str | None:
    """As a file would have it, but 1E+3 stays: it has fewer digits than 1000."""
    return cell if cell is None or "E+" in cell else f"{Decimal(cell):f}"


def _resemble(row: Record, other: Record) -> bool:
    """All but one field is equal, and that is more than nothing."""
    fields = len(json.loads(row["cells"])) + (row["time"] is not None)
    return len(_differences(row, other)) == 1 and fields > 1
