"""What `Session.export_proof` and `Session.check_proof` do."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sigmote import proof
from sigmote._core import outputs
from sigmote.audit import Audit, Subject, Wishes, export
from sigmote.audit.results import Wording
from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers.base import Readable
from sigmote.proof import claims, document, page
from sigmote.proof.making import Maker
from sigmote.session import archives, auditing, compared, privacy
from sigmote.session.call import Call, Source

_PROOFS = re.compile(re.escape(document.START) + b"|" + page.START.pattern)
_SHOWN_FAULTS = 5


@dataclass(frozen=True)
class Exported:
    path: Path
    size: int
    verdict: proof.Verdict
    """What its reader will be told."""

    def words(self, wording: Wording = str) -> str:
        said = self.verdict
        lines = [
            f"Wrote {self.path}, {self.size:,} bytes. A check of it says this.",
            said.headline(),
        ]
        lines += [wording(fault) for fault in said.faults[:_SHOWN_FAULTS]]
        lines += [said.disclosure()]
        return "\n".join(
            [*lines, wording(f"Anyone can check it with `Session.check_proof({self.path})`.")]
        )

    def to_json(self) -> dict[str, object]:
        return {"output": str(self.path), "bytes": self.size, **self.verdict.to_json()}


def export_proof(call: Call) -> Exported:
    flags, note = call.flags, call.listener.note
    if (path := flags["output"]) is None or str(path) == "-":
        raise InputError("the proof has no file", "give `output=` a name, such as trip.html")
    auditing.check_apart(path, flags["archive"])
    keys, period = privacy.readers(flags["decrypt_with"], call.unlock), archives.period(call)
    with ExitStack() as stack:
        out: Any = stack.enter_context(outputs.replacing(path, _PROOFS, bool(keys)))
        archive, subjects = stack.enter_context(archives.opened(call, keys))
        if len(subjects) != 1:
            raise InputError("a proof is of one device", "name it with `device=`")
        maker = Maker(archive, subjects[0], period, note)
        packed = maker.make(
            flags["include_shared"], flags["include_names"], call.listener.progress
        ).packed()
        verdict = proof.check(document.unpacked(packed))
        if not verdict.claims:
            raise SigmoteError(
                f"the proof would not pass: {verdict.faults[0]}", "see `Session.audit()`"
            )
        if verdict.claims.evidence.unsalted:
            note("Some Merkle batches have no salt, so the rows beside the period may be guessed.")
        content = page.around(packed) if path.suffix.lower() in (".html", ".htm") else packed
        out.buffer.write(content)
    verdict.name = str(path)
    return Exported(path, len(content), verdict)


def check_proof(call: Call, path: Path, source: Source) -> proof.Verdict:
    flags = call.flags
    auditing.check_apart(path, source, flags["csv"])
    pins, content = [*map(claims.pin, flags["trust"] or ())], document.read(path)
    given = document.unpacked(content, str(path))
    wishes = Wishes(
        skip_bad_rows=flags["skip_bad_rows"], accept_corrections=bool(flags["accept_corrections"])
    )
    with ExitStack() as stack:
        rows = stack.enter_context(compared.opened(call, source))

        def compare(batches: Readable, subjects: Sequence[Subject], wishes: Wishes) -> Audit:
            return auditing.of_rows(call, batches, rows, subjects, wishes)

        verdict = proof.check(given, pins, wishes, None if rows is None else compare)
    if verdict.claims and flags["csv"]:
        is_private = any(getattr(each, "secret", None) for each in given.acts())
        with auditing.writing(flags["csv"], is_private) as sheet:
            assert sheet
            with export.table(sheet) as table:
                verdict.replay(table.add)
    verdict.name = str(path)
    verdict.other_page = not (content.startswith(document.START[:2]) or page.is_ours(content))
    return verdict
