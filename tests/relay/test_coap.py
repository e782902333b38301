"""Frames by CoAP: from libcoap's client, from the example, and from firmware under QEMU."""

import json
import socket
import subprocess
from urllib.parse import urlsplit

import pytest

import budget
import builds
from sigmote import readings
from sigmote.errors import InputError
from sigmote.platform.firmware import boards, build, files
from sigmote.platform.firmware.machine import Machine
from sigmote.readings import sample
from support import relay as support
from support.frames import Device
from support.registry import make_rows


@pytest.fixture
def relay(site, tmp_path):
    with support.started(site, tmp_path, confirmations=0, coap_port=0) as r, support.running(r):
        yield r


@pytest.fixture
def key(site):
    return support.unfunded(site, "sensor")[0].key


def deliver(device, exchange):
    device.store(make_rows(40))
    frames = device.poll()
    for _ in range(30):
        frames = device.hear(*filter(None, map(exchange, frames)))
        if device.status == "ok":
            break
        frames += device.ask()
    assert device.final == 40


def test_junk_does_not_stop_the_listener_and_its_port_is_not_shared(site, relay, key, tmp_path):
    port = urlsplit(relay.coap_url).port
    device = Device(key, relay.public_key, relay.chain.id, relay.chain.contract, ("t", "rh"))
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.connect(("127.0.0.1", port))
        udp.settimeout(60)

        def post(frame):
            udp.send(b"\x40\x02id\xb1f\xff" + frame)
            while not (reply := udp.recv(2000))[1]:  # An empty one says that a response follows.
                pass
            if reply[0] >> 4 == 4:
                udp.send(b"\x60\0" + reply[2:4])
            return reply

        for junk in (
            b"",
            b"\xff" * 9,
            b"\x50\x02id\xb1f\xff",
            b"\x50\x02id\xb1f\xff\x40",
            bytes(1400),
        ):
            udp.send(junk)
        assert post(bytes(1025))[1] == 0x8D  # 4.13
        deliver(device, lambda frame: post(frame)[5:])
    (tmp_path / "second").mkdir()
    with (
        pytest.raises(InputError, match="coap_port="),
        support.started(site, tmp_path / "second", coap_port=port),
    ):
        pass


@pytest.mark.system
@pytest.mark.parametrize("flags", [[], ["-N", "-B", "20"]], ids=["confirmable", "not"])
def test_libcoaps_client_delivers(relay, key, tmp_path, flags):
    def client(*words):
        return subprocess.run(["coap-client-notls", *words], capture_output=True, check=True).stdout

    def post(frame):
        request, reply = tmp_path / "frame", tmp_path / "reply"
        request.write_bytes(frame)
        reply.write_bytes(b"")
        asks = frame[0] & 0x20  # Without an ask, it would wait for a response in vain.
        client(
            "-m",
            "post",
            *(flags if asks else []),
            "-f",
            request,
            "-o",
            reply,
            relay.coap_url + "/f",
        )
        return reply.read_bytes()

    assert b'</f>;rt="sigmote.frames"' in client(relay.coap_url + "/.well-known/core")
    device = Device(key, relay.public_key, relay.chain.id, relay.chain.contract, ("t", "rh"))
    deliver(device, post)


@pytest.mark.system
def test_the_example_delivers_to_the_command_across_its_restart(site, key, cli, tmp_path):
    program = builds.release("example_frames", "examples/frames/frames")
    keys = set()
    for wake in (1, 2):
        with support.command(site, tmp_path, "--port", 0, "--confirmations", 0) as relay:
            keys.add(relay.facts["relay_key"])
            words = [program, tmp_path / "flash", "localhost", urlsplit(relay.facts["coap"]).port]
            words += [*keys, site.chain.chain_id, site.settings.contract, 21.5, 40, 1013.2]
            ended = subprocess.run(
                list(map(str, words)), input=key.secret.hex(), capture_output=True, text=True
            )
            assert json.loads(ended.stdout)["final"] == wake, ended.stderr
    assert json.loads(cli("audit", "--json", env=site.env).stdout)["verified"] == 2


@pytest.mark.system
@pytest.mark.parametrize("target", [*boards.BOARDS, "smallest"])
def test_firmware_delivers_through_power_cuts(root, site, relay, key, cli, tmp_path, target):
    file = sample.write(tmp_path / "rows.csv", rows=600)
    where = files.Relay(urlsplit(relay.coap_url).port, relay.public_key)
    machine = Machine(boards.find(target.replace("smallest", "cortex-m4")), resets=3, relay=where)
    if target == "smallest":  # As it is measured. A Cortex-M4 has all of an M0+'s instructions.
        options = [*budget.SMALLEST, f"-DLWIP_SOURCE={build.lwip_source()}"]
        folder = root / "build/smallest"
        machine.image = build.compile_target(machine.board, folder, "logger_frames", *options)
    with readings.open(file) as rows:
        machine.send(site.settings, key, rows, tmp_path)
    verdict = json.loads(cli("audit", file, "--json", env=site.env).stdout)
    assert (verdict["verified"], verdict["duplicates"], verdict["lost"]) == (600, 0, 0)
    assert len(machine.console.pending_at_boot) == 4
    assert key.public_key[1:] in (tmp_path / "key_cache.bin").read_bytes()
