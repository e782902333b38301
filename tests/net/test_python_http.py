"""The HTTP client and the HTTP server that the Python parts share, against each other."""

import re
import socket
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

import pytest

from sigmote._core import serving
from sigmote.errors import InputError
from sigmote.transport import Options, web
from support.chains import eventually

HALF = b"POST / HTTP/1.1\r\nContent-Length: 4\r\n\r\nab"


def echo(request):
    return serving.Reply(200, request.body)


@contextmanager
def served(answer=echo, idle_s=60):
    with (
        serving.serve(serving.Service(answer, 100, idle_s), "127.0.0.1", 0) as url,
        closing(web.Node(url, Options())) as node,
    ):
        yield node


def connect(node):
    return socket.create_connection(("127.0.0.1", urlsplit(node.name).port), 60)


def test_a_reply_has_no_header_that_a_thin_link_can_do_without():
    with served() as node, connect(node) as client:
        client.sendall(HALF + b"cd")
        assert (
            client.recv(99, socket.MSG_PEEK) == b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nabcd"
        )


def test_slow_clients_cost_no_thread_and_give_way_to_others(monkeypatch):
    monkeypatch.setattr(serving, "MAX_CONNECTIONS", 50)
    with served() as node, ExitStack() as stack:
        threads, port = threading.active_count(), urlsplit(node.name).port
        lone = socket.create_connection(("127.0.0.1", port), 60, ("127.0.0.2", 0))
        stack.enter_context(lone).sendall(HALF)
        slow = [stack.enter_context(connect(node)) for _ in range(200)]
        slow[-1].sendall(HALF)
        assert node.request(body=b"x") == (200, b"x")
        eventually(lambda: threading.active_count() <= threads)
        assert slow[0].recv(1) == b""
        for each in (lone, slow[-1]):
            each.sendall(b"cd")
            assert each.recv(99).endswith(b"abcd")


@pytest.mark.parametrize("sent", [b"", b"POST / HT", HALF])
def test_a_silent_client_is_dropped(sent):
    with served(idle_s=0.05) as node, connect(node) as client:
        client.sendall(sent)
        assert client.recv(1) == b""


@pytest.mark.parametrize("start", [b"POST / HTTP/1.1\r\nA: ", HALF.replace(b"4", b"99999")])
def test_a_request_that_trickles_in_has_a_deadline(start):
    with served(idle_s=0.3) as node, connect(node) as client, pytest.raises(ConnectionError):
        client.sendall(start)
        for _ in range(1000):
            time.sleep(0.05)
            client.sendall(b"a")


def test_an_answer_has_a_deadline():
    service = serving.Service(echo, 100, 60, deadline_s=0.05, defer=lambda request, respond: True)
    with serving.serve(service, "127.0.0.1", 0) as url, connect(web.Node(url, Options())) as client:
        client.sendall(HALF + b"cd")
        assert client.recv(99).startswith(b"HTTP/1.1 503")


@pytest.mark.parametrize(
    ("sent", "heard"),
    [
        ((HALF + b"cd") * 2 + HALF + b"ef", rb"(.*200 OK.*abcd){2}.*abef"),
        (b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n", rb".*\na"),
        (HALF.replace(b"Co", b"Connection: Upgrade\r\nUpgrade: h2c\r\nCo") + b"cd", rb".*abcd"),
        (HALF.replace(b"Co", b"expect: 100-continue\r\nCo") + b"cd", rb"HTTP/1.1 100.*abcd"),
        (b"GET / HTTP/1.1\r\nA: " + b"a" * 40_000, rb"HTTP/1.1 431.*"),
        (b"CONNECT a:1 HTTP/1.1\r\n\r\n", rb"HTTP/1.1 501.*"),
        (b"\xff\r\n\r\n", rb"HTTP/1.1 400.*"),
    ],
    ids=range(7),
)
def test_other_ways_to_ask(sent, heard):
    with served() as node, connect(node) as client, client.makefile("rb") as reply:
        client.sendall(sent)
        client.shutdown(socket.SHUT_WR)
        assert re.fullmatch(heard, reply.read(), re.DOTALL)


@pytest.mark.parametrize("size", [4, 8 << 20])
def test_a_client_that_has_shut_its_side_is_answered(size):
    shut = threading.Event()

    def late(request):
        if request.body == b"abcd":
            shut.wait(60)
        return serving.Reply(200, request.body * (size // 4))

    with served(late) as node, connect(node) as client:
        client.sendall(HALF + b"cd")
        client.shutdown(socket.SHUT_WR)
        assert node.request()[0] == 200  # By now the server has seen the end of the input.
        shut.set()
        with client.makefile("rb") as reply:
            assert reply.read().endswith(b"\r\n\r\n" + b"abcd" * (size // 4))


def test_the_client_goes_on_after_the_server_closed_its_connection():
    with served(lambda request: serving.Reply(200, b"a", close=True)) as node:
        assert [node.request() for _ in range(3)] == [(200, b"a")] * 3


def test_both_sides_limit_a_body():
    with served() as node:
        with pytest.raises(web.TooMuch):
            node.request(body=bytes(101))
        with pytest.raises(web.TooMuch):
            node.request(body=bytes(100), limit=99)
        assert node.request(body=bytes(100), limit=100) == (200, bytes(100))


def test_no_proxy_is_taken_from_the_environment(monkeypatch):
    with served(lambda request: serving.Reply(200, b"proxy")) as proxy, served() as node:
        monkeypatch.setenv("http_proxy", proxy.name)
        monkeypatch.setenv("no_proxy", "")
        assert node.request(body=b"node") == (200, b"node")


def test_a_port_in_use_is_named():
    service = serving.Service(echo, 1, 1)
    with (
        served() as node,
        pytest.raises(InputError, match="give another `host=` or `port=`"),
        serving.serve(service, "127.0.0.1", urlsplit(node.name).port),
    ):
        pass
