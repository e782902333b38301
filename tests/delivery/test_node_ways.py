"""`sigmote send` behind a proxy that imitates a real node's way."""

from support.chains import Client
from support.node_proxy import Error, each_call, proxy
from support.registry import make_rows, write_csv


def send_through(device, answer, *arguments):
    write_csv(device.folder / "a.csv", make_rows(200))
    with proxy(device.site.chain, answer) as node:
        device.run("send", "a.csv", "--rpc", node.url, *arguments)
    device.run("audit", "a.csv")


def test_a_node_that_takes_three_calls_at_once(device):
    def answer(request, forward):
        if isinstance(request, list) and len(request) > 3:
            return {"id": None, "error": {"code": -32600, "message": "batch limit 3 exceeded"}}
        return forward(request)

    send_through(device, answer)


def test_a_depth_beyond_the_state_that_the_node_keeps(device):
    client = Client(device.site.chain)

    def answer(method, params, forward):
        if method == "eth_blockNumber":
            client.transact(to=device.sender.key.address, value=1)
        numbered = method == "eth_call" and str(params[1]).startswith("0x")
        if numbered and int(params[1], 16) + 3 < int(client.eth_blockNumber(), 16):
            raise Error("missing trie node")
        return forward()

    send_through(device, each_call(answer), "--confirmations", 6)


def test_a_node_that_finds_the_transaction_too_large(device):
    sizes = []

    def answer(method, params, forward):
        if method == "eth_sendRawTransaction":
            sizes.append(len(params[0]))
            if sizes[-1] > 900:
                raise Error("transaction too large", -32010)
        return forward()

    send_through(device, each_call(answer))
    assert len(sizes) > 2
