"""An emulated device delivers to real nodes, and none of its polls passes the bound that it set."""

import itertools
import random
import select
import socket
import ssl
import struct
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from emulator import CORTEX_M0, CORTEX_M4, RV32, Machine, link, sdk
from relay.test_frames import settle
from sigmote import ledgers
from sigmote._core.native import lib, status_name
from sigmote.batch import read_header
from sigmote.fabric import identity, profile
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from suites.mcu.steps import Signer
from support.node_proxy import proxy, rewriting
from support.relay import running, started

pytestmark = pytest.mark.system

WIRE = 32768
LEDGERS = ("relay", "ethereum", "sawtooth", "fabric")
BUILDS = {
    "m0-tiny": (CORTEX_M0, "tiny"),
    "m0-balanced": (CORTEX_M0, "balanced"),
    "m0-portable": (CORTEX_M0, "tiny", "-DSIGMOTE_PORTABLE"),
    "m4-tiny": (CORTEX_M4, "tiny"),
    "rv32-tiny": (RV32, "tiny"),
    "m0-without-multiply": (CORTEX_M0, "tiny", "-DSIGMOTE_MULTIPLY=none"),
}


@cache
def image(target, build, *flags):
    objects = sdk(target, build, [Path(__file__).with_name("slow_device.c")], ["."], flags)
    entries = ["start", "append", "poll", "take", "give", "sigmote_sliced_least_cycles"]
    entries += ["start_frames", "poll_frames"]
    return link(target, [*entries, *(f"sigmote_ledger_{name}" for name in LEDGERS)], objects)


@dataclass
class Place:
    """Where a device delivers, and its registered key."""

    ledger: str
    urls: list
    contract: str
    key: Key
    chain_id: int = 0
    certificate: str = ""
    tls: ssl.SSLContext | None = None


def receive_all(connection):
    data = b""
    connection.settimeout(0.01)
    with suppress(TimeoutError):
        while len(data) < WIRE and (more := connection.recv(WIRE - len(data))):
            data += more
    connection.settimeout(None)
    return data


class Device:
    """slow_device.c, with its streams carried to nodes on this machine."""

    def __init__(self, built, place, channels, times_least):
        self.machine, self._place = Machine(built), place
        self._settings = place.chain_id, channels, int(time.time())
        self._sockets, self._connections = {}, {}
        self._kind = self.machine.call(f"sigmote_ledger_{place.ledger}").value
        texts = place.urls[0], place.contract, place.certificate
        self._rest = place.key.secret, *(self.machine.keep(t.encode() + b"\0") for t in texts)
        self.reset(times_least)

    def reset(self, times_least):
        """With a bound of that many times the least, or with a plain key for 0."""
        curve = lib.SIGMOTE_P256 if self._place.certificate else lib.SIGMOTE_SECP256K1
        least = self.machine.call("sigmote_sliced_least_cycles", curve).value
        self.bound = times_least * least
        settings = struct.pack("<4I", *self._settings, self.bound)
        assert self.machine.call("start", self._kind, settings, *self._rest).value == 0

    def close(self):
        for each in self._sockets.values():
            each.close()

    def _connect(self, node):
        if node in self._sockets:
            self._sockets[node].close()
        opened = socket.create_connection(("127.0.0.1", urlsplit(self._place.urls[node]).port))
        if self._place.tls:
            opened = self._place.tls.wrap_socket(opened, server_hostname="localhost")
        self._sockets[node] = opened

    def _carry(self, is_waiting):
        """A device that waits gets all that has come at once, which is the worst for its polls."""
        hungry = {}
        for node in range(len(self._place.urls)):
            out, facts = bytearray(WIRE), bytearray(12)
            self.machine.call("take", node, out, facts)
            sent, unread, connections = struct.unpack("<3I", facts)
            if connections != self._connections.get(node, 0):
                self._connect(node)
                self._connections[node] = connections
            if sent:
                self._sockets[node].sendall(out[:sent])
            if connections and not unread:
                hungry[self._sockets[node]] = node
        if is_waiting:
            ready = select.select(list(hungry), [], [], 60)[0]
            assert ready, "no node answered"
            for each in ready:
                reply = receive_all(each)
                self.machine.call("give", hungry[each], reply, len(reply))

    def deliver(self, rows, is_long=True):
        """The cost of the longest poll."""
        for _ in range(rows):
            assert self.machine.call("append", int(is_long)).value == 0
        passed, times, longest = 0, bytearray(8), 0
        for _ in range(5000):
            run = self.machine.call("poll", passed, times)
            wait, phase = struct.unpack("<2I", times)
            longest = max(longest, run.cost)
            if run.value == lib.SIGMOTE_OK:
                return longest
            assert run.value == lib.SIGMOTE_PENDING, status_name(run.value)
            is_waiting = phase > lib.SIGMOTE_PHASE_SIGN and wait > 1
            self._carry(is_waiting)
            if phase == lib.SIGMOTE_PHASE_IDLE and wait:
                select.select([], [], [], 0.05)  # The ledger runs in real time.
            passed = 0 if is_waiting else wait
        pytest.fail("the rows were not delivered")


class Sender(Device):
    """The same device with frames, which the test hands to a relay."""

    def __init__(self, built, place, channels, times_least, relay):
        self._relay, self._wait, self.longest = relay, 0, 0
        super().__init__(built, place, channels, times_least)

    def reset(self, times_least):
        super().reset(times_least)
        where = self._place.chain_id, bytes.fromhex(self._place.contract[2:])
        assert self.machine.call("start_frames", *where, self._relay.public_key).value == 0

    def send(self, passed=0):
        """Polls until it would sleep, and returns the frames."""
        sent, out, facts, wait = [], bytearray(WIRE), bytearray(12), bytearray(4)
        while True:
            run = self.machine.call("poll_frames", passed, wait)
            self.status, self.longest = status_name(run.value), max(self.longest, run.cost)
            self.machine.call("take", 0, out, facts)
            if size := struct.unpack("<3I", facts)[0]:
                sent.append(bytes(out[:size]))
            if (passed := int.from_bytes(wait, "little")) > 1:
                self._wait = passed
                return sent

    def ask(self):
        return self.send(self._wait)

    def hear(self, frame):
        self.machine.call("give", 0, frame, len(frame))
        return self.send()


def registered(chain, ledger, curve):
    """A new registry, and a key that it knows."""
    key = Key.generate(curve)
    with ledgers.connect(ledgers.Settings(ledger, (chain.url,))) as node:
        contract = node.deploy(chain.admin).contract
        node.add(chain.admin, [NewKey(bytes(15) + b"\1", key.public_key)])
    return contract, key


def on_fabric(chain):
    contract, key = registered(chain, "fabric", "p256")
    network = profile.load(chain.url)
    nodes = (*network.peers[:2], network.orderers[0])
    tls = ssl.create_default_context(cadata="".join(node.tls_ca.read_text() for node in nodes))
    tls.set_alpn_protocols(["h2"])
    certificate = identity.certificate_for(network, key).decode()
    return Place("fabric", [node.url for node in nodes], contract, key, 0, certificate, tls)


def fill_block(block):
    """As on a public chain, where a block lists hundreds of transactions."""
    return block and block | {"transactions": ["0x" + "ab" * 32] * 300}


@pytest.fixture
def place(request, tmp_path):
    ledger = request.param
    if ledger == "fabric":
        yield on_fabric(request.getfixturevalue("fabric"))
    elif ledger == "sawtooth":
        chain = request.getfixturevalue("sawtooth_chain")
        yield Place(ledger, [chain.url], *registered(chain, ledger, "secp256k1"))
    else:
        site = request.getfixturevalue("site")
        facts = site.settings.contract, site.device("slow").key, site.chain.chain_id
        with ExitStack() as stack:
            if ledger == "relay":
                node = stack.enter_context(running(stack.enter_context(started(site, tmp_path))))
            else:
                filled = rewriting("eth_getBlockByNumber", fill_block)
                node = stack.enter_context(proxy(site.chain, filled))
            yield Place(ledger, [node.url], *facts)


def cases():
    quick = {
        ("relay", "m0-tiny", 8, 1),
        ("relay", "m0-balanced", 1, 1),
        ("ethereum", "m0-tiny", 8, 1),
        ("sawtooth", "m0-tiny", 8, 1),
        ("relay", "m4-tiny", 8, 1),
    }
    shapes = [(1, 1), (8, 1), (8, 2)]
    for ledger, build, shape in itertools.product(LEDGERS, list(BUILDS)[:-1], shapes):
        case = ledger, build, *shape
        if case in quick:
            yield case
        elif build == "m0-tiny" or shape == (8, 1):
            yield pytest.param(*case, marks=pytest.mark.long)


@pytest.mark.parametrize(("place", "build", "channels", "times"), [*cases()], indirect=["place"])
def test_no_poll_passes_the_bound(place, build, channels, times):
    """The rows fill the window of batches in flight, and the journal moves on to new sectors."""
    batches = 2 if place.ledger == "fabric" else 8  # There each takes five signatures.
    rows = batches * (1 if channels == 8 else 3) * (1 if times == 1 else 10)
    with closing(Device(image(*BUILDS[build]), place, channels, times)) as device:
        assert device.deliver(rows) <= device.bound


@pytest.mark.parametrize("place", ["relay"], indirect=True)
def test_nor_does_the_search_for_the_next_row_after_a_reset(place):
    built = image(*BUILDS["m0-tiny"])
    with closing(Device(built, place, 1, times_least=0)) as device:
        longest_unsliced = device.deliver(170, is_long=False)
        device.reset(times_least=1)
        assert device.deliver(1, is_long=False) <= device.bound < longest_unsliced


@pytest.mark.parametrize(
    ("build", "channels", "times", "batches"),
    [
        ("m0-tiny", 1, 1, 12),
        pytest.param("m0-tiny", 8, 1, 70, marks=pytest.mark.long),
        pytest.param("m0-tiny", 1, 1, 70, marks=pytest.mark.long),
        pytest.param("m0-tiny", 8, 2, 8, marks=pytest.mark.long),
        pytest.param("rv32-tiny", 8, 1, 70, marks=pytest.mark.long),
    ],
)
def test_nor_does_a_poll_of_frames(site, tmp_path, build, channels, times, batches):
    """With repairs after a reset. 70 batches fill the window, and move the journal."""
    rows = batches * (2 if channels == 8 else 6) * (1 if times == 1 else 4)
    facts = site.settings.contract, site.device("slow").key, site.chain.chain_id
    with started(site, tmp_path, confirmations=0) as relay:
        place = Place("relay", ["http://unused"], *facts)
        device = Sender(image(*BUILDS[build]), place, channels, times, relay)
        for _ in range(rows):
            assert device.machine.call("append", 1).value == 0
        frames = device.send()
        del frames[-16:-4]
        device.reset(times)
        settle(relay, device, frames, rounds=8)
    (stream,) = site.ledger.streams()
    assert sum(read_header(each.batch).count for each in site.ledger.history(stream)) == rows
    assert device.longest <= device.bound


@pytest.mark.parametrize("build", BUILDS)
def test_slices_keep_the_bound(build):
    signer = Signer(*BUILDS[build])
    assert max(run.cost for run in signer.slices(b"\1" * 32, bytes(32))) <= signer.bound


@pytest.mark.parametrize("build", ["m0-balanced", "m4-tiny"])
def test_each_slice_and_each_wake_has_one_trace(build):
    signer, chance, traces = Signer(*BUILDS[build], traced=True), random.Random(1), set()
    for secret in [(1).to_bytes(32), *(chance.randbytes(32) for _ in range(3))]:
        runs = signer.slices(secret, chance.randbytes(32))
        assert signer.wake("cached", secret).value
        traces.add(tuple(run.trace for run in [*runs, signer.wake("cached", secret)]))
    assert len(traces) == 1


def test_a_cold_wake_does_not_derive_the_public_key():
    signer, secret = Signer(*BUILDS["m0-balanced"]), b"\1" * 32
    signer.wake("cached", secret)
    assert signer.wake("cached", secret).cost < signer.wake("plainly", secret).cost / 20
