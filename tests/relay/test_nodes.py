"""The relay behind nodes with their own ways of pricing and refusing."""

import pytest

from sigmote import ethereum
from sigmote.keystore import Key
from sigmote.relay.submitter import Terms
from support.chains import eventually
from support.node_proxy import Error, each_call, proxy
from support.registry import make_rows
from support.relay import chain_of, drain, offer, running, send, started, unfunded, view

GWEI = 10**9


def node_with(site, on_send, **results):
    """`on_send(fields)` may refuse a transaction, or return True to swallow it."""

    def answer(method, params, forward):
        if method == "eth_sendRawTransaction" and on_send(ethereum.decode_transaction(params[0])):
            return "0x" + ethereum.transaction_hash(params[0]).hex()
        return results[method](forward()) if method in results else forward()

    return proxy(site.chain, each_call(answer))


def test_a_wild_tip_is_bounded_and_doubles_as_batches_wait(site, tmp_path):
    (sender,), tips = unfunded(site, "a"), []

    def on_send(fields):
        tips.append(fields["maxPriorityFeePerGas"])
        return tips[-1] < 4 * GWEI

    with (
        node_with(site, on_send, eth_gasPrice=lambda _: hex(250 * GWEI)) as node,
        started(site, tmp_path, node=node, terms=Terms(patience_s=0)) as relay,
    ):
        for data in chain_of(sender, 2):
            offer(relay, sender, data)
            drain(relay)
            assert tips[:3] == [GWEI, 2 * GWEI, 4 * GWEI]
            tips.clear()


def test_an_idle_besu_gets_its_least_price(site, tmp_path):
    (sender,), price = unfunded(site, "a"), int(site.client.eth_gasPrice(), 16) + 1000

    def on_send(fields):
        base = int(site.client.eth_getBlockByNumber("latest", False)["baseFeePerGas"], 16)
        if base + fields["maxPriorityFeePerGas"] < price:
            raise Error("Gas price below configured minimum gas price")

    results = {"eth_gasPrice": lambda _: hex(price), "eth_maxPriorityFeePerGas": lambda _: "0x0"}
    with node_with(site, on_send, **results) as node, started(site, tmp_path, node=node) as relay:
        offer(relay, sender, *chain_of(sender, 1))
        drain(relay)
        assert view(relay, sender) == (1, 1)


@pytest.mark.parametrize(
    "words", ["gas limit reached", "transaction too large", "exceeds max transaction gas limit"]
)
def test_a_load_is_halved_and_a_batch_that_is_too_large_is_split(site, tmp_path, words):
    large, small = unfunded(site, "a", "b")

    def on_send(fields):
        if len(fields["data"]) > 600:
            raise Error(words)

    with node_with(site, on_send) as node, started(site, tmp_path, node=node) as relay:
        offer(relay, large, *chain_of(large, 1, rows=200))
        for data in chain_of(small, 4):
            offer(relay, small, data)
        drain(relay)
        assert (view(relay, large), view(relay, small)) == ((0, 0), (4, 4))
        with running(relay):
            report = send(large, relay.url, tmp_path, make_rows(200), patience_s=0.2)
    assert report.ok and report.transactions > 1


def test_a_transaction_that_the_node_drops_goes_again_before_it_is_outbid(site, tmp_path):
    (sender,), sent = unfunded(site, "a"), []
    with (
        node_with(site, lambda fields: sent.append(fields) or len(sent) == 1) as node,
        started(site, tmp_path, node=node, terms=Terms(patience_s=3600)) as relay,
    ):
        offer(relay, sender, *chain_of(sender, 1))
        drain(relay)
    assert sent[0] == sent[1]


def test_gas_follows_the_estimate_when_it_rises(site, tmp_path):
    (sender,), needed = unfunded(site, "a"), [1]

    def on_send(fields):
        needed.append(8)
        if fields["gas"] < 8 * 40_000:
            raise Error("intrinsic gas too low")

    def estimate(gas):
        return hex(int(gas, 16) * needed[-1])

    with (
        node_with(site, on_send, eth_estimateGas=estimate) as node,
        started(site, tmp_path, site.client.fund(Key.generate()), node) as relay,
        running(relay),
    ):
        offer(relay, sender, *chain_of(sender, 1))
        eventually(lambda: view(relay, sender) == (1, 1))
    assert len(needed) == 3


def test_a_rate_limit_is_waited_out_and_splits_nothing(site, tmp_path):
    senders, sent = unfunded(site, "a", "b"), []

    def on_send(fields):
        sent.append(fields)
        if len(sent) == 1:
            raise Error("rate limit exceeded", -32005)

    with node_with(site, on_send) as node, started(site, tmp_path, node=node) as relay:
        for sender in senders:
            offer(relay, sender, *chain_of(sender, 1))
        drain(relay)
        assert [view(relay, sender) for sender in senders] == [(1, 1)] * 2
    assert sent[0] == sent[1]
