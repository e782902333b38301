"""The relay's quick ways with the registry give the same as the plain ones."""

from dataclasses import replace

import pytest

from sigmote import batch, ledgers
from sigmote._core.native import Status
from sigmote.ethereum.ledger import contract
from sigmote.ethereum.ledger.finality import block_at
from sigmote.relay import records, submitter, wire
from support.node_proxy import Error, each_call, proxy
from support.relay import chain_of, question, signature, submit_signed, unfunded


def check(site, *, refuses=False):
    active, revoked, silent = senders = unfunded(site, "a", "b", "c")
    batches = [chain_of(each, 1, rows=3)[0] for each in (active, revoked)]
    submit_signed(site, [b + signature(s, b) for s, b in zip(senders, batches, strict=False)])
    site.ledger.revoke(site.chain.admin, [revoked.id])
    expected = [
        (active.id, Status.OK, batch.head_after(batches[0])),
        (revoked.id, Status.REVOKED, batch.head_after(batches[1])),
        (silent.id, Status.OK, batch.Head()),
        records.Record(),
    ]
    questions, calls = [*map(question, senders), wire.Question(b"\xff" * 20, b"\xff" * 16)], []

    def answer(method, params, forward):
        if method == "eth_call":
            calls.append("to" in params[0])
            if refuses and not calls[-1]:
                raise Error("missing to address")
        return forward()

    with (
        proxy(site.chain, each_call(answer)) as node,
        ledgers.connect(replace(site.settings, rpc=(node.url,))) as ledger,
    ):
        reader = records.Records(ledger.rpc, site.settings.contract)
        for _ in range(2):
            assert reader.read(questions * 2, block_at(ledger.rpc, "latest")) == expected * 2
        assert calls == ([False] + [True] * 16 if refuses else [False] * 2)
        before = block_at(ledger.rpc, ledger.keys()[0].added.block - 2)
        assert reader.read(questions * 2, before) == [records.Record()] * 8


@pytest.mark.parametrize("refuses", [False, True])
def test_standings_come_together_or_else_singly(site, refuses):
    check(site, refuses=refuses)


@pytest.mark.parametrize("count", [1, 2, 70])
def test_a_transactions_data_is_what_the_codec_makes(count):
    entries = [bytes([size]) * size for size in range(31, 31 + count)]
    assert submitter.call_data(entries) == contract.encode("submitSigned", entries)


@pytest.mark.system
def test_standings_come_together_from_geth(geth, site):
    check(site)
