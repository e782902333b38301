"""No verdict rests on a node that cannot show the whole history, or on nodes that differ."""

import json
from dataclasses import replace

import pytest

from sigmote import batch, ledgers, merkle
from sigmote.devices import doctor
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger import contract
from sigmote.keystore import Key
from sigmote.ledgers import reader
from sigmote.ledgers.base import NewKey
from support.chains import system
from support.node_proxy import Error, each_call, proxy, rewriting
from support.registry import make_rows, released_site_on, site_on


def fill(site):
    """Three devices, of which the second has a new key and the third has come last."""
    site.first = site.ledger.rpc.height()
    site.a, site.b = site.device("a"), site.device("b")
    site.a.send(make_rows(6), per_batch=2)
    site.b.send(make_rows(2))
    site.rotate(site.b)
    site.early = site.ledger.rpc.height()
    site.c = site.device("c")
    site.c.send(make_rows(2))
    return site


@pytest.fixture(scope="module")
def filled(embedded):
    """Without a census, which would show most faults before any other check did."""
    yield from map(fill, released_site_on(embedded))


@pytest.fixture(scope="module", params=["embedded", *map(system, ["anvil", "geth", "quorum"])])
def proving(request):
    """On a node that has eth_getProof."""
    yield from map(fill, released_site_on(request.getfixturevalue(request.param)))


def read(site, *urls):
    settings = replace(site.settings, rpc=urls or site.settings.rpc)
    with ledgers.connect(settings) as ledger, ledger.pinned() as basis:
        history = [each for stream in ledger.streams() for each in ledger.history(stream)]
        return basis, ledger.keys(), history


@pytest.fixture
def on_anvil(anvil):
    yield from site_on(anvil)


@pytest.mark.system
@pytest.mark.parametrize("has_sent", [True, False])
def test_a_block_that_anvil_makes_meanwhile_is_no_fault(on_anvil, has_sent):
    site, device = on_anvil, on_anvil.device("a")
    if has_sent:
        device.send(make_rows(2))
    before, tip, raced = read(site)[1:], hex(site.ledger.rpc.height()), []
    selector = contract.encode(*["standing", bytes(20), bytes(16)] if has_sent else ["census"])[:4]

    def answer(method, params, forward):
        if method == "eth_call" and selector.hex() in params[0]["data"] and not raced:
            raced.append(params[1])
            device.send(make_rows(4)[2:])
            return forward(params[0], "latest")
        return forward()

    with proxy(site.chain, each_call(answer)) as node:
        assert read(site, node.url)[1:] == before
    assert raced == [tip]


def without(unwanted):
    return rewriting("eth_getLogs", lambda logs: [log for log in logs if not unwanted(log)])


def no_proofs(answer):
    def outer(request, forward):
        asks = isinstance(request, dict) and request["method"] == "eth_getProof"
        return (403, b"") if asks else answer(request, forward)

    return outer


def event(name, device):
    topics = [contract.topic(name), contract.id_topic(device.id)]
    return lambda log: log["topics"][:2] == topics


def batch_at(site, first):
    def is_it(log):
        is_batch = event("Committed", site.a)(log)
        return (
            is_batch
            and batch.read_header(contract.fields("Committed", log)["batch"]).first == first
        )

    return is_it


def stopped_at(height):
    def answer(method, params, forward):
        if method == "eth_getBlockByNumber" and params[0] in ("latest", "pending"):
            return forward(hex(height), False)
        if method == "eth_getBlockByNumber" and int(params[0], 16) > height:
            return None
        return forward()

    return each_call(answer)


FAULTS = {
    "no logs": (lambda s: without(lambda log: True), "no log of the registry's creation"),
    "old ones dropped": (
        lambda s: without(lambda log: int(log["blockNumber"], 16) <= s.early),
        "no log of the registry's creation",
    ),
    "twice": (lambda s: rewriting("eth_getLogs", lambda logs: logs + logs), "twice"),
    "a key": (lambda s: without(event("KeyAdded", s.a)), "the log that adds a key"),
    "a retirement": (lambda s: without(event("KeyRetired", s.b)), "lack a change of keys"),
    "a batch": (lambda s: without(batch_at(s, 2)), "leaves out sequence numbers 2 to 3"),
    "the last batch": (lambda s: without(batch_at(s, 4)), "leaves out sequence numbers 4 to 5"),
    "syncing": (
        lambda s: each_call(
            lambda method, _, forward: (
                {"currentBlock": "0x9", "highestBlock": "0x63"}
                if method == "eth_syncing"
                else forward()
            )
        ),
        "behind, at block 9 of 99",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_node_without_the_whole_history_is_refused(filled, fault):
    answer, cause = FAULTS[fault]
    with (
        proxy(filled.chain, no_proofs(answer(filled))) as node,
        pytest.raises(SigmoteError, match=cause),
    ):
        read(filled, node.url)


@pytest.mark.parametrize("command", [["audit"], ["read"], ["device", "list"]])
def test_commands_refuse_it(filled, cli, command):
    with proxy(filled.chain, without(lambda log: True)) as node:
        result = cli(*command, "--rpc", node.url, env=filled.env, status=1)
    assert "cannot show the registry's history" in result.stderr
    assert not result.stdout


def test_doctor_notices_it_and_a_lack_of_finality(filled):
    def answer(method, params, forward):
        if params[:1] == ["finalized"]:
            raise Error("finalized block not found")
        return [] if method == "eth_getLogs" else forward()

    with proxy(filled.chain, each_call(answer)) as node:
        checks = {c.name: c for c in doctor.checks(replace(filled.settings, rpc=(node.url,)))}
    assert [name for name in checks if not checks[name].ok] == ["history"]
    assert "names no final block" in checks["finality"].found


def test_a_hand_over_is_not_taken_for_the_creation(site):
    site.device("a")
    site.ledger.offer_admin(site.chain.admin, site.chain.admin.address)
    early = site.ledger.rpc.height()
    site.ledger.accept_admin(site.chain.admin)
    with (
        proxy(site.chain, without(lambda log: int(log["blockNumber"], 16) <= early)) as node,
        pytest.raises(SigmoteError, match="creation"),
    ):
        read(site, node.url)


def test_the_storage_root_shows_what_no_call_can(proving):
    assert read(proving)[0].complete
    whole_device = [contract.id_topic(proving.c.id)]
    for unwanted in lambda log: log["topics"][1:2] == whole_device, event("Opened", proving.a):
        with (
            proxy(proving.chain, without(unwanted)) as node,
            pytest.raises(SigmoteError, match="lack keys, streams or roots"),
        ):
            read(proving, node.url)


def test_the_census_shows_it_on_any_node(site):
    fill(site)
    site.ledger.revoke(site.chain.admin, [site.a.id])
    site.rotate(site.a)
    with proxy(site.chain, no_proofs(without(lambda log: False))) as node:
        assert read(site, node.url)[0].complete
    whole_device = [contract.id_topic(site.c.id)]
    for unwanted, words in [
        (lambda log: log["topics"][1:2] == whole_device, "lack a change of keys"),
        (event("KeyRetired", site.a), "lack a change of keys"),
        (event("Opened", site.a), "lack a stream"),
    ]:
        with (
            proxy(site.chain, no_proofs(without(unwanted))) as node,
            pytest.raises(SigmoteError, match=words),
        ):
            read(site, node.url)


def test_the_storage_root_of_a_registry_that_has_seen_everything(proving):
    for site in released_site_on(proving.chain):
        admin, sender = site.chain.admin, site.device("a")
        assert read(site)[0].complete
        site.ledger.add(
            admin, [NewKey(bytes([n]) * 16, Key.generate().public_key) for n in range(1, 41)]
        )
        site.ledger.revoke(admin, [b"\1" * 16])
        assert sender.submit(
            batch.Header(merkle.KIND, sender.stream, sender.head, 3).encode() + b"r" * 32
        )
        site.ledger.offer_admin(admin, admin.address)
        assert read(site)[0].complete
        site.ledger.accept_admin(admin)
        site.client.transact(
            admin,
            to=site.settings.contract,
            data=contract.encode("standing", admin.address, b"x" * 16),
        )
        assert read(site)[0].complete


@pytest.mark.parametrize("place", [0, 1])
def test_nodes_are_compared(filled, monkeypatch, place):
    monkeypatch.setattr(reader, "LAG_S", 0)
    other_hash = rewriting("eth_getBlockByNumber", lambda block: block | {"hash": "0x" + "11" * 32})
    for answer, words in [
        (no_proofs(without(event("Opened", filled.a))), "differ: they show . and . streams"),
        (stopped_at(filled.early), "4 and 3 keys, and the second is behind"),
        (other_hash, "different hashes"),
        (without(lambda log: True), "creation"),
    ]:
        with proxy(filled.chain, answer) as node, pytest.raises(SigmoteError, match=words):
            read(filled, *[node.url, filled.chain.url][:: 1 - 2 * place])


def test_a_node_may_lag_while_the_registry_rests(filled, monkeypatch):
    monkeypatch.setattr(reader, "LAG_S", 0)
    height = filled.ledger.rpc.height()
    filled.ledger.fund(filled.chain.admin, [Key.generate().public_key], 1)
    with proxy(filled.chain, stopped_at(height)) as node:
        basis, *_ = read(filled, node.url, filled.chain.url)
    assert (basis.block.number, len(basis.nodes)) == (height + 1, 2)


def test_the_history_goes_on_from_another_node(filled):
    failing = False

    def answer(request, forward):
        return (401, b"") if failing else forward(request)

    with (
        proxy(filled.chain, answer) as node,
        ledgers.connect(replace(filled.settings, rpc=(node.url, filled.chain.url))) as ledger,
        ledger.pinned(),
    ):
        failing = True
        assert [c for s in ledger.streams() for c in ledger.history(s)] == read(filled)[2]


def test_the_verdict_names_its_block_and_its_nodes(filled, cli, tmp_path):
    block = filled.client.eth_getBlockByNumber("latest", False)
    named = f"block {int(block['number'], 16)} ({block['hash']})"
    with proxy(filled.chain, lambda *_: (401, b"")) as node:
        both = ["--rpc", filled.chain.url, "--rpc", node.url]
        text = cli("audit", *both, "--html", "page.html", "--workers", 2, env=filled.env).stdout
    for shown in text, (tmp_path / "page.html").read_text():
        assert named in shown
        assert f"A node was not compared: {node.url} denies access" in shown
    for command in "audit", "read":
        result = json.loads(cli(command, "--json", env=filled.env).stdout)
        assert f"block {result['block']['number']} ({result['block']['hash']})" == named


def test_a_pinned_ledger_stands_still(site):
    sender = site.device("a")
    sender.send(make_rows(2))
    with ledgers.connect(site.settings) as ledger:
        with ledger.pinned():
            sender.send(make_rows(2))
            site.device("b")
            (stream,) = ledger.streams()
            assert (len(ledger.keys()), stream.head.next, len([*ledger.history(stream)])) == (
                1,
                2,
                1,
            )
        assert len(ledger.keys()) == 2


@pytest.mark.system
def test_a_block_that_is_undone_meanwhile_gives_no_verdict(anvil):
    for site in site_on(anvil):
        sender, before = site.device("a"), site.client.evm_snapshot()
        sender.send(make_rows(2))
        with pytest.raises(SigmoteError, match="reorganised"), site.ledger.pinned():
            site.client.evm_revert(before)
        assert site.ledger.streams() == []


@pytest.mark.parametrize("old_state", [True, False])
@pytest.mark.parametrize("parent", [None, "in headers"])
@pytest.mark.parametrize("shift", [-1, 3, 20_000_000])
def test_a_start_block_of_another_chain(filled, shift, parent, old_state):
    asked = "0x" + contract.encode("startBlock").hex()

    def answer(method, params, forward):
        if method == "eth_call" and params[0]["data"] == asked:
            return f"0x{filled.first + shift:064x}"
        if method == "eth_getCode" and not old_state:
            raise Error("missing trie node")
        if method == "eth_getBlockByNumber" and parent:
            block = forward()
            return block | {"l1BlockNumber": hex(max(int(block["number"], 16) + shift, 0))}
        return forward()

    with proxy(filled.chain, each_call(answer)) as node:
        assert read(filled, node.url)[1:] == read(filled)[1:]
