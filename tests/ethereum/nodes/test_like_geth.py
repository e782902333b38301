"""What a client can see of the embedded node. The same tests run on geth, which keeps them true."""

import http.client
import time
from urllib.parse import urlsplit

import pytest
import rlp
from eth_account import Account
from eth_utils import keccak, to_checksum_address

from sigmote.keystore import Key
from support.chains import Client, RpcError, eventually, system

NOBODY = "0x" + "11" * 20
ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141

# Without data it returns slot 0. With 32 bytes it stores them and logs them under two topics, the
# word and the caller. With any other length it reverts with that data.
RUNTIME = bytes.fromhex(
    "365f5f37361560155736602014601d57365ffd00005b5f545f52595ff35b5f51805f553390365fa200"
)
DEPLOY = bytes([0x60, len(RUNTIME)]) + bytes.fromhex("8060095f395ff3") + RUNTIME


def word(number):
    return f"0x{number:064x}"


@pytest.fixture(scope="module", params=["embedded", system("geth")])
def node(request):
    return Client(request.getfixturevalue(request.param))


@pytest.fixture
def key(node):
    return node.fund(Key.generate())


@pytest.fixture
def store(node):
    address = node.transact(data=DEPLOY)["contractAddress"]
    return to_checksum_address(address)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"gas": 20_999}, "intrinsic gas too low"),
        ({"gas": 40_000, "data": b"\1" * 1000}, "insufficient gas for floor data gas cost"),
        ({"gas": 2**24 + 1}, "transaction gas limit too high"),
        ({"value": 10**20}, r"insufficient funds for gas \* price \+ value"),
        ({"chainId": 1338}, "invalid sender"),
        ({"chainId": None}, r"only replay-protected \(EIP-155\)"),
        ({"gasPrice": 0}, "gas price below minimum"),
        ({"gasPrice": 10**12}, "exceeds the configured cap"),
        ({"data": bytes(128 * 1024)}, "oversized data"),
        ({"to": b"", "data": bytes(70_000)}, "max initcode size exceeded"),
        ({"maxFeePerGas": 5, "maxPriorityFeePerGas": 6}, "higher than max fee per gas"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(node, key, fields, message):
    with pytest.raises(RpcError, match=message):
        node.eth_sendRawTransaction(node.sign(key, **{"to": NOBODY} | fields))


def test_a_high_s_and_broken_encodings_are_refused(node, key):
    raw = node.sign(key, to=NOBODY)
    *fields, v, r, s = rlp.decode(bytes.fromhex(raw[2:]))
    other_v = 2 * (1337 * 2 + 35) + 1 - int.from_bytes(v)
    mirrored = rlp.encode([*fields, other_v, r, ORDER - int.from_bytes(s)])
    with pytest.raises(RpcError, match="invalid sender"):
        node.eth_sendRawTransaction("0x" + mirrored.hex())
    for broken in (raw[:-2], raw + "00", "0x", "0x05c0", "0x02c0"):
        with pytest.raises(RpcError) as refusal:
            node.eth_sendRawTransaction(broken)
        assert refusal.value.code in (-32000, -32602)


def test_a_future_nonce_waits_for_the_gap_to_close(node, key):
    second = node.sign(key, to=NOBODY, nonce=1, gasPrice=10**10)
    second_hash = node.eth_sendRawTransaction(second)
    assert node.eth_getTransactionCount(key.address, "pending") == "0x0"
    assert node.eth_getTransactionReceipt(second_hash) is None
    assert node.eth_getTransactionByHash(second_hash)["blockNumber"] is None
    with pytest.raises(RpcError, match="already known"):
        node.eth_sendRawTransaction(second)
    with pytest.raises(RpcError, match="replacement transaction underpriced"):
        node.eth_sendRawTransaction(node.sign(key, to=NOBODY, nonce=1, gasPrice=11 * 10**9 - 1))
    dearer = node.eth_sendRawTransaction(node.sign(key, to=NOBODY, nonce=1, gasPrice=11 * 10**9))

    node.transact(key, to=NOBODY, nonce=0)
    assert node.receipt(dearer)["status"] == "0x1"
    assert node.eth_getTransactionReceipt(second_hash) is None

    def refused_as_used():
        with pytest.raises(RpcError) as refusal:
            node.eth_sendRawTransaction(second)
        return "nonce too low" in str(refusal.value)

    eventually(refused_as_used)


def test_a_revert_has_its_data_in_a_call_and_status_0_in_a_block(node, key, store):
    reason = "0x08c379a0" + word(32)[2:] + word(2)[2:] + b"no".ljust(32, b"\0").hex()
    for method in (node.eth_call, node.eth_estimateGas):
        with pytest.raises(RpcError, match=r"^execution reverted: no$") as refusal:
            method({"to": store, "data": reason}, "latest")
        assert (refusal.value.code, refusal.value.data) == (3, reason)
    receipt = node.transact(key, to=store, data=reason)
    assert (receipt["status"], receipt["logs"]) == ("0x0", [])
    assert node.eth_getTransactionCount(key.address, "latest") == "0x1"


def test_state_at_past_blocks(node, key, store):
    first, second = (node.transact(key, to=store, data=word(n))["blockNumber"] for n in (7, 8))
    assert node.eth_call({"to": store}, first) == word(7)
    assert node.eth_call({"to": store}, second) == node.eth_call({"to": store}, "latest") == word(8)
    assert node.eth_getStorageAt(store, "0x0", first) == word(7)
    assert node.eth_getTransactionCount(key.address, first) == "0x1"
    assert node.eth_getCode(store, first) == "0x" + RUNTIME.hex()
    assert node.eth_getCode(store, "earliest") == "0x"
    with pytest.raises(RpcError, match="header not found"):
        node.eth_call({"to": store}, "0xffffff")


def test_log_filters(node, key, store):
    receipts = [node.transact(key, to=store, data=word(n)) for n in (1, 2, 3)]
    logs = [receipt["logs"][0] for receipt in receipts]
    caller = word(int(key.address, 16))

    def find(**query):
        return node.eth_getLogs({"address": store, "fromBlock": "0x0"} | query)

    assert logs[0]["topics"] == [word(1), caller]
    assert find() == find(address=None, topics=[None, caller]) == logs
    assert find(topics=[[word(1), word(3)]], address=[store, NOBODY]) == logs[::2]
    assert find(fromBlock=logs[1]["blockNumber"], toBlock=logs[1]["blockNumber"]) == logs[1:2]
    assert find(topics=[word(1), word(1)]) == find(topics=[None, None, None]) == []
    assert node.eth_getLogs({"blockHash": logs[2]["blockHash"]}) == logs[2:]
    with pytest.raises(RpcError, match="beyond current head"):
        find(toBlock="0xffffff")


@pytest.mark.parametrize("kind", [0, 1, 2, 4])
def test_each_type_of_transaction_is_mined_and_charged_for(node, key, store, kind):
    fields = {"to": store, "data": word(5), "gasPrice": 10**10}
    if kind:
        fields["accessList"] = [{"address": store, "storageKeys": [word(0)]}]
    if kind >= 2:
        fields |= {"maxFeePerGas": fields.pop("gasPrice"), "maxPriorityFeePerGas": 10**6}
    if kind == 4:
        grant = {"chainId": 1337, "address": store, "nonce": 0}
        fields["authorizationList"] = [Account.sign_authorization(grant, Key.generate().secret)]
    raw = node.sign(key, **fields)
    sent = node.eth_sendRawTransaction(raw)
    receipt = node.receipt(sent)

    assert sent == "0x" + keccak(hexstr=raw).hex()
    assert node.eth_getRawTransactionByHash(sent) == raw
    assert (receipt["status"], receipt["type"]) == ("0x1", hex(kind))
    block = node.eth_getBlockByHash(receipt["blockHash"], True)
    assert block["transactions"] == [node.eth_getTransactionByHash(sent)]
    assert block["transactions"] == [
        node.eth_getTransactionByBlockHashAndIndex(block["hash"], "0x0")
    ]
    assert node.eth_getTransactionByBlockNumberAndIndex(block["number"], "0x1") is None
    assert block["transactions"][0]["from"] == key.address.lower()
    assert abs(int(block["timestamp"], 16) - time.time()) < 3600
    fee = int(receipt["gasUsed"], 16) * int(receipt["effectiveGasPrice"], 16)
    assert int(node.eth_getBalance(key.address, "latest"), 16) == 10**19 - fee


def test_an_estimate_is_enough_and_little_more(node, key, store):
    for data in (word(1), word(1), word(0)):  # set, leave, and clear with a refund
        gas = int(node.eth_estimateGas({"from": key.address, "to": store, "data": data}), 16)
        receipt = node.transact(key, to=store, data=data, gas=gas)
        assert receipt["status"] == "0x1"
        assert gas < int(receipt["gasUsed"], 16) + 10_000


def test_fee_history(node, key):
    fees = {"maxFeePerGas": 10**10, "maxPriorityFeePerGas": 12_345_678}
    number = node.transact(key, to=NOBODY, **fees)["blockNumber"]
    history = node.eth_feeHistory("0x1", number, [50])
    assert (history["oldestBlock"], history["reward"]) == (number, [[hex(12_345_678)]])
    node.transact(key, to=NOBODY)
    assert history["baseFeePerGas"] == [
        node.eth_getBlockByNumber(hex(int(number, 16) + step), False)["baseFeePerGas"]
        for step in (0, 1)
    ]


def test_batches_and_protocol_errors(node):
    def call(number, method, *params):
        return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}

    replies = node.post(
        [
            call("a", "web3_sha3", "0x"),
            {"jsonrpc": "2.0", "method": "eth_chainId"},
            call(2, "eth_nothing"),
            call(3, "eth_getBalance", "0x11", "latest"),
            call(4, "eth_getBlockByNumber", "0x01", False),
            call(5, "web3_sha3"),
            call(6, "eth_getBlockByNumber", "0xffffff", False),
        ]
    )
    assert [reply["id"] for reply in replies] == ["a", 2, 3, 4, 5, 6]
    assert replies[0]["result"] == "0x" + keccak(b"").hex()
    assert [reply["error"]["code"] for reply in replies[1:5]] == [-32601, -32602, -32602, -32602]
    assert replies[5]["result"] is None
    assert node.post([])["error"]["message"] == "empty batch"
    assert node.post([call(1, "eth_chainId")] * 1001)[0]["error"]["message"] == "batch too large"


def test_http(node):
    connection = http.client.HTTPConnection(urlsplit(node.url).netloc, timeout=60)
    body = b'{"jsonrpc":"2.0","id":1,"method":"eth_chainId"}'

    def post(body, **headers):
        connection.request("POST", "/", body, {"Content-Type": "application/json"} | headers)
        response = connection.getresponse()
        return response.status, response.read()

    assert post(body) == (200, b'{"jsonrpc":"2.0","id":1,"result":"0x539"}')
    first_socket = connection.sock
    assert post(iter([body[:9], body[9:]])) == post(body, Host="localhost:1")
    assert b"-32700" in post(b"{]")[1]
    assert b"-32700" in post(b"[" * 100_000)[1]
    assert connection.sock is first_socket
    assert post(body, Host="rebound.example")[0] == 403
    assert post(body, **{"Content-Type": "text/plain"})[0] == 415
    assert post(None, **{"Content-Length": str(5 * 1024 * 1024 + 1)})[0] == 413
    connection.close()
