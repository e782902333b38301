"""Cuts a proof out of an archive."""

from collections.abc import Callable, Iterator

from sigmote import batch, merkle, sealed
from sigmote.archive import Archive, Period
from sigmote.archive.update import Progress
from sigmote.audit import Subject
from sigmote.audit.history import Sending, Span
from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers import ties
from sigmote.ledgers.base import Held, Moment
from sigmote.proof import blocks, choice, document
from sigmote.proof.choice import Candidate
from sigmote.proof.document import Act, Document
from sigmote.proof.evidence import parts_of

_UNREAD = {
    "sealed": ("are sealed", "give `decrypt_with=` the reader's key"),
    "missing": ("are with a relay", "give `relay=`"),
}


class Maker:
    def __init__(
        self, archive: Archive, subject: Subject, period: Period, note: Callable[[str], None]
    ) -> None:
        self._archive, self._subject, self._period, self._note = archive, subject, period, note
        self._ties = ties.of(archive.deployment.ledger)
        self._readers = {sealed.key_id(key.public_key): key for key in subject.readers}
        self._hashes: dict[int, str] = {}

    def make(self, with_shared: bool, with_names: bool, progress: Progress) -> Document:
        archive, subject, period = self._archive, self._subject, self._period
        near = choice.candidates(subject.spans(archive.during(period, subject.readers)), period)
        runs = {name: choice.runs(each, period, with_names) for name, each in near.items()}
        streams = [self._stream(name, near[name], some) for name, some in runs.items() if some]
        if choice.is_contested(each for some in near.values() for each in some):
            for stream in streams:
                unshown = choice.unshown(near[stream.id], stream.parts)
                stream.sendings = [_marks(*each) for each in unshown]
        self._judge_unread([e.unread for some in near.values() for e in some if e.unread], streams)
        keys = [
            document.Key(
                public_key=key.public_key,
                added=self._change(key.added),
                retired=self._change(key.retired),
            )
            for key in subject.device.keys
        ]
        deployment = archive.deployment
        proof = Document(
            format=document.FORMAT,
            version=document.VERSION,
            ledger=ties.family(deployment.ledger),
            chain_id=deployment.chain_id,
            contract="0x" + deployment.contract.lower().removeprefix("0x"),
            device=subject.device.id,
            since_ns=period.since_ns,
            until_ns=period.until_ns,
            keys=keys,
            streams=streams,
            blocks=[],
        )
        with progress("Fetching blocks", len(self._hashes)) as advance:
            tied = blocks.tied(archive, proof.acts(), self._hashes, with_shared, advance)
        proof.blocks, proof.rules = tied.headers, sorted(tied.rules.items())
        paths = {(each.number, index) for each in tied.headers for index, _ in each.paths}
        for act in (act for key in keys for act in (key.added, key.retired) if act):
            act.signed = act.signed if (act.block, act.index) in paths else b""
        self._tell(tied)
        return proof

    def _tell(self, tied: blocks.Tied) -> None:
        if tied.shared:
            self._note(
                f"Transactions without the path to their block: {tied.shared:,}, since it would "
                "disclose other rows. `include_shared=True` adds them."
            )
        for why, count in tied.failures.items():
            self._note(f"Transactions without the path to their block: {count:,}, since {why}.")
        final = self._archive.final
        if (newest := max(self._hashes)) > (final.number if final else -1):
            self._note(f"Block {newest:,} is not final. If the ledger undoes it, export again.")

    def _judge_unread(self, spans: list[Span], streams: list[document.Stream]) -> None:
        """Such rows may be of the period, unless they were committed before it."""
        since = self._period.first_ns
        spans = [each for each in spans if (each.ledger_time_ns or since) >= since]
        for state in dict.fromkeys(each.state for each in spans):
            count = sum(each.count for each in spans if each.state == state)
            how, remedy = _UNREAD.get(state, ("are not proven", "see `Session.audit()`"))
            cause = f"{count:,} rows of the device {how}, and may be of this period"
            if state not in _UNREAD:
                raise SigmoteError(cause, remedy)
            if not streams:
                raise InputError(cause, remedy)
            self._note(f"Left out: {cause}; {remedy}.")
        if not streams:
            raise InputError(
                f"{self._subject.device.name} has no rows in this period",
                "`Session.read()` shows its rows; `until=` is not in the period",
            )

    def _raw(self, at: Moment) -> bytes:
        transaction = self._archive.transaction(at)
        self._hashes[at.block] = transaction.block_hash
        return transaction.raw

    def _change(self, at: Moment | None) -> Act | None:
        if at is None:
            return None
        raw = self._raw(at)
        return Act(block=at.block, index=at.index, signed=raw if self._ties.NEEDS_CHANGES else b"")

    def _stream(
        self, name: bytes, near: list[Candidate], runs: list[list[Candidate]]
    ) -> document.Stream:
        made = list(self._runs(near, runs))
        return document.Stream(id=name, parts=parts_of(made), runs=made)

    def _runs(self, near: list[Candidate], runs: list[list[Candidate]]) -> Iterator[document.Run]:
        chosen = {each for run in runs for each in run}
        for run in runs:
            first, source = choice.lacks_names(run), choice.naming(near, run)
            names = first.names if first and source not in chosen else None
            if names is not None and source:
                self._note(
                    "The channels' names are stated and not proven, since the batch that has them "
                    f"would disclose {source.rows:,} other rows. `include_names=True` adds it."
                )
            yield document.Run(batches=[self._batch(each) for each in run], names=names)

    def _batch(self, each: Candidate) -> document.Batch:
        source, at, data = each.source, each.source.at, each.source.batch
        deployment = self._archive.deployment
        signed = self._ties.least(deployment, data, source.signer or b"", self._raw(at))
        entry = document.Batch(
            block=at.block, index=at.index, signed=signed, start=signed.index(data), size=len(data)
        )
        if each.header.kind == batch.SEALED:
            entry.secret = sealed.batch_secret(
                self._readers[sealed.recipient_id(data)].secret, data
            )
        elif source.held:
            entry.leaves = _leaves(each, source.held)
        return entry


def _marks(first: int, sending: Sending) -> document.Sending:
    """What the audit needs of a note to tell a correction from a conflict, and no line of it."""
    note = sending.note
    return document.Sending(
        first=first,
        rows=note.rows and max(note.rows - (first - sending.sequence), 1),
        how=note.how,
        correction=note.correction,
        series=note.series,
        unended=note.unended,
    )


def _leaves(each: Candidate, held: Held) -> document.Leaves:
    inner = (n for n in each.markers if not each.wanted or each.wanted[0] < n < each.wanted[-1])
    excerpt = merkle.Tree(each.header, *held.served).excerpt([*each.wanted, *inner])
    rows = sorted(excerpt.leaves.items())
    return document.Leaves(names=excerpt.names, rows=rows, hashes=list(excerpt.hashes))
