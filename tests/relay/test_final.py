"""The relay keeps a batch until it is final, and sends it again if it is undone."""

from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sigmote import batch
from sigmote._core.native import ffi, lib
from sigmote.ethereum.ledger import contract, finality
from sigmote.keystore import Key
from sigmote.relay.limits import Limits
from support.chains import eventually
from support.node_proxy import Error, each_call, proxy
from support.registry import make_rows
from support.relay import (
    ask,
    chain_of,
    drain,
    final_view,
    offer,
    question,
    running,
    started,
    unfunded,
    view,
)


@contextmanager
def slow_node(site, states=None, **block_fields):
    """Its `final` height is the test's to set, and None stands for no such tag. It may keep the
    state of only the newest blocks. A height in `renamed` has come to name another block."""
    facts = SimpleNamespace(final=0, renamed=set())

    def answer(method, params, forward):
        if method == "eth_getBlockByNumber":
            if params[0] == "finalized" and facts.final is None:
                raise Error("invalid argument 0: hex string without 0x prefix", -32602)
            block = forward(hex(facts.final), False) if params[0] == "finalized" else forward()
            moved = params[0] in map(hex, facts.renamed)
            return block | block_fields | ({"hash": "0x" + "11" * 32} if moved else {})
        if method == "eth_call" and states and params[1] != "latest":
            height = int(site.client.eth_getBlockByNumber(params[1], False)["number"], 16)
            if height <= site.ledger.rpc.height() - states:
                raise Error("missing trie node")
        return forward()

    with proxy(site.chain, each_call(answer)) as server:
        facts.url = server.url
        yield facts


def mine(site, relay, sender, blocks=1):
    for _ in range(blocks):
        site.client.fund(Key.generate(), 1)
    height = site.ledger.rpc.height()
    eventually(lambda: relay.chain.standing(question(sender)).height == height)
    relay.submitter.step()
    return height


def commit(relay, sender, *batches):
    assert {offer(relay, sender, data) for data in batches} == {"ok"}
    drain(relay)


@pytest.mark.parametrize("states", [None, 1])
def test_batches_stay_until_their_block_is_final_and_take_no_place(site, tmp_path, states):
    (sender,) = unfunded(site, "a")
    one, two = chain_of(sender, 2)
    with (
        slow_node(site, states) as node,
        started(site, tmp_path, node=node, limits=Limits(queued=1)) as relay,
    ):
        commit(relay, sender, one)
        first = site.ledger.rpc.height()
        commit(relay, sender, two)
        assert (final_view(relay, sender), view(relay, sender)) == ((2, 2, 0), (2, 2))
        assert len(relay.store.queued()) == 2
        node.final = first
        mine(site, relay, sender)
        assert (final_view(relay, sender), len(relay.store.queued())) == ((2, 2, 1), 1)
        node.final = first + 1
        mine(site, relay, sender)
        assert (final_view(relay, sender), relay.store.queued()) == ((2, 2, 2), [])


def test_a_head_seen_in_a_block_that_was_replaced_is_not_final(site, tmp_path):
    (sender,) = unfunded(site, "a")
    with slow_node(site, 1) as node, started(site, tmp_path, node=node) as relay:
        commit(relay, sender, *chain_of(sender, 1))
        node.final = site.ledger.rpc.height()
        node.renamed.add(node.final)
        seen_again = mine(site, relay, sender)
        assert final_view(relay, sender) == (1, 1, 0)
        node.final = seen_again
        mine(site, relay, sender)
        assert final_view(relay, sender) == (1, 1, 1)


@pytest.mark.parametrize("depth", [0, 4])
def test_an_explicit_depth_needs_no_old_state_and_no_tag(site, tmp_path, depth):
    (sender,) = unfunded(site, "a")
    with (
        slow_node(site, 2) as node,
        started(site, tmp_path, node=node, confirmations=depth) as relay,
    ):
        offer(relay, sender, *chain_of(sender, 1))
        relay.submitter.step()
        mine(site, relay, sender, 0)
        for _ in range(depth):
            assert final_view(relay, sender) == (1, 0, 0)
            mine(site, relay, sender)
        assert (final_view(relay, sender), relay.store.queued()) == ((1, 1, 1), [])


@pytest.mark.parametrize(
    ("fields", "depth"),
    [
        ({"mixHash": "0x63746963616c2062797a616e74696e65206661756c7420746f6c6572616e6365"}, 0),
        ({"timestamp": hex(1_700_000_000 * 10**9)}, 0),
        ({}, 3),
    ],
)
def test_without_a_tag_the_kind_of_chain_decides(site, tmp_path, monkeypatch, fields, depth):
    monkeypatch.setattr(finality, "SAFE_DEPTH", 3)
    (sender,) = unfunded(site, "a")
    with slow_node(site, **fields) as node, started(site, tmp_path, node=node) as relay:
        node.final = None
        commit(relay, sender, *chain_of(sender, 1))
        for _ in range(depth):
            assert final_view(relay, sender) == (1, 1, 0)
            mine(site, relay, sender)
        assert final_view(relay, sender) == (1, 1, 1)


def test_a_tag_that_fails_once_does_not_give_way_to_a_depth(site, tmp_path, monkeypatch):
    monkeypatch.setattr(finality, "SAFE_DEPTH", 1)
    (sender,) = unfunded(site, "a")
    with slow_node(site) as node, started(site, tmp_path, node=node) as relay:
        commit(relay, sender, *chain_of(sender, 1))
        node.final = None
        mine(site, relay, sender, 2)
        assert final_view(relay, sender) == (1, 1, 0)


def observed(site, sender, **changes):
    with (
        type(site.ledger)(replace(site.settings, **changes)).link(sender.key, 0) as link,
    ):
        found, confirmed = ffi.new("sigmote_view *"), ffi.new("sigmote_head *")
        arguments = (link.pointer, found, 0, sender.stream, confirmed)
        (status,) = eventually(
            lambda: {link.pointer.ops.observe(*arguments)} - {lib.SIGMOTE_PENDING}
        )
        assert status == lib.SIGMOTE_OK
        return found


def test_the_link_reports_finality_and_the_owner_that_a_node_would(site, tmp_path):
    sender, other = unfunded(site, "a", "b")
    with slow_node(site) as node, started(site, tmp_path, node=node) as relay:
        sequel = batch.Header(lib.SIGMOTE_BATCH_SEQUEL, sender.stream, batch.Head(), 1)
        commit(relay, sender, sequel.encode() + bytes(24))
        found = observed(site, sender, relay=(relay.url,))
        assert (found.settled.next, found.undoable, found.finalized.next) == (1, True, 0)
        assert found.owner == observed(site, sender).owner != observed(site, other).owner
        assert not observed(site, replace(sender, key=Key.generate()), relay=(relay.url,)).owner


@pytest.mark.system
@pytest.mark.parametrize("restart", [False, True])
def test_what_was_acknowledged_and_undone_goes_again_unasked(anvil, site, tmp_path, restart):
    (sender,), payer = unfunded(site, "a"), site.client.fund(Key.generate())
    batches, before = chain_of(sender, 3, rows=2), site.client.evm_snapshot()

    def recover(relay):
        eventually(lambda: relay.chain.standing(question(sender)).latest.next == 0)
        # A device that has freed its rows must not see the head go back.
        assert ask(relay, sender, 2, sender.stream)[1] == lib.SIGMOTE_ERR_BUSY
        rival = batch.encode(sender.stream, batch.Head(), make_rows(1))
        assert offer(relay, sender, rival) == "ok"
        with running(relay):
            eventually(site.ledger.streams)

    with started(site, tmp_path, payer) as relay:
        commit(relay, sender, *batches)
        assert view(relay, sender) == (6, 6)
        site.client.evm_revert(before)
        if not restart:
            recover(relay)
    if restart:
        with started(site, tmp_path, payer) as relay:
            recover(relay)
    assert [each.batch for each in site.ledger.history(*site.ledger.streams())] == batches


def test_it_knows_who_seals_by_its_queue_and_by_the_ledger(site, tmp_path):
    direct, clear, (queued,) = site.device("a"), site.device("b"), unfunded(site, "c")

    def sealed(sender):
        return batch.Header(batch.SEALED, sender.stream, sender.head, 1).encode() + bytes(99)

    def answers(relay):
        return [ask(relay, each, 4)[1:] for each in (direct, clear, queued)]

    no, yes = b"\0\0", b"\0\1"
    clear.send(make_rows(1))
    with started(site, tmp_path) as relay:
        assert answers(relay) == [no, no, no]
        assert direct.submit(sealed(direct)) and offer(relay, queued, sealed(queued)) == "ok"
        assert answers(relay) == [yes, no, yes]
        drain(relay)
        assert answers(relay) == [yes, no, yes]
    first_blocks = []

    def spy(method, params, forward):
        if method == "eth_getLogs" and params[0]["topics"] == [contract.topic("Committed")]:
            first_blocks.append(int(params[0]["fromBlock"], 16))
        return forward()

    read = site.ledger.rpc.height()
    assert clear.submit(sealed(clear))
    with proxy(site.chain, each_call(spy)) as node, started(site, tmp_path, node=node) as relay:
        assert answers(relay) == [yes, yes, yes]
    assert first_blocks == [read + 1]


@pytest.mark.parametrize("from_the_start", [False, True])
def test_a_node_that_drops_logs_cannot_say_that_nothing_is_sealed(
    site, tmp_path, monkeypatch, from_the_start
):
    monkeypatch.setattr("sigmote.relay.sealed._KEPT_BLOCKS", 0)
    sender, dropping = site.device("a"), [from_the_start]

    def answer(method, params, forward):
        return [] if method == "eth_getLogs" and dropping[-1] else forward()

    with proxy(site.chain, each_call(answer)) as node, started(site, tmp_path, node=node) as relay:
        assert ask(relay, sender, 4)[2] == 2 * from_the_start
        dropping.append(True)
        sender.send(make_rows(1))
        assert ask(relay, sender, 4)[2] == 2


def test_the_link_falls_back_with_a_relay_that_knows_no_finality(site, tmp_path, monkeypatch):
    monkeypatch.setattr("sigmote.relay.wire._OBSERVE", {lib.SIGMOTE_RELAY_OBSERVE: False})
    (sender,) = unfunded(site, "a")
    with slow_node(site) as node, started(site, tmp_path, node=node) as relay:
        commit(relay, sender, *chain_of(sender, 1))
        found = observed(site, sender, relay=(relay.url,))
    assert (found.settled.next, found.undoable, found.owner) == (1, False, 0)


def test_the_links_init_tells_mistakes_apart():
    link, key, buffer = (
        ffi.new("sigmote_relay_link *"),
        ffi.new("sigmote_key *"),
        ffi.new("uint8_t[9]"),
    )
    never_set_up = ffi.new("sigmote_endpoint *")
    whole = {"key": key, "endpoints": never_set_up, "buffer": buffer}

    def init(**changes):
        fields = {"chain_id": 1, "endpoint_count": 1, "buffer_size": 9} | whole | changes
        return lib.sigmote_relay_link_init(link, ffi.new("sigmote_relay_link_config *", fields))

    assert init() == lib.SIGMOTE_ERR_ENDPOINT
    assert {init(**{name: ffi.NULL}) for name in whole} == {lib.SIGMOTE_ERR_ARGUMENT}
    assert lib.sigmote_relay_link_init(link, ffi.NULL) == lib.SIGMOTE_ERR_ARGUMENT
