"""Frames through a real mosquitto: bare, and as ChirpStack and The Things Stack wrap them."""

import base64
import json
import queue
import subprocess
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote import protobuf
from sigmote._core import mqtt
from sigmote.relay.frames import downlinks, envelopes
from sigmote.relay.frames.broker import Subscription
from sigmote.relay.frames.receiver import Answer
from support.chains import eventually
from support.frames import Device
from support.mosquitto import Mosquitto
from support.registry import make_rows
from support.relay import command, post, running, started, unfunded
from support.servers import Certificate

EUI = "0102030405060708"
CHIRPSTACK = f"application/17c82e96-be03-4f38-aef3-f83d48582d97/device/{EUI}"
THINGS = "v3/farm@ttn/devices/hall"


def text(frame):
    return base64.b64encode(frame).decode()


def chirpstack_up(frame):
    event = {"deviceInfo": {"devEui": EUI}, "fCnt": 4, "fPort": 7, "data": text(frame)}
    return json.dumps(event | {"rxInfo": [{"rssi": -36, "snr": 10.5}]}).encode()


def chirpstack_down(payload):
    asked = json.loads(payload)
    frame = base64.b64decode(asked.pop("data"))
    assert asked == {"devEui": EUI, "confirmed": False, "fPort": 7}
    return frame


def protobuf_up(frame):
    info = protobuf.encode((8, EUI))
    return protobuf.encode(
        (1, "3ac7e3c4-4401-4b8d-9386-a5c902f9202d"), (3, info), (8, 7), (10, frame)
    )


def protobuf_down(payload):
    fields = dict(protobuf.decode(payload))
    frame = fields.pop(5)
    assert fields == {2: EUI.encode(), 4: 7}
    return frame


def things_up(frame):
    uplink = {"f_port": 7, "f_cnt": 4, "frm_payload": text(frame), "rx_metadata": [{"rssi": -35}]}
    return json.dumps({"end_device_ids": {"device_id": "hall"}, "uplink_message": uplink}).encode()


def things_down(payload):
    (asked,) = json.loads(payload)["downlinks"]
    assert asked["f_port"] == 7 and not asked.get("confirmed")
    return base64.b64decode(asked["frm_payload"])


WAYS = [
    ("sigmote/hall/up", bytes, "sigmote/hall/down", bytes),
    (f"{CHIRPSTACK}/event/up", chirpstack_up, f"{CHIRPSTACK}/command/down", chirpstack_down),
    (f"{CHIRPSTACK}/event/up", protobuf_up, f"{CHIRPSTACK}/command/down", protobuf_down),
    (f"{THINGS}/up", things_up, f"{THINGS}/down/push", things_down),
]
JUNK = [b"", b"{", b"{}", b"[" * 60_000, b'{"fPort": 1, "data": 5}', b"\xff" * 70_000]


def device_for(site, relay, name):
    (sender,) = unfunded(site, name)
    return Device(sender.key, relay.public_key, relay.chain.id, relay.chain.contract, ("t", "rh"))


def test_each_format_delivers_with_one_downlink(site, tmp_path, mosquitto):
    wanted = Subscription(mqtt.Broker(mosquitto.url))
    with started(site, tmp_path, mqtt=wanted) as relay, running(relay):
        eventually(lambda: not relay.watch.faults())
        for number, (up, wrap, down, unwrap) in enumerate(WAYS):
            network, heard = mosquitto.client(down)
            device = device_for(site, relay, f"sensor-{number}")
            device.store(make_rows(40))
            for payload in (*JUNK, *map(wrap, device.poll())):
                network.publish(up, payload, qos=1)
            while device.hear(unwrap(heard.get(timeout=60).payload)) or device.final < 40:
                assert wrap is bytes  # Only that is not held until the rows are final.
                for frame in device.ask():
                    network.publish(up, frame, qos=1)
    assert [stream.head.next for stream in site.ledger.streams()] == [40] * len(WAYS)


def test_frames_wait_for_a_relay_that_is_away_and_it_outlasts_the_broker(site, tmp_path, mosquitto):
    wanted = Subscription(mqtt.Broker(mosquitto.url), ["barn/+/up"], "lasting")
    with started(site, tmp_path, mqtt=wanted) as relay:
        eventually(lambda: not relay.watch.faults())
        device = device_for(site, relay, "sensor")
    network, heard = mosquitto.client("barn/#")
    device.store(make_rows(40))
    for frame in device.poll():
        network.publish("barn/1/up", frame, qos=1)
        heard.get(timeout=60)
    mosquitto.stop()
    with started(site, tmp_path, mqtt=wanted) as relay, running(relay):
        status, body = post(relay, None, "/healthz", "GET")
        assert (status, json.loads(body)["faults"]) == (503, ["the MQTT broker is away"])
        mosquitto.start()
        eventually(site.ledger.streams)
        assert post(relay, None, "/healthz", "GET")[0] == 200


def test_tls_and_a_password_that_stays_out_of_the_log(site, tmp_path, cli):
    own, users = Certificate(tmp_path, "broker", hosts=["127.0.0.1"]), tmp_path / "users"
    users.write_text("farm@ttn:hush-hush\n")
    subprocess.run(["mosquitto_passwd", "-U", users], check=True)
    (tmp_path / "right").write_text("hush-hush\r\n")
    lines = f"certfile {own.path}", f"keyfile {own.key_path}", f"password_file {users}"
    with Mosquitto(tmp_path / "broker", *lines) as broker:
        url, log = f"mqtts://farm@ttn@127.0.0.1:{broker.port}", tmp_path / "relay.log"
        for wrong, words in (
            (mqtt.Broker(url, "hush-hush"), "CERTIFICATE_VERIFY_FAILED"),
            (mqtt.Broker(url, "hush", own.path), "check the user and the password"),
        ):
            said = queue.Queue()
            with mqtt.connect(wrong, "", ["a"], print, said.put, persistent=False):
                assert words in said.get(timeout=60)
        flags = "--mqtt", url, "--mqtt-ca", own.path, "--mqtt-password-file", "right"
        with command(site, tmp_path, "--port", 0, *flags):
            eventually(lambda: "Connected to mqtts" in log.read_text())
    refused = cli("relay", "--mqtt", "mqtt://a:hush@127.0.0.1", env=site.env, status=2)
    assert "hush" not in log.read_text() + refused.stderr


class Air:
    """Downlinks, with the clock and the receiver's answers in the test's hands."""

    def __init__(self, per_day=downlinks.PER_DAY):
        self.now, self.sent, self.early, self.busy = 1e6, [], False, False
        self.downlinks = downlinks.Downlinks(self, self.publish, per_day, lambda: self.now)

    def answer(self, ask, source, done):
        done(Answer(ask.name, self.early, self.busy))

    def publish(self, topic, payload):
        self.sent.append((self.now, payload))
        return True

    def ask(self, name, seconds=1, repeated=False, is_member=True):
        session = SimpleNamespace(is_member=is_member, question="q")
        ask = SimpleNamespace(name=name, session=session, key=b"k", repeated=repeated)
        self.downlinks.want(ask, envelopes.Uplink(b"", "down", bytes))
        self.wait(seconds)

    def wait(self, seconds):
        self.downlinks.tick()
        self.now += seconds


@pytest.mark.parametrize("per_day", [1, 10, 24])
def test_no_day_has_more_downlinks_than_the_budget(per_day):
    air = Air(per_day)
    for minute in range(0, 3 * 1440, 5):
        air.ask(b"%d" % minute, 300)
    times = [at for at, _ in air.sent]
    assert max(sum(at <= other < at + 86400 for other in times) for at in times) == per_day
    assert all(int(name) * 60 == at - 1e6 for at, name in air.sent)  # Each is of the newest ask.


def test_no_downlink_is_wasted():
    air = Air()
    air.ask(b"copy", repeated=True)
    air.ask(b"stranger", is_member=False)
    air.busy = True
    air.ask(b"busy", 100)
    air.busy, air.early = False, True
    air.ask(b"early", 100)
    assert air.sent == []
    air.early = False
    for _ in range(3):
        air.wait(100)
    assert [name for _, name in air.sent] == [b"early"]
    air.early = True  # A device that reports more often than blocks become final is answered too.
    for _ in range(5):
        air.ask(b"never final", 300)
    assert len(air.sent) == 2


VALUES = (
    st.none() | st.integers(-1, 300) | st.booleans() | st.text("AQ=é", max_size=5) | st.just([])
)


@given(st.sampled_from(WAYS), st.binary(max_size=40), VALUES, VALUES)
def test_any_message_gives_a_frame_or_nothing(way, noise, port, data):
    fields = {"fPort": port, "data": data, "uplink_message": {"f_port": port, "frm_payload": data}}
    for payload in (noise, json.dumps(fields).encode(), json.dumps(port).encode()):
        if uplink := envelopes.unwrap(way[0], payload):
            assert uplink.frame and uplink.reply_topic == way[2] and uplink.wrap(b"x")
    assert not noise or envelopes.unwrap(way[0], way[1](noise)).frame == noise


@pytest.mark.parametrize("way", [way for way in WAYS if way[1](b"a").startswith(b"{")])
def test_a_message_that_nests_too_deep_is_passed_over(way):
    def with_lists(depth):
        return b'{"more": ' + b"[" * depth + b"]" * depth + b"," + way[1](b"frame")[1:]

    assert envelopes.unwrap(way[0], with_lists(63)).frame == b"frame"
    assert envelopes.unwrap(way[0], with_lists(64)) is None
