"""Which rows the Ethereum link reports as delivered, and which as safe to free."""

import pytest

from sigmote import chains
from sigmote._core.native import ffi, lib
from support.chains import Client, eventually
from support.eth_link import link_to
from support.model_node import ModelNode
from support.node_proxy import Error, each_call, proxy
from support.registry import make_rows, site_on

NO_FINAL_BLOCK = [
    Error("finalized block not found"),
    Error("'finalized' tag not supported on pre-merge network"),
    Error("Unknown block", -39001),
    Error("invalid argument 0: hex string without 0x prefix", -32602),
]
PASSING = [
    Error("rate limit exceeded", -32005),
    Error("request timed out", -32002),
    Error("internal error", -32603),
    Error("slow down", 429),
]
ISTANBUL = "0x" + b"ctical byzantine fault tolerance".hex()


@pytest.fixture
def node():
    node = ModelNode()
    node.mine(1000)
    return node


def test_the_final_head_costs_no_round_trip(node):
    with node.linked() as link:
        node.mine(64, rows=5)
        assert link.rows() == (5, 0)
        node.mine()
        node.requests.clear()
        assert link.rows() == (5, 5)
        assert len(node.requests) == 1


def test_an_anchor_outlasts_a_reset_and_needs_no_old_state(node):
    node.final_lag = 300
    node.mine(rows=5)
    with node.linked() as link:
        assert link.rows() == (5, 0)
        kept = ffi.new("sigmote_anchor *", link.native.anchor)
    node.mine(299, rows=2)
    with node.linked() as link:
        link.native.anchor = kept[0]
        assert link.rows() == (7, 0)
        node.mine()
        assert link.rows() == link.rows() == (7, 5)


def test_an_anchor_whose_block_was_replaced_frees_nothing(node):
    node.final_lag = 300
    node.mine(rows=5)
    with node.linked() as link:
        assert link.rows() == (5, 0)
        node.blocks.pop()
        node.mine(200)
        node.mine(150, rows=5)
        assert link.rows() == (5, 0)
        node.mine(300)
        assert link.rows() == (5, 5)


@pytest.mark.parametrize("depth", [3, 200, 5000])
def test_the_last_batch_settles_at_its_depth_whatever_state_is_kept(node, depth):
    with node.linked(depth=depth) as link:
        for rows in (1, 2):
            node.mine(rows=rows)
            assert link.rows() == (0, 0)
        node.mine(depth - 2)
        assert link.rows() == (0, 0)
        node.mine()
        assert link.rows() == (1, 1)
        link.free()
        node.mine()
        assert link.rows() == (3, 3)


def test_a_depth_of_none_frees_rows_at_once(node):
    node.mine(rows=5)
    with node.linked(depth=lib.SIGMOTE_DEPTH_NONE) as link:
        assert link.rows() == (5, 5)


@pytest.mark.parametrize("header", [{"mixHash": ISTANBUL}, {"timestamp": hex(17 * 10**17)}])
def test_qbft_and_raft_are_final_at_once(node, header):
    node.no_final, node.header = NO_FINAL_BLOCK[-1], node.header | header
    node.mine(rows=5)
    with node.linked() as link:
        assert link.rows() == (5, 5)
        node.requests.clear()
        assert link.rows() == (5, 5)
        assert len(node.requests) == 1 and "finalized" not in str(node.requests)


@pytest.mark.parametrize("states", [128, 512])
@pytest.mark.parametrize("error", NO_FINAL_BLOCK)
def test_other_chains_without_a_final_block_take_the_safe_depth(node, error, states):
    node.no_final, node.states = error, states
    node.mine(rows=5)
    with node.linked() as link:
        assert link.rows() == (5, 0)
        node.mine(lib.SIGMOTE_SAFE_DEPTH - 1)
        assert link.rows() == (5, 0)
        node.mine()
        assert link.rows() == (5, 5)


@pytest.mark.parametrize("error", PASSING)
def test_a_passing_error_frees_nothing_and_fails_no_view(node, error):
    node.no_final, node.states = error, 5000
    node.mine(1000, rows=5)
    with node.linked() as link:
        assert link.rows() == (5, 0)
        assert ffi.string(link.native.message) == b""


def test_a_node_that_forgets_its_final_block_is_waited_for(node):
    node.final_lag, node.states = 900, 5000
    node.mine(500, rows=5)
    with node.linked() as link:
        assert link.rows() == (5, 0)
        node.no_final = NO_FINAL_BLOCK[0]
        assert link.rows() == (5, 0)


def test_a_failed_exchange_about_finality_fails_no_view(node):
    node.final_lag = 300
    node.gateway = lambda request, forward: (
        (503, None, {}) if "ByNumber" in str(request) else (200, forward(request), {})
    )
    node.mine(rows=5)
    with node.linked() as link:
        assert link.rows() == (5, 0)


def test_the_owner_is_the_device_of_one_registry(node):
    def owner(**settings):
        with node.linked(**settings) as link:
            assert link.look() == "ok"
            return link.view.owner

    first = owner()
    assert first == owner() != owner(contract="0x" + "22" * 20)
    node.device = b"other"
    assert owner() not in (0, first)
    node.device = b""
    assert owner() == 0


def linked(site, sender, url=None, **settings):
    url, contract = url or site.chain.url, site.settings.contract
    return link_to(url, sender.key, contract, stream=sender.stream, **settings)


@pytest.mark.system
@pytest.mark.parametrize("consensus", ["qbft", "raft"])
def test_goquorum_is_final_at_once(consensus):
    with chains.start(node="goquorum", nodes=1, consensus=consensus) as chain:
        for site in site_on(chain):
            sender = site.device("sensor")
            sender.send(make_rows(3))
            with linked(site, sender) as link:
                assert link.rows() == (3, 3)


@pytest.mark.parametrize("old_state", [True, False])
def test_rows_become_final_on_a_real_node(ethereum_chain, old_state):
    def answer(method, params, forward):
        if method == "eth_call" and params[1] == "finalized" and not old_state:
            raise Error("missing trie node")
        return forward()

    def finalised():
        client.transact(to=sender.key.address, value=1)
        return link.rows() == (3, 3)

    client = Client(ethereum_chain)
    for site in site_on(ethereum_chain):
        sender = site.device("sensor")
        sender.send(make_rows(3))
        landed = int(client.eth_blockNumber(), 16)
        with (
            proxy(ethereum_chain, each_call(answer)) as server,
            linked(site, sender, server.url) as link,
        ):
            assert link.rows()[0] == 3
            eventually(finalised)
        assert int(client.eth_getBlockByNumber("finalized", False)["number"], 16) >= landed
