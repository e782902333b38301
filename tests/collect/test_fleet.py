"""A fleet's messages, while the service is killed, the broker restarts and the node is away."""

import json
import random
import re
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from paho.mqtt import publish

from support.chains import eventually
from support.gateway import Gateway, cells, get
from support.node_proxy import proxy
from support.registry import site_of

START = 1_767_225_600
SETTINGS = """
[collect]
mqtt = "{}"
[[collect.route]]
topic = "fleet/{{device}}/event"
id_column = "id"
stamp = true
[[collect.route]]
topic = "fleet/{{device}}/#"
"""


def messages(device, turn):
    """Each a topic's last level, a payload, how often it is published, and its row."""
    now = START + 60 * turn
    reading = {"temp": f"{turn}.5"}
    alarm = {"alarm": "too warm", "temp": f"{turn}.75"}
    event = {"id": f"e{turn}", "alarm": "door"}
    every = [
        ("air", {"time": now, "temp": turn + 0.5}, 1 + turn % 2, (now, reading)),
        ("air", {"time": now, "temp": turn + 0.75, "alarm": "too warm"}, 1, (now, alarm)),
        ("event", event, 2, ("stamped", event)),
        ("state", "smoke", 1, (None, {"state": "smoke"})),
    ]
    return [every[0], every[1 + (turn + int(device[1:])) % 3]]


def key(device, when, values):
    return device, when, tuple(sorted(values.items()))


def metric(process, name):
    text = get(f"{process.url}/metrics").data.decode()
    return float(re.search(rf"^sigmote_collect_{name} (.*)", text, re.M)[1])


def peak_mib(process):
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
    )


@pytest.mark.parametrize(
    ("devices", "kills"),
    [pytest.param(20, 5, marks=pytest.mark.system), pytest.param(200, 20, marks=pytest.mark.long)],
)
def test_each_message_is_on_the_ledger_once(anvil, mosquitto, tmp_path, devices, kills):
    draw, away, expected, peaks = random.Random(19), threading.Event(), Counter(), []
    names = [f"s{n}" for n in range(devices)]

    def send(turn):
        every = []
        for name in names if turn == kills else draw.sample(names, max(20, devices // 5)):
            for level, payload, times, row in messages(name, turn):
                text = payload if isinstance(payload, str) else json.dumps(payload)
                retain = "temp" in payload and "alarm" not in payload and name.endswith("0")
                every += [(f"fleet/{name}/{level}", text, 1, retain)] * times
                expected[key(name, *row)] += 1
        publish.multiple(every, "127.0.0.1", mosquitto.port)

    def node(request, forward):
        return (503, b"") if away.is_set() else forward(request)

    (tmp_path / "sigmote.toml").write_text(SETTINGS.format(mosquitto.url))
    with site_of(anvil) as site, proxy(anvil, node) as way:
        gateway = Gateway(site, tmp_path, *names, password="secret")
        env = {"SIGMOTE_RPC": way.url, "SIGMOTE_PASSWORD": "secret"}
        for turn in range(kills):
            (away.set if kills // 4 <= turn < kills // 2 else away.clear)()
            with gateway.command(**env) as process:
                if not turn:  # The broker keeps nothing for us before the first subscription.
                    eventually(lambda: get(f"{process.url}/healthz").status == 200)
                send(turn)
                if turn == kills // 2:
                    mosquitto.stop()
                    mosquitto.start()
                # Amid the messages, or amid their delivery.
                time.sleep(draw.uniform(0, 6 if turn % 2 else 0.3))
                peaks.append(peak_mib(process))
        with gateway.command(**env) as process:
            send(kills)
            publish.single("fleet/nobody/last", "1", 1, hostname="127.0.0.1", port=mosquitto.port)
            eventually(gateway.unread, 600)
            eventually(
                lambda: time.sleep(0.5) or not metric(process, "oldest_pending_seconds"), 900
            )
            assert metric(process, "backlog_rows") == 0
            peaks.append(peak_mib(process))
            process.terminate()
            assert process.wait() == 0

        def when(row):
            return "stamped" if "id" in row.text else row.time_ns and row.time_ns // 10**9

        assert Counter(key(r.device, when(r), cells(r)) for r in gateway.rows(None)) == expected
        gateway.audit()
    print(f"{expected.total():,} rows; at most {max(peaks):.0f} MiB")
    assert len(gateway.unread()) == 1
    assert max(peaks) < 150
