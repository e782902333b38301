"""What is the embedded node's own: its journal, its pool's limits, and surviving any input."""

import json
from contextlib import suppress

import pytest
from eth_account import Account
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote.chains import DEVELOPMENT_KEY
from sigmote.errors import SigmoteError
from sigmote.ethereum.nodes.embedded import evm
from sigmote.ethereum.nodes.embedded import node as node_module
from sigmote.ethereum.nodes.embedded.methods import NAMESPACES, Methods
from sigmote.ethereum.nodes.embedded.node import Node
from sigmote.ethereum.nodes.embedded.server import answer
from sigmote.ethereum.nodes.embedded.wire import INTERNAL, Refusal

NOBODY = "0x" + "11" * 20


def transaction(nonce, **fields):
    fields = {"chainId": 1337, "gas": 10**5, "gasPrice": 10**10, "to": NOBODY} | fields
    signed = Account.sign_transaction({"nonce": nonce, **fields}, DEVELOPMENT_KEY.secret)
    return bytes(signed.raw_transaction)


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path / "journal", instant=True)


@pytest.fixture(scope="module")
def methods(tmp_path_factory):
    node = Node(tmp_path_factory.mktemp("node") / "journal", instant=True)
    node.submit(transaction(0))
    node.settle()
    return Methods(node)


def test_the_journal_survives_a_torn_line_and_names_a_damaged_one(node, tmp_path):
    journal = tmp_path / "journal"
    for nonce in range(3):
        node.submit(transaction(nonce, value=5))
        node.settle()
    journal.write_bytes(journal.read_bytes()[:-9])

    again = Node(journal, instant=True)
    assert again.blocks.head == node.blocks.all[2].header
    again.submit(transaction(2, value=6))
    again.settle()
    assert Methods(Node(journal, instant=True)).eth_getBalance(NOBODY) == hex(16)

    first, _, third = journal.read_text().splitlines(keepends=True)
    journal.write_text(first + third)
    with pytest.raises(SigmoteError, match="damaged at line 2"):
        Node(journal, instant=True)


def test_the_pool_has_a_limit_and_a_gap_holds_it_back(node, monkeypatch):
    monkeypatch.setattr(node_module, "POOL_SIZE", 3)
    for nonce in (0, 2, 3):
        node.submit(transaction(nonce))
    with pytest.raises(Refusal, match="txpool is full"):
        node.submit(transaction(4))
    assert node.pool_status() == (1, 2)
    node.settle()
    assert node.pool_status() == (0, 2)
    node.submit(transaction(1))
    node.settle()
    assert [len(block.entries) for block in node.blocks.all] == [0, 1, 3]


def test_a_fee_below_the_base_fee_waits_until_that_falls(node):
    sent = node.submit(transaction(0, gasPrice=8 * 10**8))
    node.settle()
    assert sent in node.waiting
    node.mine(even_empty=True)
    assert node.mine()
    assert sent in node.blocks.entries


FIELDS = "to from data gas value gasPrice accessList address topics fromBlock toBlock blockHash"
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 1.5, 7, "", "latest", "0x", "0x0", "0x1", "0xffffff", NOBODY])
    | st.sampled_from(["0x" + "f" * 64, "0x" + "0" * 64, "0x60016000f3", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=4)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("method", [name for name in dir(Methods) if name.startswith(NAMESPACES)])
@settings(max_examples=15)
@given(params=st.lists(VALUES, max_size=3))
def test_no_parameters_crash_a_method(methods, method, params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    reply = answer(methods, json.dumps(request).encode())
    assert "result" in reply or reply["error"]["code"] != INTERNAL


@pytest.mark.parametrize("fields", [{}, {"accessList": [{"address": NOBODY, "storageKeys": []}]}])
def test_no_changed_byte_passes_for_the_senders_transaction(fields):
    raw = transaction(0, **fields)
    sender = evm.decode(raw).message.sender
    for place in range(len(raw)):
        for flip in (0x01, 0x80):
            changed = raw[:place] + bytes([raw[place] ^ flip]) + raw[place + 1 :]
            with suppress(Refusal):
                assert evm.decode(changed).message.sender != sender
