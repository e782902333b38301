"""What the admin's transactions offer, behind nodes that advise badly."""

from dataclasses import replace

import pytest

from sigmote import ethereum, ledgers
from sigmote.ethereum.ledger import account
from support.node_proxy import Error, each_call, proxy

GWEI = 10**9


def offers(site, price, base, pool=lambda offer, forward: forward(), ledger="ethereum"):
    """Those of one change, where a node states these figures and `pool` takes transactions."""
    sent = []

    def answer(method, params, forward):
        if method == "eth_gasPrice":
            return hex(price)
        if method == "eth_getBlockByNumber":
            return forward() | {"baseFeePerGas": hex(base)}
        if method == "eth_sendRawTransaction":
            sent.append(ethereum.decode_transaction(bytes.fromhex(params[0][2:])))
            return pool(sent[-1], forward)
        return forward()

    with (
        proxy(site.chain, each_call(answer)) as node,
        ledgers.connect(replace(site.settings, rpc=(node.url,), ledger=ledger)) as connected,
    ):
        connected.offer_admin(site.chain.admin, None)
    return sent


@pytest.mark.parametrize(
    ("price", "base", "tip"),
    [(1000, 7, 993), (190 * GWEI, GWEI // 10, GWEI), (190 * GWEI, 3 * GWEI, 3 * GWEI), (5, 7, 0)],
)
def test_the_first_tip(price, base, tip):
    class Node:
        def call(self, method, *_):
            return {"eth_gasPrice": hex(price)}.get(method, {"baseFeePerGas": hex(base)})

    expected = {"maxFeePerGas": 2 * base + tip, "maxPriorityFeePerGas": tip}
    assert account.fees(Node(), legacy=False) == expected
    assert account.fees(Node(), legacy=True) == {"gasPrice": min(price, base + tip)}


def test_a_wild_tip_is_bounded(site):
    (sent,) = offers(site, 190 * GWEI, GWEI)
    assert sent["maxPriorityFeePerGas"] == GWEI


def test_the_tip_doubles_while_the_transaction_waits(site, monkeypatch):
    monkeypatch.setattr(account, "PATIENCE_S", 0)

    def pool(offer, forward):
        return forward() if offer["maxPriorityFeePerGas"] == 4 * GWEI else "0x"

    sent = offers(site, 190 * GWEI, GWEI, pool)
    assert [each["maxPriorityFeePerGas"] // GWEI for each in sent[:3]] == [1, 2, 4]
    assert len({each["nonce"] for each in sent}) == 1


def test_a_minimum_price_above_the_bound_is_met(site):
    def pool(offer, forward):
        if offer["gasPrice"] < 5 * GWEI:
            raise Error("Gas price below configured minimum gas price")
        return forward()

    sent = offers(site, 5 * GWEI, 0, pool, "besu")
    assert [each["gasPrice"] // GWEI for each in sent] == [1, 2, 4, 5]
