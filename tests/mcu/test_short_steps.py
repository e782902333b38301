"""An emulated device delivers to real nodes, and none of its polls passes the bound that it set."""

import itertools
import random
import select
import socket
import struct
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from emulator import CORTEX_M0, CORTEX_M4, RV32, Machine, link, sdk
from sigmote import ledgers
from sigmote._core.native import lib, status_name
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from suites.mcu.steps import Signer
from support.relay import running, started

pytestmark = pytest.mark.system

WIRE = 8192
LEDGERS = ("relay", "ethereum", "sawtooth")
BUILDS = {
    "m0-tiny": (CORTEX_M0, "tiny"),
    "m0-balanced": (CORTEX_M0, "balanced"),
    "m0-portable": (CORTEX_M0, "tiny", "-DSIGMOTE_PORTABLE"),
    "m4-tiny": (CORTEX_M4, "tiny"),
    "rv32-tiny": (RV32, "tiny"),
    "m0-without-multiply": (CORTEX_M0, "tiny", "-DSIGMOTE_MULTIPLY=none"),
}


@cache
def image(target, profile, *flags):
    objects = sdk(target, profile, [Path(__file__).with_name("slow_device.c")], ["."], flags)
    entries = ["start", "append", "poll", "take", "give", "sigmote_sliced_least_cycles"]
    return link(target, [*entries, *(f"sigmote_ledger_{name}" for name in LEDGERS)], objects)


class Device:
    """slow_device.c, with its stream carried to a node on this machine."""

    def __init__(self, built, place, channels, times_least):
        ledger, self.url, contract, chain_id, key = place
        self.machine, self._settings = Machine(built), (chain_id, channels)
        self._socket, self._connections = None, 0
        self._kind = self.machine.call(f"sigmote_ledger_{ledger}").value
        texts = [self.machine.keep(text.encode() + b"\0") for text in (self.url, contract)]
        self._rest = key.secret, *texts
        self.reset(times_least)

    def reset(self, times_least):
        """With a bound of that many times the least, or with a plain key for 0."""
        self.bound = times_least * self.machine.call("sigmote_sliced_least_cycles").value
        settings = struct.pack("<3I", *self._settings, self.bound)
        assert self.machine.call("start", self._kind, settings, *self._rest).value == 0

    def close(self):
        if self._socket:
            self._socket.close()

    def _carry(self, is_waiting):
        out, facts = bytearray(WIRE), bytearray(12)
        self.machine.call("take", out, facts)
        sent, unread, connections = struct.unpack("<3I", facts)
        if connections != self._connections:
            self.close()
            self._socket = socket.create_connection(("127.0.0.1", urlsplit(self.url).port))
            self._connections = connections
        if sent:
            self._socket.sendall(out[:sent])
        if is_waiting and not unread:
            assert select.select([self._socket], [], [], 60)[0], "the node did not answer"
            reply = self._socket.recv(WIRE)
            self.machine.call("give", reply, len(reply))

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


@pytest.fixture
def place(request, tmp_path):
    """Where a device delivers: ledger, URL, contract, chain id, and its registered key."""
    ledger = request.param
    with ExitStack() as stack:
        if ledger == "sawtooth":
            chain, key = request.getfixturevalue("sawtooth_chain"), Key.generate()
            node = stack.enter_context(ledgers.connect(ledgers.Settings(ledger, (chain.url,))))
            contract = node.deploy(chain.admin).contract
            node.add(chain.admin, [NewKey(bytes(15) + b"\1", key.public_key)])
            yield ledger, chain.url, contract, 0, key
            return
        site = request.getfixturevalue("site")
        key, url = site.device("slow").key, site.chain.url
        if ledger == "relay":
            relay = stack.enter_context(started(site, tmp_path))
            url = stack.enter_context(running(relay)).url
        yield ledger, url, site.settings.contract, site.chain.chain_id, key


def cases():
    quick = {
        ("relay", "m0-tiny", 8, 1),
        ("relay", "m0-balanced", 1, 2),
        ("ethereum", "m0-tiny", 8, 2),
        ("sawtooth", "m0-tiny", 8, 1),
        ("ethereum", "m4-tiny", 8, 1),
    }
    for case in itertools.product(LEDGERS, list(BUILDS)[:-1], (1, 8), (1, 2)):
        yield pytest.param(*case, marks=() if case in quick else pytest.mark.long)


@pytest.mark.parametrize(("place", "build", "channels", "times"), [*cases()], indirect=["place"])
def test_no_poll_passes_the_bound(place, build, channels, times):
    """The rows fill the window of batches in flight, and the journal moves on to new sectors."""
    with closing(Device(image(*BUILDS[build]), place, channels, times)) as device:
        assert device.deliver(12 * times * (4 if channels == 1 else 1)) <= device.bound


@pytest.mark.parametrize("place", ["relay"], indirect=True)
def test_nor_does_the_search_for_the_next_row_after_a_reset(place):
    built = image(*BUILDS["m0-tiny"])
    with closing(Device(built, place, 1, times_least=0)) as device:
        longest_unsliced = device.deliver(170, is_long=False)
        device.reset(times_least=1)
        assert device.deliver(1, is_long=False) <= device.bound < longest_unsliced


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
