"""What a stranger can learn of a relay, and what it or one device can make the relay hold."""

import socket
import ssl
from contextlib import ExitStack, suppress
from ipaddress import ip_network
from threading import Event
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from sigmote._core import serving
from sigmote.relay import chain, server, store, wire
from sigmote.relay.frames import downlinks, envelopes, sessions
from sigmote.relay.limits import Limits
from support.chains import eventually
from support.frames import Device, give
from support.registry import make_rows
from support.relay import chain_of, command, drain, offer, post, question, started, unfunded
from support.servers import Certificate


def get(relay, path, **headers):
    return post(relay, None, path, "GET", **headers)


def test_a_key_is_no_stranger_from_the_moment_that_it_is_registered(site, tmp_path, monkeypatch):
    monkeypatch.setattr(chain, "_FRESH_S", 3600)
    with started(site, tmp_path) as relay:
        for name in "first", "second":
            (sender,) = unfunded(site, name)
            assert offer(relay, sender, *chain_of(sender, 1)) == "ok"


def test_only_the_operator_sees_figures_and_faults(site, tmp_path):
    with started(site, tmp_path) as relay:
        assert b"sigmote_relay_backlog_rows" in get(relay, "/metrics")[1]
        assert get(relay, "/metrics?a", **{"x-forwarded-for": "127.0.0.1"})[0] == 403
    with started(site, tmp_path, metrics_from=[ip_network("192.0.2.0/24")]) as relay:
        assert get(relay, "/metrics")[0] == 403
        assert get(relay, "/healthz") == (200, b"")
        relay.submitter.stalled = True
        assert get(relay, "/healthz") == (503, b"")


@pytest.mark.parametrize(
    ("address", "watchers", "refused"),
    [("192.0.2.1", [], True), ("::1", [], False), ("192.0.2.1", ["::/0", "192.0.2.0/24"], False)],
)
def test_a_strangers_request_for_figures_takes_no_turn(address, watchers, refused):
    monitor = SimpleNamespace(answer=lambda request: serving.Reply(200))
    routes, replies = (
        server.Routes(None, None, monitor, 60, print, [*map(ip_network, watchers)]),
        [],
    )
    routes.service.defer(serving.Request("GET", "/metrics", {}, b"", "a", address), replies.append)
    if not refused:
        eventually(lambda: replies)
    assert [each.status for each in replies] == [403 if refused else 200]
    for each in routes.turns:
        each.close()


def test_the_command_starts_with_its_port_taken_for_coap_and_names_its_watchers(site, tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        with socket.create_server(("127.0.0.1", 0)) as free:
            taken.bind(free.getsockname())
        flags = "--port", taken.getsockname()[1], "--metrics-from", "192.0.2.7"
        with command(site, tmp_path, *flags) as relay:
            assert (relay.facts["coap"], get(relay, "/metrics")[0]) == (None, 403)
    assert "Going on without CoAP" in (tmp_path / "relay.log").read_text()


def test_naming_many_known_streams_gains_few_turns():
    desk = SimpleNamespace(signers=SimpleNamespace(key_of=lambda stream: (b"", bytes(20))))
    routes, lanes = server.Routes(desk, None, SimpleNamespace(answer=None), 60, print), set()
    routes.turns[0].put = lambda lane, job, is_known: lanes.add(lane)
    for number in range(1000):
        body = b"\1\2" + bytes(24) + number.to_bytes(16)
        request = serving.Request("POST", "/device", {"Content-Length": "42"}, body, "a")
        routes.service.defer(request, print)
    assert 1 < len(lanes) <= 16
    for each in routes.turns:
        each.close()


def test_a_question_that_is_repeated_in_a_round_is_worked_out_once(site, tmp_path, monkeypatch):
    (sender,), looks = unfunded(site, "a"), []
    with started(site, tmp_path) as relay:
        domain = wire.domain(relay.chain.id, relay.chain.contract)
        monkeypatch.setattr(relay.store, "stream", lambda *asked: looks.append(asked) or [])
        replies = relay.watch._desk.answer([b"\1\2" + domain[:4] + b"".join(question(sender))] * 9)
    assert ([len(each) for each in replies], len(looks)) == ([75] * 9, 1)


def test_a_device_has_only_so_many_batches_that_are_not_final(site, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_UNRIPE", 3)
    hog, other = unfunded(site, "hog", "other")
    with started(site, tmp_path, confirmations=4, limits=Limits(queued=1)) as relay:
        *first, last = chain_of(hog, 4)
        for data in first:
            assert offer(relay, hog, data) == "ok"
            eventually(lambda: relay.submitter.step() and relay.store.queued()[-1].committed)
        assert offer(relay, hog, last) == "pool_full"
        assert offer(relay, other, *chain_of(other, 1)) == "ok"
        eventually(lambda: relay.submitter.step() and relay.store.queued()[-1].committed)
        for _ in range(4):
            site.client.fund(other.key)  # Each makes a block.
        drain(relay)
        assert offer(relay, hog, last) == "ok"


def test_a_key_that_goes_from_stream_to_stream_leaves_few_downlinks_waiting(site, tmp_path):
    (sender,), asked = unfunded(site, "a"), []
    door = SimpleNamespace(answer=lambda ask, *_: asked.append(ask))
    waiting = downlinks.Downlinks(door, print, 10)
    with started(site, tmp_path) as relay:
        for _ in range(3 * sessions.MAX_STREAMS_A_KEY):
            chain = relay.chain
            device = Device(sender.key, relay.public_key, chain.id, chain.contract, ["t", "rh"])
            device.store(make_rows(1))
            waiting.want(give(relay.frames, device.poll()), envelopes.Uplink(b"", "down", bytes))
    waiting.tick()
    assert len(asked) == sessions.MAX_STREAMS_A_KEY


def test_a_long_topic_is_passed_over():
    assert envelopes.unwrap("a/up", b"x") and not envelopes.unwrap("a" * 2000 + "/up", b"x")


def test_coap_gathers_no_blocks(site, tmp_path):
    with (
        started(site, tmp_path, coap_port=0) as relay,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.settimeout(60)
        udp.connect(("127.0.0.1", urlsplit(relay.coap_url).port))
        # The first block of 16 bytes, with more to come.
        udp.send(b"\x50\x02id\xbb.well-known\x04core\xd1\x03\x08\xff" + bytes(16))
        assert udp.recv(2000)[1] == 0x85  # 4.05, and not 2.31 Continue


def is_cut_off(client):
    with suppress(BlockingIOError):
        try:
            return client.recv(1, socket.MSG_DONTWAIT) == b""
        except ConnectionError:
            return True
    return False


@pytest.mark.parametrize("sent", [20_000, 30_000], ids=["unfinished", "waiting"])
def test_large_requests_share_a_bounded_memory_and_small_ones_pass(monkeypatch, sent):
    monkeypatch.setattr(serving, "MAX_HELD", 100_000)

    def defer(request, respond):
        return bool(request.body)

    service = serving.Service(lambda request: serving.Reply(200), 30_000, 600, defer=defer)
    with serving.serve(service, "127.0.0.1", 0) as url, ExitStack() as stack:
        where = "127.0.0.1", urlsplit(url).port
        clients = [stack.enter_context(socket.create_connection(where)) for _ in range(12)]
        for client in clients:
            client.sendall(b"POST / HTTP/1.1\r\nContent-Length: 30000\r\n\r\n" + bytes(sent))
        eventually(lambda: 0 < sum(not is_cut_off(each) for each in clients) <= 100_000 // sent)
        assert get(SimpleNamespace(url=url), "/")[0] == 200


def test_a_head_of_many_small_lines_is_refused():
    service = serving.Service(lambda request: serving.Reply(200), 0, 600)
    with serving.serve(service, "127.0.0.1", 0) as url:
        headers = {f"a{number}": "" for number in range(1000)}
        assert get(SimpleNamespace(url=url), "/", **headers)[0] == 431


def test_a_tls_hello_that_comes_before_the_server_accepts_is_heard(tmp_path):
    own, busy, free = Certificate(tmp_path, "a", hosts=["127.0.0.1"]), Event(), Event()
    trust = ssl.create_default_context(cafile=own.path)

    def hold_up(request, respond):
        busy.set()
        return not free.wait()

    service = serving.Service(lambda request: serving.Reply(200), 0, 600, defer=hold_up)
    tls = server.tls_context(own.path, own.key_path)
    with serving.serve(service, "127.0.0.1", 0, tls) as url, ExitStack() as stack:
        stack.callback(free.set)

        def connect():
            plain = socket.create_connection(("127.0.0.1", urlsplit(url).port), 20)
            how = {"server_hostname": "127.0.0.1", "do_handshake_on_connect": False}
            return stack.enter_context(trust.wrap_socket(plain, **how))

        connect().sendall(b"GET / HTTP/1.1\r\n\r\n")
        busy.wait()
        (early := connect()).setblocking(False)
        with pytest.raises(ssl.SSLWantReadError):
            early.do_handshake()
        free.set()
        early.settimeout(20)
        early.sendall(b"GET / HTTP/1.1\r\n\r\n")
        assert early.recv(100).startswith(b"HTTP/1.1 200")
