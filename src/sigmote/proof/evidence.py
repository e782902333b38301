"""Holds a proof's batches and keys against their signatures and blocks, and makes of them a slice
of an archive. The audit does the rest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise

from sigmote import batch, ledgers, merkle, sealed
from sigmote.archive import Slice
from sigmote.devices import ids
from sigmote.errors import InputError
from sigmote.ledgers import ties
from sigmote.ledgers.base import (
    Committed,
    Deployment,
    DeviceKey,
    Held,
    Moment,
    Settings,
    Skipped,
    Stream,
)
from sigmote.ledgers.ties import Deed, Shown, Untrue, require
from sigmote.notes import Note
from sigmote.proof import document
from sigmote.proof.document import Act, Document
from sigmote.rows import TIMES_NS

Part = tuple[int, int]
"""A first sequence number and a count."""


@dataclass(frozen=True)
class Link:
    """A batch, in its run."""

    act: Act
    signer: bytes
    transaction: str | None
    is_tied: bool
    names_device: bool
    """Whether its path says whose batch it is. A bare transaction names only its key."""


def parts_of(runs: Sequence[document.Run]) -> list[Part]:
    """The unbroken stretches of the sequence numbers that they show."""
    found: list[Part] = []
    for first, count in (part for run in runs for each in run.batches for part in _covered(each)):
        if found and sum(found[-1]) == first:
            first, count = found[-1][0], found.pop()[1] + count
        found.append((first, count))
    return found


def _covered(entry: document.Batch) -> Iterator[Part]:
    if entry.leaves:
        yield from ((sequence, 1) for sequence, _ in entry.leaves.rows)
    else:
        header = batch.read_header(entry.data)
        yield header.first, header.count


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Untrue(f"a part of the proof is malformed ({error.cause})") from None
    except (ValueError, LookupError, TypeError, OverflowError):
        raise Untrue("a part of the proof is malformed") from None


class Evidence:
    """Making one raises `Untrue` unless all that the proof carries is sound."""

    def __init__(self, proof: Document) -> None:
        self.proof, self.ties = proof, ties.of(proof.ledger)
        self.deployment = Deployment(proof.ledger, proof.chain_id, proof.contract)
        self.blocks: dict[int, Shown] = {}
        self.runs: list[list[Link]] = []
        self.names_unproven = False
        self.unsalted = False
        self.stated = {
            (stream.id, each.first): Note(**each.marks())
            for stream in proof.streams
            for each in stream.sendings
        }
        with _parsing():
            for stream in proof.streams:
                is_whole = parts_of(stream.runs) == stream.parts
                require(is_whole, "batches or rows were left out, added or reordered")
            self._check_blocks()
            self.keys = [self._key(each) for each in proof.keys]
            self._known = {key.public_key for key in self.keys}
            require(len(self._known) == len(self.keys), "a key is listed twice")
            histories = {each.id: list(self._history(each)) for each in proof.streams}
            require(len(histories) == len(proof.streams), "a stream is listed twice")
            streams = [
                Stream(proof.device, each.id, batch.head_after(each.runs[-1].batches[-1].data))
                for each in proof.streams
            ]
        settings = Settings(proof.ledger, chain_id=proof.chain_id, contract=proof.contract)
        curve = "p256" if proof.ledger == "fabric" else "secp256k1"
        batches = {each.place: histories[each.id] for each in streams}
        self.slice = Slice(settings, curve, self.keys, streams, batches)

    @property
    def blocks_signed(self) -> bool:
        """All of them: a header that has lost its mark reads as unsigned."""
        return bool(self.blocks) and all(one.signers or one.rules for one in self.blocks.values())

    def _check_blocks(self) -> None:
        proof, rules = self.proof, dict(self.proof.rules)
        require((proof.chain_id is None) != (proof.ledger == "ethereum"), "the chain id is amiss")
        signed: dict[int, dict[int, bytes]] = defaultdict(dict)
        for act in proof.acts():
            signed[act.block].setdefault(act.index, act.signed)
        for header in proof.blocks:
            tie, own = header.tie(), signed[header.number]
            config = None if tie.rules is None else rules.get(tie.rules)
            shown = self.ties.check(self.deployment, tie, own, config)
            require(shown.block.number == tie.number, "a block has another number than it is given")
            require((shown.block.time_ns or 0) in TIMES_NS, "a block has an impossible time")
            require(tie.number not in self.blocks, "a block is listed twice")
            require(own.keys() & tie.paths.keys(), f"block {tie.number:,} ties nothing")
            self.blocks[tie.number] = shown
        require(len({each.scope for each in self.blocks.values()}) <= 1, "it mixes two registries")
        require(all(each.scope.isprintable() for each in self.blocks.values()), "a name is amiss")

    def deeds(self, act: Act | None) -> list[Deed] | None:
        """What its transaction did for this device. None unless it is tied."""
        shown = self.blocks.get(act.block) if act else None
        if not (act and shown and act.index in shown.deeds):
            return None
        return [each for each in shown.deeds[act.index] if each.device in (None, self.proof.device)]

    def _moment(self, act: Act) -> Moment:
        time_ns = None if self.deeds(act) is None else self.blocks[act.block].block.time_ns
        return Moment(act.block << 64 | act.index, time_ns, act.block, act.index)

    def _key(self, key: document.Key) -> DeviceKey:
        device, point = self.proof.device, key.public_key
        require(len(point) == 65 and point[0] == 4, "a public key is malformed")
        added, retired = self.deeds(key.added), self.deeds(key.retired)
        own = added is None or Deed("added", device, point) in added
        require(own, "a key's registration is for another key or device")
        found = DeviceKey(device, point, "active", self._moment(key.added) if key.added else None)
        if not key.retired:
            return found
        ways = {each.kind for each in retired or ()} & {"replaced", "revoked"}
        require(retired is None or ways, "a key's retirement is not in its transaction")
        state = "revoked" if "revoked" in ways else "replaced"
        return replace(found, state=state, retired=self._moment(key.retired))  # type: ignore[arg-type]

    def _history(self, stream: document.Stream) -> Iterator[Committed | Skipped]:
        entries = [entry for run in stream.runs for entry in run.batches]
        for one, other in pairwise(entries):
            ordered = (one.block, one.index) <= (other.block, other.index)
            require(ordered, "a batch is placed before the one that it follows")
        end = -1
        for run in stream.runs:
            previous = batch.read_header(run.batches[0].data).previous
            require(previous.next > end, "two runs of batches touch or overlap")
            yield Skipped(previous)
            self.runs.append([])
            names, is_named = run.names, False
            for entry in run.batches:
                data, held = entry.data, self._opened(entry)
                if held or batch.read_header(data).kind in batch.ROW_KINDS:
                    is_named = is_named or batch.has_names(held.batches[0] if held else data)
                    self.names_unproven |= not is_named
                    if names is not None:
                        require(not (is_named or held), "it states names that a batch has itself")
                        held, names = Held([batch.with_names(data, names)]), None
                yield self._committed(entry, held)
            require(names is None, "it states names for no rows")
            end = batch.head_after(run.batches[-1].data).next

    def _committed(self, entry: document.Batch, held: Held | None) -> Committed:
        data, deeds = entry.data, self.deeds(entry)
        place = f"the batch from row {batch.read_header(data).first:,}"
        require(len(data) == entry.size, f"{place} is cut short")
        signers = ledgers.signers(self.deployment, data, entry.signed)
        signer = next((key for key in signers if key in self._known), b"")
        require(signer, f"{place} is not signed by a key of this device")
        done = [each for each in deeds or () if (each.kind, each.data) == ("committed", data)]
        require(
            done or deeds is None,
            f"{place} was not accepted in the transaction that is given for it",
        )
        require(
            all(each.signer in (None, ids.address(signer).lower()) for each in done),
            f"{place} was accepted from another key than the one that signs it here",
        )
        name = self.ties.name(entry.signed)
        self.runs[-1].append(Link(entry, signer, name, bool(done), any(e.device for e in done)))
        return Committed(data, self._moment(entry), name or "", signer, held)

    def _opened(self, entry: document.Batch) -> Held | None:
        data, leaves = entry.data, entry.leaves
        kind = batch.read_header(data).kind
        fits = (kind == batch.SEALED, kind == merkle.KIND) == (bool(entry.secret), bool(leaves))
        require(fits, "a batch lacks what opens it, or has what it cannot use")
        if entry.secret:
            return Held([sealed.unseal_with(entry.secret, data)])
        if not leaves:
            return None
        excerpt = merkle.Excerpt(leaves.names, dict(leaves.rows), tuple(leaves.hashes))
        in_order = all(one[0] < other[0] for one, other in pairwise(leaves.rows))
        require(in_order and excerpt.proves(data), "rows do not match the root that was signed")
        self.unsalted |= bool(leaves.hashes) and not merkle.is_salted(leaves.names)
        return Held([merkle.row_of(leaves.names, *row) for row in leaves.rows])
