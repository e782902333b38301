"""The Ethereum link and the wallet before nodes that cap batches, limit rates and misprice."""

from email.utils import formatdate

import pytest
from eth_utils import keccak

from sigmote import ethereum
from sigmote._core.native import ffi, lib, status_name, text
from sigmote.keystore import Key
from support.model_node import ModelNode
from support.node_proxy import Error
from support.wallet import Wallet

GWEI = 10**9


@pytest.fixture
def node():
    node = ModelNode()
    node.mine(10, rows=5)
    return node


def error(words, call=None, code=-32600):
    return {"id": call and call["id"], "error": {"code": code, "message": words}}


TOO_MANY = {
    "geth": lambda calls, *_: (200, [error("batch too large", calls[0])]),
    "besu": lambda *_: (200, error("Number of requests exceeds max batch size", code=-32005)),
    "erigon": lambda *_: (200, error("batch limit 2 exceeded", code=-32000)),
    "each call": lambda calls, *_: (
        500,
        [error("Batch of more than 3 requests are not allowed", call, 31) for call in calls],
    ),
    "the surplus": lambda calls, forward, limit: (
        200,
        forward(calls[:limit]) + [error("batch limit exceeded", call) for call in calls[limit:]],
    ),
    "no arrays": lambda *_: (200, error("invalid request")),
    "silence": lambda calls, forward, limit: (200, forward(calls[:limit])),
    "413": lambda *_: (413, None),
    "403": lambda *_: (403, None),
    "400": lambda *_: (400, None),
}


def cap_batches(node, way, limit):
    node.gateway = lambda asked, forward: (
        (*way(asked, forward, limit), {})
        if isinstance(asked, list) and len(asked) > limit
        else (200, forward(asked), {})
    )


@pytest.mark.parametrize("limit", [1, 3])
@pytest.mark.parametrize("way", TOO_MANY.values(), ids=TOO_MANY)
def test_batches_shrink_to_what_the_node_takes(node, way, limit):
    cap_batches(node, way, limit)
    with node.linked() as link:
        assert link.rows() == (5, 0)
        assert (link.view.nonce, link.view.height, link.view.tip) == (1, 10, 2)
        node.requests.clear()
        assert link.rows() == (5, 0)
        assert max(len(each) if isinstance(each, list) else 1 for each in node.requests) == limit


UNCLEAR = {
    "as a rate": lambda *_: (200, error("too many requests in one call", code=-32005)),
    "429": lambda *_: (429, None),
    "unknown words": lambda calls, *_: (200, [error("at most 3 calls", call) for call in calls]),
    "the surplus": lambda calls, forward, limit: (
        200,
        forward(calls[:limit]) + [error("limit exceeded", call, -32005) for call in calls[limit:]],
    ),
}


@pytest.mark.parametrize("limit", [1, 3])
@pytest.mark.parametrize("way", UNCLEAR.values(), ids=UNCLEAR)
def test_batches_shrink_when_an_unclear_refusal_lasts(node, way, limit):
    cap_batches(node, way, limit)
    with node.linked() as link:
        assert "ok" in (link.look() for _ in range(6))
        assert link.rows() == (5, 0)


def test_a_refusal_keeps_its_words_through_later_batches(node):
    cap_batches(node, TOO_MANY["geth"], 1)
    node.fixed["eth_chainId"] = Error("no such plan")
    with node.linked() as link:
        assert (link.look(), text(link.native.message)) == ("refused", "no such plan")


@pytest.mark.parametrize("code", [403, 404, 429, 502])
def test_an_outage_does_not_leave_batches_small(node, code):
    with node.linked() as link:
        working, node.gateway = node.gateway, lambda *_: (code, None, {})
        assert link.look() != "ok"
        node.gateway = working
        node.requests.clear()
        assert link.look() == "ok"
        assert len(node.requests[0]) == lib.SIGMOTE_ETH_LINK_QUERIES


@pytest.mark.parametrize("code", [429, 503])
def test_retry_after_is_passed_on(node, code):
    node.gateway = lambda *_: (code, None, {"Retry-After": "7"})
    with node.linked() as link:
        assert (link.look(), link.native.retry_ms) == ("busy", 7000)
        assert (link.send("submit", b"x"), link.native.retry_ms) == ("busy", 7000)


@pytest.mark.parametrize("now", [1_709_164_790, 1_709_251_190, 1_767_225_590, 1_800_000_000])
@pytest.mark.parametrize("ahead", [-(10**8), -5, 30, 50_000])
def test_a_date_to_retry_at_is_held_against_the_servers_own(node, now, ahead):
    dates = {"Retry-After": now + ahead, "date": now}
    headers = {name: formatdate(seconds, usegmt=True) for name, seconds in dates.items()}
    node.gateway = lambda *_: (429, None, headers)
    with node.linked() as link:
        assert (link.look(), link.native.retry_ms) == ("busy", 1000 * max(ahead, 0))


@pytest.mark.parametrize(
    ("code", "words", "plain", "submitted"),
    [
        (-32000, "gas limit reached", "oversized", "gas_limit"),
        (-32000, "exceeds max transaction gas limit", "oversized", "gas_limit"),
        (-32005, "Transaction gas limit exceeds block gas limit", "oversized", "gas_limit"),
        (-32000, "INVALID: gas limit is too high", "oversized", "gas_limit"),
        (-32010, "GasLimitExceeded, Gas limit: 30000000", "oversized", "gas_limit"),
        (-32010, "transaction too large", "oversized", "oversized"),
        (-32000, "INVALID: RLPTooLong", "oversized", "oversized"),
        (-32000, "INVALID: IntrinsicGas", "gas", "gas"),
        (-32003, "call gas cost (21000) exceeds the gas limit (1)", "gas", "gas"),
        (-32000, "FEE_TOO_LOW: fee too low", "underpriced", "underpriced"),
        (-32000, "pending sub-pool is full", "pool_full", "pool_full"),
        (-32010, "nonce too far in future", "nonce_ahead", "nonce_ahead"),
        (-32005, "project ID request rate exceeded", "busy", "busy"),
        (-32007, "15/second request limit reached", "busy", "busy"),
        (429, "Your app has exceeded its compute units", "busy", "busy"),
        (-32000, "Too Many Requests", "busy", "busy"),
    ],
)
def test_refusals(node, code, words, plain, submitted):
    assert status_name(lib.sigmote_eth_refusal(code, words.encode())) == plain
    node.fixed["eth_sendRawTransaction"] = Error(words, code)
    with node.linked() as link:
        assert link.send("submit", b"x") == submitted


@pytest.mark.parametrize(
    ("steps", "estimate", "expected"),
    [(0, 100, 1), (2, 100, 3), (0, 1_190_000, 3), (0, 1_200_000, 4), (0, 2**62, 20), (20, 1, 20)],
)
def test_gas_rises_to_a_quarter_above_the_estimate(node, steps, estimate, expected):
    node.fixed["eth_estimateGas"] = hex(estimate)
    terms = ffi.new("sigmote_terms *", {"more_gas": steps})
    with node.linked() as link:
        assert link.send("estimate", bytes(100), terms) == "ok"  # 186,600 gas at first
    assert terms.more_gas == expected


def price(node, gas_price, tip, *base_fees):
    node.fixed |= {
        "eth_gasPrice": hex(gas_price),
        "eth_maxPriorityFeePerGas": hex(tip),
        "eth_feeHistory": {"baseFeePerGas": list(map(hex, base_fees))},
    }


@pytest.mark.parametrize(
    ("advice", "tip"),
    [((1000, 0, 7, 7), 993), ((1000, 0, 8, 7), 993), ((802, 2, 800, 700), 2)],
    ids=["an idle Besu", "Besu as the base fee falls", "geth as the base fee falls"],
)
def test_the_tip_meets_the_nodes_least_price(node, advice, tip):
    price(node, *advice)
    with node.linked() as link:
        assert (link.look(), link.view.tip) == ("ok", tip)


def test_a_rate_limit_is_not_taken_for_a_chain_without_a_base_fee(node):
    node.fixed["eth_feeHistory"] = Error("rate limit exceeded")
    with node.linked() as link:
        assert link.look() == "busy"


def test_chain_1_is_refused_unless_it_has_a_base_fee(node):
    node.fixed["eth_chainId"] = "0x1"
    with node.linked(chain_id=1) as link, node.served() as url:
        assert link.look() == "ok"
        node.fixed["eth_feeHistory"] = Error("the method does not exist", -32601)
        assert link.look() == "chain_id"
        assert "other than 1" in text(link.native.message)
        assert Wallet(url, Key.generate(), 1).send()[0] == "chain_id"


@pytest.mark.parametrize("first", ["eth_call", "eth_getTransactionCount"])
def test_a_nonce_is_never_paired_with_another_blocks_head(node, first):
    def out_of_order(calls, forward):
        early = forward([call for call in calls if call["method"] == first])
        node.mine(rows=len(node.requests) < 4)
        return 200, early + forward([call for call in calls if call["method"] != first]), {}

    with node.linked() as link:
        assert link.look() == "ok"
        node.mine(rows=1)
        node.requests.clear()
        node.gateway = out_of_order
        assert link.look() == "ok"
        assert link.view.latest.next - 5 == link.view.nonce - 1


class Pool:
    """Takes the wallet's transactions, and has a receipt for the one that is `mined`."""

    def __init__(self, node, least_tip=0):
        self.offers, self.hashes, self.least_tip, self.mined = [], [], least_tip, None
        price(node, 190 * GWEI + GWEI // 10, 190 * GWEI, GWEI // 10, GWEI // 10)
        node.fixed["eth_sendRawTransaction"] = self._take
        node.fixed["eth_getTransactionReceipt"] = lambda asked: (
            {"blockNumber": "0x9", "status": "0x1"} if asked == self.mined else None
        )

    def _take(self, raw):
        if self.mined:
            raise Error("nonce too low")
        transaction = ethereum.decode_transaction(raw)
        self.offers.append((transaction["nonce"], transaction["maxPriorityFeePerGas"] // GWEI))
        self.hashes.append("0x" + keccak(hexstr=raw).hex())
        if self.offers[-1][1] < self.least_tip:
            raise Error("transaction gas price below minimum")
        return self.hashes[-1]


def test_the_wallets_tip_rises_only_as_its_transaction_waits(node):
    pool = Pool(node)
    cap_batches(node, TOO_MANY["geth"], 3)
    with node.served() as url:
        wallet = Wallet(url, Key.generate(), 1337)
        assert wallet.send()[0] == wallet.do("resend")[0] == "ok"
        for _ in range(8):
            assert (wallet.do("await", 0)[0], wallet.do("resend")[0]) == ("timeout", "ok")
        assert pool.offers == [(1, tip) for tip in (1, 1, 2, 4, 8, 16, 32, 64, 190, 190)]

        pool.mined = pool.hashes[3]
        assert (wallet.do("resend")[0], wallet.committed()) == ("ok", "ok")
        assert "0x" + bytes(wallet.native.hash).hex() == pool.mined


def test_the_wallet_learns_a_nodes_least_tip(node):
    pool = Pool(node, least_tip=25)
    with node.served() as url:
        wallet = Wallet(url, Key.generate(), 1337)
        assert (wallet.send()[0], wallet.send()) == ("ok", ("ok", 1))
    assert pool.offers[-3:] == [(1, 16), (1, 32), (2, 32)]


def test_the_wallet_awaits_a_receipt_through_a_rate_limit(node):
    pool = Pool(node)
    with node.served() as url:
        wallet = Wallet(url, Key.generate(), 1337)
        wallet.send()
        pool.mined, pauses = pool.hashes[0], ["0", "3600"]
        node.gateway = lambda asked, forward: (
            (429, None, {"Retry-After": pauses.pop()}) if pauses else (200, forward(asked), {})
        )
        assert wallet.do("await", 120_000) == ("busy", 1)
        assert wallet.do("await", 120_000) == ("ok", 2)
