"""What `Session.send` does."""

from collections.abc import Iterator, Mapping, Sized
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from sigmote import delivery, ledgers, merkle
from sigmote.errors import InputError, SigmoteError
from sigmote.outbox import Outbox
from sigmote.readings import Readings
from sigmote.rows import Row
from sigmote.session import privacy
from sigmote.session.call import Call, Source
from sigmote.settings.ledger import outbox_path


@dataclass(frozen=True, kw_only=True)
class Sent(delivery.Report):
    outbox: str
    live: bool
    """Whether the input was a stream, which cannot be given again."""


class Undelivered(SigmoteError):
    """Not every row was committed. Those that are pending go with the next `send`."""

    report: Sent


def _policy(flags: Mapping[str, Any]) -> delivery.Policy:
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
    if source is None and not flags["attach"] and not path.exists():
        raise InputError(f"there is no outbox {path} to deliver", "name a FILE, or - to stream")
    policy = _policy(flags)
    with ExitStack() as stack:
        rows = stack.enter_context(call.rows(source))
        if isinstance(rows, Readings):
            live, count = rows.live, rows.count
        else:
            live, count = isinstance(rows, Iterator), len(rows) if isinstance(rows, Sized) else None
        key = call.unlock(flags["key"])
        if flags["merkle"]:
            policy = replace(policy, wrapper=stack.enter_context(merkle.wrapper(key.secret)))
        ledger = stack.enter_context(ledgers.connect(settings))
        store = stack.enter_context(Outbox(path, size=flags["outbox_size"] << 20))
        store.drop_oldest = flags["drop_oldest"] and live
        attached = []
        if flags["attach"]:
            delivery.require_public(ledger, key, store, policy)
            attached = _attach(call)
        run = partial(delivery.send, ledger, key, store, policy=policy, again=flags["again"])
        with call.listener.progress("Sending", count) as advance:
            report = run(rows, live=live, progress=advance, notify=call.listener.note)
            for row in attached:  # Each is an input of its own, to be remembered by itself.
                if not report.problem:
                    report = _sum(report, run([row]))
    return _delivered(Sent(**vars(report), outbox=str(path), live=live))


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
