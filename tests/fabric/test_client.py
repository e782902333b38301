"""The C client among scripted nodes: what a real network does only rarely, or only when newer."""

import hashlib
import socket
import time
from contextlib import ExitStack
from dataclasses import replace

import grpc
import pytest
from cryptography.hazmat.primitives.serialization import Encoding

from sigmote._core.native import ffi, lib, status_name
from sigmote.fabric.authority import Authority, certificate_pem
from sigmote.fabric.client import Client, Refusal
from sigmote.fabric.profile import Node, Profile
from sigmote.keystore import Key
from sigmote.protobuf import Message, encode
from sigmote.transport import Options, wait
from support.grpc import serve_grpc

NEWEST = 7
SUCCESS = encode((1, 200))


def outcome(result):
    return encode((2, encode((3, encode((1, 200), (3, result))))))


def block(number, *transactions):
    listed = [(4, encode((1, name), (3, code))) for name, code in transactions]
    return encode((3, encode((2, number), *listed)))


class Channel:
    """Two peers and two orderers. A list is a script, whose last entry stays in force."""

    def __init__(self, folder, stack):
        self.results = [[b"done"], [b"done"]]
        self.statuses = [[200], [200]]
        self.validations = [0]
        self.failure = None
        self.censors = set()
        self.seeks, self.ordered = [], []
        Authority.create("ca").save(folder / "ca.key")
        peers = [self.serve(stack, self._peer(number)) for number in (0, 1)]
        orderers = [self.serve(stack, self._orderer(number)) for number in (0, 1)]
        self.profile = Profile(
            "c", "cc", "Org", folder, peers, orderers, authority=folder / "ca.key"
        )
        self.client = stack.enter_context(Client(self.profile, Key.generate("p256")))

    @staticmethod
    def serve(stack, methods):
        return Node(f"http://127.0.0.1:{stack.enter_context(serve_grpc(methods))}")

    @staticmethod
    def _next(script):
        return script.pop(0) if len(script) > 1 else script[0]

    def _peer(self, number):
        def propose(_, context):
            if self.failure:
                context.abort(grpc.StatusCode.UNKNOWN, self.failure)
            result = self._next(self.results[number])
            yield encode(
                (4, encode((1, 200), (3, result))), (5, outcome(result)), (6, f"peer{number}")
            )

        def deliver(request, context):
            payload = Message(request).packed(1)
            start, stop = (payload.packed(2).message(n).message(3).integer(1) for n in (1, 2))
            self.seeks.append((number, start, payload.message(1).packed(1).blob(8)))
            if stop == lib.SIGMOTE_FABRIC_FOR_EVER:
                while all(orderer in self.censors for orderer, _ in self.ordered):
                    if not context.is_active():
                        return
                    time.sleep(0.01)
                name = self.ordered[-1][1].message(1).packed(1).text(5)
                yield block(start, (name[:-1] + "!", 0), (name[:-1], 0))
                yield block(
                    start + 1, ("other", 10), (name, self._next(self.validations)), (name, 9)
                )
            else:
                yield from (block(NEWEST), SUCCESS)

        return {
            "/protos.Endorser/ProcessProposal": propose,
            "/protos.Deliver/DeliverFiltered": deliver,
        }

    def _orderer(self, number):
        def broadcast(request, _):
            self.ordered.append((number, Message(request).packed(1)))
            yield encode((1, self._next(self.statuses[number])))

        return {"/orderer.AtomicBroadcast/Broadcast": broadcast}

    def refusal(self):
        with pytest.raises(Refusal) as caught:
            self.client.invoke("f")
        return status_name(caught.value.status), caught.value.words


@pytest.fixture
def channel(tmp_path):
    with ExitStack() as stack:
        yield Channel(tmp_path, stack)


def test_a_transaction_carries_both_endorsements_and_is_found_by_its_id(channel):
    receipt = channel.client.invoke("f", b"\0\xff")
    assert (receipt.result, receipt.block, receipt.attempts) == (b"done", NEWEST + 2, 1)
    ((_, payload),) = channel.ordered
    action = payload.packed(2).packed(1).packed(2).message(2)
    assert (action.blob(1), action.repeated(2)) == (outcome(b"done"), [b"peer0", b"peer1"])
    sender = payload.message(1).packed(2)
    assert receipt.transaction == hashlib.sha256(sender.blob(2) + sender.blob(1)).hexdigest()


@pytest.mark.parametrize("other", [b"dome", b"done and more"])
def test_an_endorser_that_disagrees_is_given_time_to_catch_up(channel, other):
    channel.results[1] = [other, b"done"]
    assert channel.client.invoke("f").attempts == 2
    assert (1, NEWEST, b"") in channel.seeks
    channel.results[1] = [other]
    assert channel.refusal() == ("busy", "the endorsers' outcomes differ")
    assert len(channel.ordered) == 1


def test_read_conflicts_are_retried_under_new_ids_but_not_for_ever(channel):
    channel.validations = [11, 12, 0, 11]
    assert channel.client.invoke("f").attempts == 3
    status, words = channel.refusal()
    assert status == "busy" and "read conflict" in words
    names = {payload.message(1).packed(1).text(5) for _, payload in channel.ordered}
    assert len(names) == 3 + lib.SIGMOTE_FABRIC_ATTEMPTS


def test_an_orderer_is_kept_until_it_fails(channel):
    channel.statuses[0] = [200, 503]
    channel.client.invoke("f")
    assert channel.client.invoke("f").attempts == 1
    channel.client.invoke("f")
    assert [number for number, _ in channel.ordered] == [0, 0, 1, 1]
    refused, taken = (payload.message(1).packed(1).text(5) for _, payload in channel.ordered[1:3])
    assert refused == taken


@pytest.mark.parametrize(("status", "name", "asked"), [(503, "busy", 2), (403, "not_permitted", 1)])
def test_each_orderer_is_asked_once_unless_one_refuses_for_good(channel, status, name, asked):
    channel.statuses = [[status], [status]]
    assert channel.refusal()[0] == name
    assert len(channel.ordered) == asked


@pytest.mark.parametrize("hangs", [False, True])
def test_a_new_client_passes_an_orderer_that_is_stopped(channel, monkeypatch, hangs):
    monkeypatch.setattr("sigmote.fabric.client.GREETING_MS", 50)
    with socket.socket() as stopped:
        stopped.bind(("127.0.0.1", 0))
        if hangs:
            stopped.listen()
        orderers = (
            Node(f"https://127.0.0.1:{stopped.getsockname()[1]}"),
            channel.profile.orderers[1],
        )
        with Client(replace(channel.profile, orderers=orderers), Key.generate("p256")) as client:
            assert client.invoke("f").result == b"done"


def test_an_orderer_that_accepts_but_does_not_order_is_left(channel):
    @ffi.callback("bool(void *, int64_t *)")
    def clock(_, out):
        out[0] = time.time_ns() + len(channel.ordered) * lib.SIGMOTE_FABRIC_ORDERING_MS * 10**6
        return True

    channel.censors = {0}
    network = channel.client.network
    network.config.clock = network.hold("sigmote_clock *", {"unix_ns": clock})
    assert channel.client.invoke("f").attempts == 1
    first, second = (payload.message(1).packed(1).text(5) for _, payload in channel.ordered)
    assert first == second
    channel.client.invoke("f")
    assert [number for number, _ in channel.ordered][:3] == [0, 1, 1]


def test_an_orderer_is_left_when_the_caller_gives_up_on_it(channel, monkeypatch):
    def until_awaited(*arguments):
        if len(channel.seeks) == 3:
            raise KeyboardInterrupt
        wait(*arguments)

    channel.censors = {0}
    monkeypatch.setattr("sigmote.fabric.client.wait", until_awaited)
    with pytest.raises(KeyboardInterrupt):
        channel.client.invoke("f")
    monkeypatch.undo()
    channel.client.invoke("f")
    assert [number for number, _ in channel.ordered] == [0, 1]


def test_a_channel_without_anchor_peers_is_told_so(channel):
    channel.failure = (
        "no combination of peers can be derived which satisfy the endorsement policy: "
        "no peer combination can satisfy the endorsement policy"
    )
    status, words = channel.refusal()
    assert status == "refused" and "anchor peer" in words
    # Once they have endorsed, the same words mean that one has stopped.
    failure, channel.failure = channel.failure, None
    channel.client.invoke("f")
    channel.failure = failure
    assert channel.refusal()[0] == "busy"


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("request unauthorized due to incorrect timestamp 2001-01-01T00:00:00Z", "clock"),
        ("proposal client identity expired", "cert_expired"),
        ("grpc: received message larger than max (9 vs. 8)", "oversized"),
        ("something new", "refused"),
    ],
)
def test_a_peers_words_are_classified(channel, words, status):
    channel.failure = words
    assert channel.refusal() == (status, words)


def test_a_seek_names_the_tls_client_certificate(channel, tmp_path):
    certificate = Authority.create("tls").certificate
    (tmp_path / "tls.cert").write_bytes(certificate_pem(certificate))
    options = Options(client_cert=tmp_path / "tls.cert")
    with Client(channel.profile, Key.generate("p256"), options) as client:
        client.newest()
    der = certificate.public_bytes(Encoding.DER)
    assert channel.seeks[-1][2] == hashlib.sha256(der).digest()


def test_a_query_goes_to_the_next_peer_when_one_is_down(channel):
    channel.results[1] = [b"second"]
    with ExitStack() as stack:
        gone = channel.serve(stack, {})
    network = replace(channel.profile, peers=(gone, channel.profile.peers[1]))
    with Client(network, Key.generate("p256")) as client:
        assert client.query("f") == b"second"


@pytest.mark.parametrize(("rows", "height"), [(5, 0), (4, NEWEST), (6, NEWEST)])
def test_the_link_asks_for_the_height_only_when_the_head_is_unexpected(channel, rows, height):
    channel.results[0] = [bytes(16) + b"\1" + rows.to_bytes(8) + bytes(24)]
    network, fabric = channel.client.network, ffi.new("sigmote_fabric_link *")
    name = network.hold("char[]", b"cc")
    assert lib.sigmote_fabric_link_init(fabric, network.config, name, bytes(20)) == lib.SIGMOTE_OK
    link, view = ffi.addressof(fabric, "link"), ffi.new("sigmote_view *")
    stream, confirmed = ffi.new("uint8_t[16]"), ffi.new("sigmote_head *", (5,))
    while (status := link.ops.observe(link, view, 0, stream, confirmed)) == lib.SIGMOTE_PENDING:
        wait(network.connections)
    assert (status, view.standing, view.latest.next, view.height) == (0, 0, rows, height)
