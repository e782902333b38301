"""A lone node that has stopped at an old block, and does not say so."""

import time

import pytest

import sigmote
from sigmote import keystore
from sigmote.errors import SigmoteError
from support.node_proxy import each_call, proxy
from support.registry import make_rows, site_on


@pytest.fixture(scope="module")
def filled(embedded):
    for site in site_on(embedded):
        while site.ledger.rpc.height() <= 16:
            site.device(f"d{site.ledger.rpc.height()}")
        site.device("a").send(make_rows(2))
        yield site


def audit(site, age_s=0, pace_s=12, pending=1, nodes=1, **header):
    head, made = site.ledger.rpc.height(), int(time.time()) - age_s

    def answer(method, params, forward):
        if method != "eth_getBlockByNumber":
            return forward()
        if params[0] == "pending":
            return {"number": hex(head + pending)}
        block = forward()
        return (
            block | header | {"timestamp": hex(made - pace_s * (head - int(block["number"], 16)))}
        )

    with (
        proxy(site.chain, each_call(answer)) as one,
        proxy(site.chain, each_call(answer)) as other,
        sigmote.connect(rpc=[one.url, other.url][:nodes], contract=site.settings.contract) as s,
    ):
        return s.audit(workers=1)


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        ({"pending": 9}, "its own pending block is"),
        ({"age_s": 10800, "transactions": []}, "3 hours old, on a chain with a block every 12 s"),
    ],
)
def test_it_is_refused_unless_a_second_node_agrees(filled, state, cause):
    with pytest.raises(SigmoteError, match=f"is behind, at block .*{cause}"):
        audit(filled, **state)
    assert audit(filled, nodes=2, **state)


@pytest.mark.parametrize(
    "state",
    [{}, {"pace_s": 1, "transactions": []}, {"pace_s": 3600 * 3, "transactions": []}],
    ids=["blocks on demand", "a burst by hand", "a slow chain"],
)
def test_an_idle_chain_passes_with_its_age(filled, state):
    verdict = audit(filled, age_s=3 * 86400, **state)
    assert verdict
    assert "That block is 3 days old" in str(verdict)


def test_a_chain_in_step_needs_no_such_words(filled):
    assert " old" not in str(audit(filled, age_s=20, transactions=[]))


def test_the_outbox_of_the_settings_knows_of_a_later_device(site, tmp_path, monkeypatch):
    early = hex(site.ledger.rpc.height())
    keystore.save(key := tmp_path / "late.json", site.device("late").key, "")
    for name, value in (site.env | {"SIGMOTE_KEY": str(key)}).items():
        monkeypatch.setenv(name, value)

    def frozen(method, params, forward):
        tagged = method == "eth_getBlockByNumber" and params[0] in ("latest", "pending")
        return forward(early, False) if tagged else forward()

    with sigmote.connect() as session, proxy(site.chain, each_call(frozen)) as node:
        session.send(make_rows(2))
        assert session.audit()
        with pytest.raises(SigmoteError, match=r"is behind.* 0 of the 2 that .*late\.outbox saw"):
            session.audit(rpc=node.url, archive=tmp_path / "new.archive")
        with pytest.raises(SigmoteError, match=r"is behind.* which the archive"):
            session.audit(rpc=node.url)
        for other in site_on(site.chain):
            assert session.audit(contract=other.settings.contract)
