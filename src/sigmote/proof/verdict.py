"""The outcome of a check, in words and as JSON."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sigmote._core.amounts import counted
from sigmote.audit import Audit, audit_device
from sigmote.audit.device import Watcher
from sigmote.audit.results import Wording
from sigmote.devices import ids
from sigmote.proof.claims import Claims, Stretch, breaks
from sigmote.rows import format_time

_SHOWN = 10


def _some(lines: list[str]) -> list[str]:
    more = len(lines) - _SHOWN
    return lines if more <= 1 else [*lines[:_SHOWN], f"There are {more:,} more; see the JSON."]


@dataclass
class Verdict:
    """It is true only if it passed, and prints as the command's words."""

    faults: list[str] = field(default_factory=list)
    claims: Claims | None = None
    """None if the proof is not sound. It then shows nothing."""
    history: Audit | None = None
    stretches: list[Stretch] = field(default_factory=list)
    outside: int = 0
    """How many rows it discloses that are not in its period."""
    file: Audit | None = None
    name: str = "PROOF"
    other_page: bool = False
    """Whether it came in a page that is not this version's checker."""

    @property
    def passed(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.words()

    @property
    def rows(self) -> int:
        return sum(each.rows for each in self.stretches)

    @property
    def whole(self) -> bool:
        """Whether no stream has a row between two of the proof's that the proof leaves out."""
        return bool(self.claims) and not any(breaks(self.stretches))

    @property
    def ends(self) -> tuple[str | None, str | None]:
        times = [
            t for each in self.stretches for t in (each.first_ns, each.last_ns) if t is not None
        ]
        return format_time(min(times, default=None)), format_time(max(times, default=None))

    def replay(self, watcher: Watcher) -> None:
        """Show `watcher` the period's rows. A proof that is not sound has none."""
        if self.claims and self.history:
            (device,) = self.history.devices
            wishes = replace(device.wishes, by_time=False)
            audit_device(self.claims.evidence.slice, device.subject, wishes, watcher)

    def words(self, wording: Wording = str) -> str:
        if not self.claims:
            return f"Failed: {wording('; '.join(self.faults))}. This proof shows nothing."
        sections = {
            "Failed": _some([wording(each) for each in self.faults]),
            "Proven": list(self._proven(self.claims)),
            "Still to trust or compare": [*map(wording, self._trust(self.claims))],
            "What this proof cannot show": list(self._limits(self.claims)),
        }
        lines = [self.headline(), self.disclosure()]
        for title, items in sections.items():
            lines += ["", f"{title}:", *(f"- {item}" for item in items)] if items else []
        advice = "Anyone who has a node can check that the period has no other rows:"
        return "\n".join([*lines, "", advice, *(f"    {c}" for c in self._commands(self.claims))])

    def headline(self) -> str:
        if not (claims := self.claims):
            return "Failed."
        first, last = self.ends
        rows = f"{counted(self.rows, 'row')} of {ids.show(claims.evidence.proof.device)}"
        rows += f", from {first} to {last}" if first else ""
        if not self.passed:
            return f"Failed. The proof has {rows}."
        return f"Passed: {rows}." if self.whole else f"Passed, but NOT WHOLE: {rows}, with breaks."

    def disclosure(self) -> str:
        said = f"Its batches hold {counted(self.outside, 'row')} outside the period"
        devices = self.history.devices if self.history else ()
        notes = [each.note for device in devices for each in device.notes.latest.values()]
        lines = sum(len(note.above) + len(note.below) for note in notes)
        return said + f", and {counted(lines, 'line')} around a file's table" * bool(lines) + "."

    def _registry(self, claims: Claims) -> str:
        proof, shown = claims.evidence.proof, claims.evidence.blocks.values()
        scope = next((f" ({each.scope})" for each in shown if each.scope), "")
        chain = proof.ledger.title() if proof.chain_id is None else f"chain {proof.chain_id}"
        return f"the registry {proof.contract} on {chain}{scope}"

    def _proven(self, claims: Claims) -> Iterator[str]:
        evidence, total = claims.evidence, len(claims.links)
        keys = " and ".join(f"0x{key.hex()}" for key in claims.signers)
        yield f"These rows were signed, in {counted(total, 'batch')}, by the key {keys}."
        streams = len({each.stream for each in self.stretches if each.rows})
        if self.whole:
            each = "" if streams == 1 else f", in each of its {streams} streams"
            yield f"None was changed or left out from the proof's first row to its last{each}."
        if claims.accepted:
            which = (
                "every batch" if claims.accepted == total else f"{claims.accepted:,} of the batches"
            )
            dated = format_time(claims.last_block.time_ns)
            by = f", the last of which is dated {dated}" if dated else ""
            yield (
                f"By the headers of {counted(len(evidence.blocks), 'block')}{by}, "
                f"{self._registry(claims)} accepted {which} from "
                f"{'that key' if claims.unregistered else 'this device'}."
            )
        if evidence.blocks_signed:
            yield f"Those blocks are signed by {evidence.ties.SIGNERS}."
        for key in evidence.proof.keys:
            if key.retired and key.public_key in claims.signers:
                kinds = {deed.kind for deed in evidence.deeds(key.retired) or ()}
                how = "was revoked" if "revoked" in kinds else "got another key"
                if kinds:
                    yield f"After signing these, the device {how} in block {key.retired.block:,}."
        if self.file and self.file.is_whole:
            yield f"The file's {self.file.tally.counts['verified']:,} rows in this period agree."

    def _trust(self, claims: Claims) -> Iterator[str]:
        evidence, shown = claims.evidence, claims.evidence.blocks.values()
        if self.other_page:
            yield (
                "The page around the proof is another version's, or was changed. Trust these "
                "words and `csv=FILE`, not what a browser shows."
            )
        if not claims.pins:
            yield (
                "Anyone can make a key and a ledger. Get the device's key, or a block's hash, from "
                "a source that you trust, and pin it with `trust=HEX`."
            )
        if not claims.pinned_keys >= set(claims.signers):
            yield f"That {self._registry(claims)} is the one that you expect, and this its device."
        yield from _some(
            [f"Compare {block} with any node or explorer." for block in claims.to_compare]
        )
        vouched = claims.to_compare and evidence.blocks_signed
        if vouched and (signers := sorted({n for each in shown for n in each.signers})):
            yield f"Or see that the network's {evidence.ties.SIGNERS} are {', '.join(signers)}."
        for rules in dict.fromkeys(
            each.rules for each in shown if each.rules and claims.to_compare
        ):
            yield f"Or compare {rules}, which names the {evidence.ties.SIGNERS}."
        if loose := len(claims.links) - claims.accepted:
            yield (
                f"The path to a block is left out for {counted(loose, 'batch')}. The proof does "
                "not show that the ledger accepted those, or when."
            )
        yield from _some(
            [
                f"That the key 0x{key.hex()} is registered to this device is the maker's word."
                for key in claims.unregistered
            ]
        )
        for each in evidence.proof.keys:
            if each.retired and evidence.deeds(each.retired) is None:
                yield f"The maker says that the key 0x{each.public_key.hex()} is no longer in use."
        if evidence.names_unproven:
            yield (
                "The channels' names are the maker's word: the device signed them in an earlier "
                "batch, and the way from that one is not shown."
            )
        if evidence.stated:
            yield (
                "Some times were sent more than once. Whether that corrected or completed a row is "
                "the maker's word: the device signed it before the rows that are shown."
            )
        yield from evidence.ties.CAVEATS if evidence.blocks else ()
        for what, why in self.file.unchecked.items() if self.file else ():
            why = why.replace("not signed", "not signed in these batches")
            yield f"Not checked in the file: {what!r} ({why})."

    def _limits(self, claims: Claims) -> Iterator[str]:
        yield from _some(
            [
                f"What is in the {counted(other.first - one.first - one.count, 'row')} that the "
                f"device signed after the row of {format_time(one.last_ns)} and before that of "
                f"{format_time(other.first_ns)}. They may be of this period."
                for one, other in breaks(self.stretches)
            ]
        )
        yield (
            "Whether the device has other rows in this period: before the first or after the last, "
            "in another stream, or sent later, as a correction is."
        )
        yield "Whether its key was revoked since, or whether its sensor and its clock were right."

    def _commands(self, claims: Claims) -> list[str]:
        proof = claims.evidence.proof
        entries = [each for stream in proof.streams for run in stream.runs for each in run.batches]
        flags = {
            "ledger": proof.ledger,
            "rpc": None if proof.ledger == "fabric" else "URL",
            "option": "profile=FILE" if proof.ledger == "fabric" else None,
            "chain-id": proof.chain_id,
            "contract": proof.contract,
            "device": "0x" + proof.device.hex(),
            "since": format_time(proof.since_ns),
            "until": format_time(proof.until_ns),
            "extent": "all" if proof.since_ns is None and proof.until_ns is None else None,
            "relay": "URL" if any(each.leaves for each in entries) else None,
            "decrypt-with": "KEY" if any(each.secret for each in entries) else None,
        }
        given = " ".join(f"--{name} {value}" for name, value in flags.items() if value is not None)
        return [
            f"sigmote proof check {shlex.quote(self.name)} --csv rows.csv",
            f"sigmote audit rows.csv {given}",
        ]

    def to_json(self) -> dict[str, object]:
        result: dict[str, object] = {"passed": self.passed, "problems": self.faults}
        if not (claims := self.claims):
            return result
        evidence, proof = claims.evidence, claims.evidence.proof
        return result | {
            "device": ids.show(proof.device),
            "ledger": proof.ledger,
            "chain_id": proof.chain_id,
            "contract": proof.contract,
            "period": {"since": format_time(proof.since_ns), "until": format_time(proof.until_ns)},
            **dict(zip(("first", "last"), self.ends, strict=True)),
            "rows": self.rows,
            "rows_outside": self.outside,
            "whole": self.whole,
            "pinned": bool(claims.pins),
            "keys": [f"0x{key.hex()}" for key in claims.signers],
            "batches": len(claims.links),
            "batches_accepted": claims.accepted,
            "names_proven": not evidence.names_unproven,
            "blocks": [
                {
                    "number": number,
                    "hash": each.block.hash,
                    "time": format_time(each.block.time_ns),
                    "signers": list(each.signers),
                }
                for number, each in sorted(evidence.blocks.items())
            ],
            "transactions": [
                {"id": link.transaction, "block": link.act.block, "tied": link.is_tied}
                for link in claims.links
            ],
            "proven": list(self._proven(claims)),
            "to_trust": list(self._trust(claims)),
            "cannot_show": list(self._limits(claims)),
            "commands": self._commands(claims),
            "findings": self.history.tally.to_json()["findings"] if self.history else [],
            "file": self.file.to_json() if self.file else None,
        }
