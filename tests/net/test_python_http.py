"""The HTTP client and the HTTP server that the Python parts share, against each other."""

import resource
import socket
import threading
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


def test_slow_clients_cost_no_thread_and_have_a_limit():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    with served() as node, ExitStack() as stack:
        threads = threading.active_count()
        slow = [stack.enter_context(connect(node)) for _ in range(serving.MAX_CONNECTIONS - 1)]
        for each in slow:
            each.sendall(HALF)
        assert node.request(body=b"x") == (200, b"x")
        eventually(lambda: threading.active_count() <= threads)
        assert stack.enter_context(connect(node)).recv(1) == b""
        slow[0].sendall(b"cd")
        assert slow[0].recv(99).endswith(b"abcd")


@pytest.mark.parametrize("sent", [b"", b"POST / HT", HALF])
def test_a_silent_client_is_dropped(sent):
    with served(idle_s=0.05) as node, connect(node) as client:
        client.sendall(sent)
        assert client.recv(1) == b""


def test_a_body_that_trickles_in_has_a_deadline(monkeypatch):
    monkeypatch.setattr(serving, "_BODY_SILENCES", 0.0001)  # Long before silence would end it.
    with served(idle_s=600) as node, connect(node) as client:
        client.sendall(HALF)
        assert client.recv(1) == b""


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
