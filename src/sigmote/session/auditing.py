"""What `Session.audit` and `Session.scan` do."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO

from sigmote import audit, sealed
from sigmote._core import outputs
from sigmote.audit import Audit, Subject, asked, export, fleet, report, revisions
from sigmote.audit.device import Watcher, during
from sigmote.audit.history import Span, within
from sigmote.audit.results import Wording
from sigmote.audit.timeline import Times
from sigmote.blocks import Table
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import Readable
from sigmote.readings import Readings
from sigmote.session import archives, behind, compared, privacy
from sigmote.session.call import Call, Source, reading_options

_SHOWN_FINDINGS = 20
_EXPORTS = re.compile(export.START.pattern + b"|" + report.START.pattern)


class Verdict(Audit):
    """It is true only if it passed, and prints as the command's words."""

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.words()

    def words(self, wording: Wording = str) -> str:
        return "\n".join([*self.summary(wording), *report.conclusion(self, wording)])

    @property
    def proven(self) -> bool:
        """Rows given up or undone are part of the history, and reading of them is no failure."""
        return not (self.tally.counts["unproven"] or self.tally.counts["missing"])

    def summary(self, wording: Wording = str) -> Iterator[str]:
        """The first findings, and the counts."""
        tally = self.tally
        yield from (str(each.worded(wording)) for each in tally.findings[:_SHOWN_FINDINGS])
        if more := tally.omitted + sum(each.count for each in tally.findings[_SHOWN_FINDINGS:]):
            yield wording(f"... and {more:,} more rows; the JSON and `html=` list more of them")
        yield ", ".join(f"{name} {count:,}" for name, count in tally.totals().items())


class WrongKey(InputError):
    """Keys that open only some of a fleet's batches are no mistake. Keys that open none are."""

    verdict: Verdict


def verdict_of(result: Audit, keys: Sequence[Key]) -> Verdict:
    verdict = Verdict(**vars(result))
    wanted = {name for device in result.devices for name in device.sealed_to}
    given = {sealed.key_id(key.public_key) for key in keys}
    if given and wanted and not given & wanted:
        error = WrongKey(
            f"wrong key: the rows are sealed to key {', '.join(sorted(wanted)[:5])}, and "
            f"`decrypt_with=` gave {', '.join(sorted(given))}",
            "pass the key that `encrypt_to=` named",
        )
        error.verdict = verdict
        raise error
    return verdict


def writing(place: Path | IO[str] | None, private: bool) -> AbstractContextManager[IO[str] | None]:
    """For an export or a report. One that shows sealed rows must be `private`."""
    if not isinstance(place, Path):
        return nullcontext(place)
    if str(place) == "-":
        raise InputError("- is no file to write", "name one, or pass an open file")
    return outputs.replacing(place, _EXPORTS, private)


def check_apart(*places: object) -> None:
    names = (os.fspath(each) for each in places if isinstance(each, str | os.PathLike))
    paths = [os.path.realpath(name) for name in names if name != "-"]
    if len(set(paths)) < len(paths):
        raise InputError("FILE, the archive and each output must be different files", "rename one")


@contextmanager
def progress(call: Call, subjects: Sequence[Subject], *others: Watcher) -> Iterator[Watcher]:
    with call.listener.progress("Reading the ledger", sum(s.size for s in subjects)) as advance:
        done = 0

        def watch(span: Span) -> None:
            nonlocal done
            advance(done := done + span.count)
            for other in others:
                other(span)

        yield watch


def prove(call: Call, source: Source, *watchers: Watcher) -> Verdict:
    flags = call.flags
    check_apart(source, flags["html"], flags["csv"], flags["archive"])
    if flags["scheduler"] and source is not None and flags.given("scheduler"):
        raise InputError("`scheduler=` is for a fleet's history", "leave it or FILE out")
    if flags["scheduler"] and source is None and flags["decrypt_with"]:
        raise InputError("`scheduler=` would send the key of `decrypt_with=` away", "leave one out")
    keys = privacy.readers(flags["decrypt_with"], call.unlock)
    wishes = _wishes(call)
    with ExitStack() as stack:
        page, sheet = (stack.enter_context(writing(flags[n], bool(keys))) for n in ("html", "csv"))
        rows = stack.enter_context(compared.opened(call, source))
        seen = behind.recall(call.settings) if rows is None else None
        ledger, subjects = stack.enter_context(archives.opened(call, keys))
        if rows is None:
            name, result = None, _of_ledger(call, ledger, subjects, wishes, watchers)
            if seen and result.is_whole:
                behind.check(seen, ledger, ledger.basis)
        else:
            name = (
                rows.name
                if isinstance(rows, Readings)
                else str(source)
                if isinstance(rows, Path)
                else "rows"
            )
            with progress(call, subjects, *watchers) as watcher:
                result = of_rows(call, ledger, rows, subjects, wishes, watcher)
        result.basis = ledger.basis
        verdict = verdict_of(result, keys)
        verdict.check_limits()
        _check_attachments(call, ledger, verdict)
        if page:
            words, carrier = call.listener.wording, ledger.transaction
            page.writelines(
                report.page(verdict, ledger.settings, result.wishes, name, words, carrier)
            )
        if sheet:
            _export(call, ledger, verdict, sheet)
    return verdict


def _wishes(call: Call) -> audit.Wishes:
    flags = call.flags
    every = flags["expect_every"]
    return audit.Wishes(
        flags["late"] * 10**9,
        flags["html"] is not None,
        flags["skip_bad_rows"],
        archives.period(call),
        bool(flags["accept_corrections"]),
        None if every is None else asked.interval(every),
        tuple(dict.fromkeys(map(asked.Limit.parse, flags["limit"] or ()))),
    )


def of_rows(
    call: Call,
    ledger: Readable,
    rows: Source,
    subjects: Sequence[Subject],
    wishes: audit.Wishes,
    watcher: Watcher = lambda span: None,
) -> Audit:
    how = subjects, wishes, call.flags.get("extent", "batches"), watcher
    if isinstance(rows, Path):
        return audit.of_export(ledger, rows, *how)
    numbered = rows if isinstance(rows, Readings | Table) else enumerate(rows, 1)
    with audit.of_file(ledger, numbered, *how) as result:
        frame = result.comparisons[0].frame
        frame.unchecked = dict(_passed_over(call, isinstance(rows, Readings))) | frame.unchecked
        return result


def _passed_over(call: Call, is_file: bool) -> Iterator[tuple[str, str]]:
    """What the flags keep from the comparison, and so could hide an edit in."""
    options = reading_options(call.flags)
    if options.digits:
        yield f"digits after the first {options.digits}", "rounded by this audit"
    for name in () if is_file else options.ignore:  # A file's note names them.
        yield name, "left out of this audit"
    for mark in options.missing:
        yield mark, "read as an empty cell by this audit"


def _of_ledger(
    call: Call,
    ledger: Readable,
    subjects: Sequence[Subject],
    wishes: audit.Wishes,
    watchers: Sequence[Watcher],
) -> Audit:
    scheduler, workers = call.flags["scheduler"], call.flags["workers"]
    ledger = during(ledger, wishes.period, subjects[0].readers if subjects else ())
    if (len(subjects) > 1 or scheduler) and not watchers:
        with call.listener.progress("Auditing the fleet", sum(s.size for s in subjects)) as advance:
            audits = fleet.audit_fleet(ledger, subjects, wishes, scheduler, workers, advance)
    else:
        with progress(call, subjects, *watchers) as watcher:
            audits = [audit.audit_device(ledger, each, wishes, watcher) for each in subjects]
    return replace(Audit.of_ledger(audits), wishes=wishes)


def _check_attachments(call: Call, ledger: Readable, result: Audit) -> None:
    total, url = sum(device.attachments for device in result.devices), call.flags["ipfs"]
    if total and not url:
        call.listener.note(
            f"Attachments not checked: {total:,}. `ipfs=URL` fetches and checks them."
        )
    elif url:
        from sigmote import ipfs, transport
        from sigmote.audit import attachments

        with (
            ipfs.Node(url, transport.Options(allow_http=call.settings.allow_http)) as node,
            call.listener.progress("Fetching attachments", None) as advance,
        ):
            attachments.check(ledger, result, node, advance)
        good = sum(device.attachments_verified for device in result.devices)
        if total := sum(device.attachments for device in result.devices):
            call.listener.note(f"Attachments fetched and proven: {good:,} of {total:,}.")


def _export(call: Call, ledger: Readable, result: Audit, out: IO[str]) -> None:
    """Reads the same rows again, rather than keep them from the audit."""
    subjects = [device.subject for device in result.devices]
    fates = result.fates if result.comparison else None
    with (
        export.table(out, fates, result.wishes.period) as table,
        progress(call, subjects, table.add) as watcher,
    ):
        for device in result.devices:
            period, subject = device.wishes.period, device.subject
            source = during(ledger, period, subject.readers)
            spans = subject.spans(source)
            if device.tally.counts["repeats"] or result.tally.counts["corrections"]:
                revised = revisions.find(subject.spans(source), Times.of(period))
                spans = revisions.apply(spans, revised)
            for span in within(spans, period):
                watcher(span)
