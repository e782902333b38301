"""Nodes that are slow, limit their callers, or must not be used at all."""

import json
import socket
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from threading import Event

import pytest

from sigmote import ipfs, ledgers, transport
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger.rpc import Rpc
from sigmote.keystore import Key
from sigmote.ledgers import nodes
from sigmote.transport import patience, web
from support.node_proxy import Error, each_call, proxy
from support.registry import make_rows, site_on
from support.servers import serve


def history(site, *urls):
    with ledgers.connect(replace(site.settings, rpc=urls or site.settings.rpc)) as ledger:
        return [each for stream in ledger.streams() for each in ledger.history(stream)]


@pytest.fixture(scope="module")
def filled(embedded):
    for site in site_on(embedded):
        site.device("a").send(make_rows(12), per_batch=1)
        site.history = history(site)
        yield site


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(patience, "time", type("Clock", (), {"sleep": asked.append}))
    return asked


def refusal(message, code=-32005, **more):
    return {"id": None, "error": {"code": code, "message": message, **more}}


def width(request):
    if isinstance(request, list) or request["method"] != "eth_getLogs":
        return 0
    (query,) = request["params"]
    return int(query["toBlock"], 16) - int(query["fromBlock"], 16) + 1


@pytest.mark.parametrize(
    "reply",
    [(504, b"<html>"), (502, b""), refusal("limit exceeded"), refusal("retry with fewer blocks")],
)
def test_a_wide_query_that_fails_is_narrowed(filled, reply):
    with proxy(filled.chain, lambda r, forward: reply if width(r) > 3 else forward(r)) as node:
        assert history(filled, node.url) == filled.history


def test_a_wide_query_that_times_out_is_narrowed(filled, monkeypatch):
    request = web.Node._exchange

    def exchange(node, target, body, *more):
        if width(json.loads(body)) > 3:
            raise web.TimedOut("no whole answer")
        return request(node, target, body, *more)

    monkeypatch.setattr(web.Node, "_exchange", exchange)
    assert history(filled) == filled.history


@pytest.mark.parametrize(
    "too_many",
    [
        lambda asked, forward: refusal("too many requests in batch"),
        lambda asked, forward: forward(asked[:3]),
        lambda asked, forward: (400, b"Batch of more than 3 requests is not allowed"),
        lambda asked, forward: (429, b""),
        lambda asked, forward: (503, b"Batch size limit exceeded"),
    ],
)
def test_batches_of_at_most_three_calls(filled, waits, too_many, monkeypatch):
    monkeypatch.setattr(web, "_PAUSES_S", (0.01,) * 3)

    def answer(asked, forward):
        is_long = isinstance(asked, list) and len(asked) > 3
        return too_many(asked, forward) if is_long else forward(asked)

    with proxy(filled.chain, answer) as node:
        assert history(filled, node.url) == filled.history


@pytest.mark.parametrize(
    ("reply", "pause"),
    [
        ((429, b"", ("Retry-After", "20")), 20),
        ((503, b"", ("Retry-After", "7")), 7),
        ((429, b"", ("Retry-After", "Wed, 21 Oct 2015 07:28:00 GMT")), 0.5),
        ((429, b"", ("Retry-After", "soon")), 0.5),
        (refusal("project ID request rate exceeded", data={"rate": {"backoff_seconds": 30}}), 30),
        (refusal("Your app has exceeded its compute units per second capacity", 429), 0.5),
        (refusal("rate limit exceeded"), 0.5),
        (refusal("request throttled", -32000), 0.5),
        (refusal("the server is busy, please retry", -32603), 0.5),
        (refusal("your plan is used up"), 0.5),
    ],
)
def test_a_rate_limit_is_waited_out(filled, waits, caplog, reply, pause):
    asked = []

    def answer(request, forward):
        asked.append(request)
        return reply if len(asked) % 2 else forward(request)

    with proxy(filled.chain, answer) as node:
        assert history(filled, node.url) == filled.history
    assert waits[0] == pause
    assert f"{node.url} limits the rate of requests. Waiting {pause} s." in caplog.text


@pytest.mark.parametrize("seconds", ["1", "86400"])
def test_the_wait_is_bounded(filled, waits, seconds):
    with (
        proxy(filled.chain, lambda *_: (429, b"", ("Retry-After", seconds))) as node,
        pytest.raises(SigmoteError, match="limits the rate"),
    ):
        history(filled, node.url)
    assert sum(waits) <= patience.BUDGET_S


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_reply_that_trickles_for_ever_meets_a_deadline(monkeypatch, start):
    class Trickle(BaseHTTPRequestHandler):
        def do_POST(self):
            self.wfile.write(start)
            with suppress(OSError):
                while not over.wait(0.02):
                    self.wfile.write(b" ")

    over = Event()
    monkeypatch.setattr(web, "TIMEOUT_S", 0.2)
    with serve(Trickle) as node:
        try:
            with pytest.raises(SigmoteError, match="no whole answer"):
                Rpc(ledgers.Settings(rpc=(node.url,))).height()
            with pytest.raises(ipfs.Unavailable, match="no whole answer"):
                ipfs.Node(node.url, timeout=0.2).check(ipfs.cid(b"x"))
        finally:
            over.set()


@pytest.mark.parametrize(
    ("ledger", "version", "refused"),
    [
        ("quorum", "Geth/v1.17", True),
        ("ethereum", "Geth/v1.10.3-stable(quorum-v22.7.4)/linux-amd64", True),
        ("besu", None, True),
        ("ethereum", "Geth/v1.17", False),
    ],
)
def test_goquorum_with_chain_id_1_is_refused(filled, ledger, version, refused):
    def answer(method, params, forward):
        if method == "web3_clientVersion" and version:
            return version
        if method in ("web3_clientVersion", "eth_getQuorumPayload"):
            raise Error("PrivateTransactionManager is not enabled" if params else "no such method")
        return "0x1" if method == "eth_chainId" else forward()

    def use(chain_id, action):
        settings = replace(filled.settings, ledger=ledger, rpc=(node.url,), chain_id=chain_id)
        try:
            with ledgers.connect(settings) as connected:
                action(connected)
        except InputError as error:
            return "another chain id" in str(error)
        return False

    with proxy(filled.chain, each_call(answer)) as node:
        assert use(None, lambda connected: connected.admins()) == refused
        assert use(1, lambda connected: connected.link(Key.generate(), 0)) == refused


@pytest.fixture
def offline(monkeypatch):
    """Nothing below asks for a connection. Should that change, none is made."""

    def refuse(*_, **__):
        raise AssertionError("a connection was asked for")

    monkeypatch.setattr(socket, "create_connection", refuse)


MAKERS = {
    "ethereum": lambda url, *more: Rpc(settings_of(url, *more)),
    "connection": lambda url, *more: transport.Connection(url, settings_of(url, *more).transport),
    "link": lambda url, *more: nodes.connections(settings_of(url, *more), [url]).__enter__(),
    "ipfs": lambda url, *more: ipfs.Node(url, settings_of(url, *more).transport),
}


def settings_of(url, authorization, allowed=()):
    return ledgers.Settings(rpc=(url,), authorization=authorization, allow_http=allowed)


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_an_authorization_goes_in_clear_only_to_loopback_or_by_name(offline, make):
    for url, authorization in [
        ("http://node.invalid:8545", "Bearer secret"),
        ("node.invalid", "Bearer secret"),
        ("http://user:secret@node.invalid", None),
        ("http://localhost:secret@node.invalid", None),
        ("http://localhost.invalid", "Bearer secret"),
        ("http://[2001:db8::1]:8545", "Bearer secret"),
    ]:
        with pytest.raises(InputError, match="allow_http=") as caught:
            make(url, authorization, ("other.invalid",))
        assert "secret" not in str(caught.value)
    for url in "https://node.invalid", "http://localhost", "http://127.0.0.2", "http://[::1]:1":
        make(url, "Bearer secret")
    make("http://node.invalid", None)
    make("http://NODE.invalid:8545", "Bearer secret", ("node.invalid",))
    make("http://u:secret@[2001:db8::1]:8545", None, ("[2001:db8::1]",))


class Gateway(BaseHTTPRequestHandler):
    """As kubo's, which gives each file a subdomain of the names in `server.redirects`."""

    def do_GET(self):
        moved = self.headers["Host"].partition(":")[0] in self.server.redirects
        self.answer(*(301, b"") if moved else (200, b"content"))

    def do_POST(self):
        self.answer(404, b"")

    def answer(self, code, body):
        self.send_response(code)
        self.send_header("Location", f"http://bafy.ipfs.localhost:{self.server.server_port}/")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def test_a_gateway_that_redirects_localhost():
    address = ipfs.cid(b"content", ipfs.Layout(version=1))
    with serve(Gateway) as gateway:
        gateway.redirects = ["localhost"]
        with ipfs.Node(f"http://localhost:{gateway.server_port}") as node:
            assert [node.check(address), node.check(address)] == [7, 7]
        gateway.redirects = ["127.0.0.1"]
        with ipfs.Node(gateway.url) as node, pytest.raises(ipfs.Unavailable, match="not followed"):
            node.check(address)
