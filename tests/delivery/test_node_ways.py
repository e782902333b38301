"""`sigmote send` behind a proxy that imitates a real node's way."""

import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from threading import Event

import pytest

import sigmote
from sigmote.errors import InputError
from sigmote.transport import cleartext
from support.chains import Client
from support.node_proxy import Error, each_call, proxy
from support.registry import make_rows, site_on, write_csv
from support.servers import serve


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
            if sizes[-1] > 1200:  # The first row, with its file's note, must fit.
                raise Error("transaction too large", -32010)
        return forward()

    send_through(device, each_call(answer))
    assert len(sizes) > 2


def test_a_node_is_left_alone_for_as_long_as_it_asks(device):
    offers = []

    def answer(request, forward):
        if isinstance(request, dict) and request["method"] == "eth_sendRawTransaction":
            offers.append(time.monotonic())
            if len(offers) == 1:
                return 429, b"", ("Retry-After", "2")
        return forward(request)

    send_through(device, answer)
    assert offers[1] - offers[0] > 1.9


@pytest.mark.parametrize(("seconds", "flags"), [(300, ["--wait", 10]), (3000, [])])
def test_a_pause_beyond_the_deadline_is_not_sat_out(device, seconds, flags):
    write_csv(device.folder / "a.csv", make_rows(3))
    with proxy(device.site.chain, lambda *_: (429, b"", ("Retry-After", str(seconds)))) as node:
        report = device.run("send", "a.csv", "--rpc", node.url, *flags, status=1)
    assert report["pending"] == 3
    assert "asks for a wait" in report["problem"]


def test_a_reply_that_trickles_for_ever_meets_the_deadline(device):
    class Trickle(BaseHTTPRequestHandler):
        def do_POST(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
            with suppress(OSError):
                while not over.wait(1):
                    self.wfile.write(b" ")

    over = Event()
    write_csv(device.folder / "a.csv", make_rows(3))
    with serve(Trickle) as node:
        report = device.run("send", "a.csv", "--rpc", node.url, "--wait", 1, status=1)
        over.set()
    assert report["pending"] == 3
    assert "time" in report["problem"] or "finish its answer" in report["problem"]


@pytest.mark.system
def test_a_lone_sender_is_not_told_of_a_rival(anvil, make_device):
    for site in site_on(anvil):
        device = make_device(site)
        write_csv(device.folder / "a.csv", make_rows(2000))
        device.run("send", "a.csv", "--rows-per-tx", 25)
        assert "own key" not in device.errors


def test_an_authorization_goes_over_http_only_to_a_host_that_is_named(device, monkeypatch):
    monkeypatch.setattr(cleartext, "is_loopback", lambda host: False)  # So nothing leaves.
    monkeypatch.chdir(device.folder)
    for name, value in device.env.items():
        monkeypatch.setenv(name, value)
    with proxy(device.site.chain, lambda asked, forward: forward(asked)) as node:
        node.authorization = None
        settings = {"rpc": node.url, "authorization": "Bearer secret"}
        with pytest.raises(InputError, match="allow_http="), sigmote.connect(**settings) as session:
            session.send(make_rows(3))
        assert node.authorization is None
        with sigmote.connect(**settings, allow_http="127.0.0.1") as session:
            session.send(make_rows(3))
        assert node.authorization == "Bearer secret"
