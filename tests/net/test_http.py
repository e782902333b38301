"""The C HTTP client and URL parser against Python's own server and parser."""

import random
import socket
import threading
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote._core.native import Guard, ffi, lib, text
from sigmote.errors import InputError, SigmoteError
from sigmote.transport import Connection, Http, Options, ticks_ms, wait
from support.servers import Echo, serve


def test_one_connection_carries_many_requests_of_any_size():
    with serve() as server, Connection(server.url) as connection:
        http = Http(connection, buffer=256)
        for size in (0, 1, 255, 256, 257, 1_000_000):
            body = random.Random(size).randbytes(size)
            assert http.post(body).body == body
        assert (http.native.counters.connections, http.native.counters.round_trips) == (1, 6)
        assert http.native.counters.sent == connection.tcp.sent
    assert server.seen[0].headers.keys() == ["Host", "Content-Type", "Content-Length"]


@pytest.mark.parametrize(
    ("base", "path", "target"),
    [
        ("", None, "/"),
        ("?key=k", None, "/?key=k"),
        ("/v3/key/", None, "/v3/key/"),
        ("/api/", "/batches", "/api/batches"),
        ("/api?key=k", "/batches", "/api/batches?key=k"),
    ],
)
def test_paths_are_joined(base, path, target):
    with serve() as server, Connection(server.url + base) as connection:
        Http(connection).get(path)
    assert server.seen[0].requestline == f"GET {target} HTTP/1.1"


def test_chunks_a_byte_at_a_time_after_an_interim_reply():
    class Dribble(Echo):
        def answer(self):
            self.handle_expect_100()
            for byte in b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n":
                self.wfile.write(bytes([byte]))

    with serve(Dribble) as server, Connection(server.url) as connection:
        http = Http(connection)
        assert [http.get().body, http.get().body] == [b"a", b"a"]
        assert http.native.counters.connections == 1


@pytest.mark.parametrize("announced", [{"Connection": "close"}, {}])
def test_a_server_that_closes_after_each_reply(announced):
    class Closing(Echo):
        def answer(self):
            self.reply(self.body, **announced)
            self.close_connection = True

    with serve(Closing) as server, Connection(server.url) as connection:
        http = Http(connection)
        assert all(http.post(b"%d" % i).body == b"%d" % i for i in range(20))
    assert len(server.seen) == 20


def test_a_farewell_on_an_idle_connection_is_not_the_next_reply():
    idle, gone = threading.Event(), threading.Event()

    class Impatient(Echo):
        def answer(self):
            self.reply(self.body)
            if not gone.is_set():
                idle.wait()
                self.send_error(408)
                gone.set()

    with serve(Impatient) as server, Connection(server.url) as connection:
        http = Http(connection)
        http.post(b"first")
        idle.set()
        gone.wait()
        assert http.post(b"second").body == b"second"


def test_a_refusal_before_the_body_is_read():
    done = threading.Event()

    class Refusing(Echo):
        def do_POST(self):
            self.send_error(413)
            done.wait()

    with serve(Refusing) as server, Connection(server.url) as connection:
        assert Http(connection).post(bytes(50_000_000)).code == 413
        done.set()


def test_a_closed_port_and_a_silent_one():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/secret"
        with pytest.raises(SigmoteError, match=r"\d: cannot connect.*Connection refused"):
            Http(Connection(url)).get()
        listener.listen()
        with pytest.raises(SigmoteError, match="did not answer in time"):
            Http(Connection(url), timeout=0.05).get()


def test_a_name_and_an_ipv6_address():
    with serve() as server:
        assert Http(Connection(f"localhost:{server.server_port}")).get().code == 200
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with serve(host="::1") as server:
        assert Http(Connection(server.url)).get().code == 200
    assert server.seen[0].headers["Host"] == f"[::1]:{server.server_port}"


def test_authorization():
    token = "Bearer " + "t" * 3000
    with serve() as server:
        Http(Connection(server.url, Options(token)), buffer=256).get()
        connection = Connection(server.url.replace("//", "//Aladdin:open%20sesame@"))
        Http(connection).get()
    sent = [request.headers["Authorization"] for request in server.seen]
    assert sent == [token, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="]  # The example of RFC 7617.
    assert connection.name == server.url
    assert token not in repr(Options(token))
    with pytest.raises(InputError, match="one line"):
        Connection(server.url, Options("Bearer t\r\nX-Admin: yes"))


def test_an_interrupt_inside_a_callback_is_not_lost():
    def interrupted(*_):
        raise KeyboardInterrupt

    guard = Guard()
    assert (
        guard.callback(ffi.typeof("sigmote_status(*)(void)"), interrupted)() == lib.SIGMOTE_PENDING
    )
    with pytest.raises(KeyboardInterrupt):
        guard.reraise()


def test_waiting_on_idle_connections_lasts_to_the_deadline():
    deadline = ticks_ms() + 10
    assert not wait([Connection("http://localhost")], deadline)
    assert ticks_ms() >= deadline


@pytest.mark.parametrize(
    "url",
    [
        *("", "ws://node/secret", "http://", "http://node:", "http://node:0"),
        *("http://node:65536", "http://[::1", "http://::1", "http://node/a secret", "http://nöde"),
        *("http://node#secret", "http://node\0", "http://" + "a" * 254, "http://a/" + "b" * 2048),
        "ftp://user:secret@node",
    ],
)
def test_a_bad_url_is_refused_without_showing_its_secrets(url):
    with pytest.raises(InputError, match="not a usable URL") as caught:
        Connection(url)
    assert "secret" not in str(caught.value)


@given(
    st.from_regex(
        r"(?a)(http|HTTPS)://([\w.-]{1,9}|\[(::1|2001:DB8::7)\])(:[1-9]\d{0,3})?"
        r"(/[\w/:@%]{0,9})?(\?[\w=&/@]{1,9})?",
        fullmatch=True,
    )
)
def test_urls_agree_with_urllib(url):
    raw, ours, theirs = ffi.new("char[]", url.encode()), ffi.new("sigmote_url *"), urlsplit(url)
    assert lib.sigmote_url_parse(ours, raw) == lib.SIGMOTE_OK
    assert ffi.unpack(ours.host, ours.host_size).decode().lower() == theirs.hostname
    assert ours.port == (theirs.port or {"http": 80, "https": 443}[theirs.scheme])
    assert text(ours.target) == theirs.path + (theirs.query and "?" + theirs.query)
