import re

import pytest

from sigmote._core.native import lib, status_name

REFUSALS = [
    ("nonce too low", "nonce_used", "RENUMBER"),
    ("Nonce too low", "nonce_used", "RENUMBER"),
    ("replacement transaction underpriced", "underpriced", "BUMP"),
    ("insufficient funds for gas * price + value", "funds", "WAIT"),
    ("Upfront cost exceeds account balance", "funds", "WAIT"),
    ("intrinsic gas too low", "gas", "MORE_GAS"),
    ("Intrinsic gas exceeds gas limit", "gas", "MORE_GAS"),
    ("only replay-protected (EIP-155) transactions allowed over RPC", "chain_id", "WAIT"),
    ("ChainId is required", "chain_id", "WAIT"),
    ("invalid sender", "chain_id", "WAIT"),
    ("Wrong chainId", "chain_id", "WAIT"),
    ("txpool is full", "pool_full", "RETRY"),
    ("transaction indexing is in progress", "busy", "RETRY"),
    ("Gas price not 0", "gas_price", "REPRICE"),
    ("Gas price below configured minimum gas price", "gas_price", "REPRICE"),
    ("Sender account not authorized to send transactions", "not_permitted", "WAIT"),
    ("oversized data", "oversized", "SPLIT"),
    ("words that no node has used yet", "refused", "RETRY"),
]


def action(name):
    return getattr(lib, f"SIGMOTE_ACTION_{name}")


@pytest.mark.parametrize(("words", "status", "expected"), REFUSALS)
def test_a_refusal_has_one_status_and_one_action(words, status, expected):
    found = lib.sigmote_eth_refusal(-32000, words.encode())
    assert (status_name(found), lib.sigmote_client_action(found)) == (status, action(expected))


def test_the_manual_gives_the_action_of_each_status(root):
    rows = re.findall(
        r"^\| `([A-Z_]+)` \| (`.*?) \|",
        (root / "docs/device/delivery.md").read_text(),
        re.MULTILINE,
    )
    listed = {name: action(act) for act, names in rows for name in re.findall(r"`(\w+)`", names)}
    statuses = {status_name(status): status for status in range(256)}
    assert len(listed) > 20
    for name, status in statuses.items():
        assert lib.sigmote_client_action(status) == listed.get(name, action("RETRY")), name
