"""What `Session.send` does."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from sigmote import delivery, ledgers, merkle
from sigmote.blocks import Spool
from sigmote.delivery import locks
from sigmote.delivery.inputs import Whole
from sigmote.delivery.intake import Wishes
from sigmote.delivery.sender import send_each
from sigmote.errors import InputError, SigmoteError
from sigmote.outbox import Outbox
from sigmote.readings import Readings
from sigmote.rows import Row
from sigmote.session import privacy
from sigmote.session.call import Call, Listener, Source, open_file, reading_options
from sigmote.settings.ledger import outbox_path


@dataclass(frozen=True, kw_only=True)
class Sent(delivery.Report):
    outbox: str
    live: bool
    """Whether the input was a stream, which cannot be given again."""


class Undelivered(SigmoteError):
    """Not every row was committed. Those that are pending go with the next `send`."""

    report: Sent


def policy_of(flags: Mapping[str, Any]) -> delivery.Policy:
    alike = ("rows_per_tx", "window", "confirmations", "second_opinion", "gather_rows", "in_clear")
    return delivery.Policy(
        **{name: flags[name] for name in alike},
        text=flags["text"],
        fee_cap=round(flags["fee_cap"] * 10**9),
        gather_s=flags["gather_seconds"],
        patience_s=flags["patience"],
        timeout_s=flags["timeout"],
        wait_s=flags["wait"],
        encrypt_to=privacy.recipient(flags["encrypt_to"]),
    )


def send(call: Call, source: Source) -> Sent:
    flags, settings = call.flags, call.settings
    if flags["key"] is None:
        raise InputError("no key was named", "pass `key=FILE`, made by `keystore.save(FILE)`")
    if flags["merkle"] and (flags["encrypt_to"] or not settings.relay):
        raise InputError(
            "`merkle=True` leaves clear rows with a relay", "give `relay=`, and no `encrypt_to=`"
        )
    path = outbox_path(flags["outbox"], settings.key)
    if source is None and not (flags["attach"] or flags["again"] or path.exists()):
        raise InputError(f"there is no outbox {path} to deliver", "name a FILE, or - to stream")
    wishes = Wishes(flags["again"], flags["correct"], tuple(flags["series"] or ()))
    # The settings may name the reader's key for audits, so it is opened only if it is needed.
    readers = flags["decrypt_with"] and partial(privacy.readers, flags["decrypt_with"], call.unlock)
    former = locks.finder([Path(each).parent for each in (path, settings.key) if each], call.unlock)
    policy = replace(policy_of(flags), readers=readers or None, former_key=former)
    inputs = _Inputs(call, source)
    with ExitStack() as stack:
        each = stack.enter_context(closing(inputs.opened()))
        first = list(islice(each, 1))  # A bad input is refused before anything else is touched.
        if flags["merkle"]:
            policy = replace(policy, wrapper=stack.enter_context(merkle.wrapper()))
        key = call.unlock(flags["key"])
        ledger = stack.enter_context(ledgers.connect(settings))
        store = stack.enter_context(Outbox(path, size=flags["outbox_size"] << 20))
        store.drop_oldest = flags["drop_oldest"] and inputs.live and not inputs.several
        attached = []
        if flags["attach"]:
            delivery.require_public(ledger, key, store, policy)
            attached = _attach(call)
        given, notify = None if source is None else chain(first, each), call.listener.note
        refused = inputs.refuse if inputs.several else None
        with call.listener.progress("Sending", inputs.count) as advance:
            report = send_each(ledger, key, store, given, policy, wishes, advance, notify, refused)
            if attached and not report.problem:
                later = delivery.send(ledger, key, store, attached, policy, again=wishes.again)
                report = _sum(report, later)
    inputs.check(report)
    return _delivered(Sent(**vars(report), outbox=str(path), live=inputs.live))


class _Inputs:
    """Of several files only one is open at a time, and one that is refused stops no other."""

    def __init__(self, call: Call, source: Source) -> None:
        listed = isinstance(source, list | tuple) and bool(source)
        paths = listed and all(isinstance(each, str | PathLike) for each in source)
        self._call, self._sources = call, source if paths else [source] * (source is not None)
        self.several, self.live = len(self._sources) > 1, False
        self.count: int | None = None
        self._refused: list[InputError] = []

    def opened(self) -> Generator[Whole | Iterable[Row], None, None]:
        for source in self._sources:
            with ExitStack() as stack:
                try:
                    yield self._open(stack, source)
                except InputError as error:
                    if not self.several:
                        raise
                    self.refuse(error)

    def _open(self, stack: ExitStack, source: Source) -> Whole | Iterable[Row]:
        call = self._call
        if isinstance(source, str | PathLike):
            options = replace(reading_options(call.flags), hold_back=True)
            quiet = Listener(call.listener.note) if self.several else call.listener
            source = stack.enter_context(open_file(source, options, quiet))
        rows: Iterable[Row] = stack.enter_context(call.rows(source))
        if rows.live if isinstance(rows, Readings) else isinstance(rows, Iterator):
            self.live = True
            return rows
        whole = Whole(rows, stack.enter_context(closing(Spool())))
        self.count = None if self.several else whole.count
        return whole

    def refuse(self, error: InputError) -> None:
        for earlier in self._refused[-1:]:
            self._call.listener.note(f"Refused: {earlier}")
        self._refused.append(error)

    def check(self, report: delivery.Report) -> None:
        """Raises the last refusal, if there was one."""
        for error in self._refused[-1:]:
            self._call.listener.note(
                f"{len(self._refused):,} of {len(self._sources):,} files were refused. Of the "
                f"others' {report.rows:,} rows, {report.committed:,} are committed."
            )
            raise error


def _sum(one: delivery.Report, later: delivery.Report) -> delivery.Report:
    counts = {k: v + getattr(later, k) for k, v in asdict(one).items() if isinstance(v, int)}
    return replace(later, **counts)


def _attach(call: Call) -> list[Row]:
    from sigmote import ipfs, transport
    from sigmote.delivery import attachments

    files, url = call.flags["attach"], call.flags["ipfs"]
    if url is None:
        raise InputError("`attach=` needs `ipfs=URL`", "`chains.start(node=kubo)` starts a node")
    # The ledger's authorization and certificates are not for this node.
    options = transport.Options(allow_http=call.settings.allow_http)
    with call.listener.progress("Storing on IPFS", sum(f.stat().st_size for f in files)) as advance:
        rows = attachments.store(url, files, call.flags["timeout"], advance, options)
    for file, row in zip(files, rows, strict=True):
        call.listener.note(f"{file} is stored as {ipfs.Cid(row.attachment)}")
    return rows


def _delivered(report: Sent) -> Sent:
    if report.ok:
        return report
    error = Undelivered(
        report.problem
        or f"{report.lost:,} rows were lost and {report.set_aside:,} set aside; "
        f"`outbox.Outbox({report.outbox})` shows why"
    )
    error.report = report
    if report.pending:
        error.add_note(f"{report.pending:,} rows are pending in {report.outbox}. send() resumes.")
    raise error
