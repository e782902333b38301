"""Rows of three channels to a relay in frames, beside the same rows to it over HTTP."""

import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import builds
from deployment import Deployment, deploy
from frame_sender import Device
from harness import Row
from sigmote import delivery, ledgers, readings
from sigmote.chains import Chain
from sigmote.errors import SigmoteError
from sigmote.outbox import Outbox
from sigmote.readings import sample
from sigmote.relay import service
from sigmote.rows import Row as Reading
from suites.wire import battery
from suites.wire.battery import Traffic
from suites.wire.tap import tap

CHANNELS = ("temperature", "humidity", "co2")
BATCH, BATCHES = 60, 5
UDP_AND_IP = 28
PEER = "HTTP to the relay"


def _readings(folder: Path) -> list[Reading]:
    rows = readings.read(sample.write(folder / "sample.csv", BATCH * (BATCHES + 1)))
    return [Reading(row.time_ns, {name: row.values[name] for name in CHANNELS}) for row in rows]


def _cold_wake(relay: service.Relay, site: Deployment, folder: Path) -> dict[str, int]:
    """The third wake of examples/frames. The first also says hello, and names the channels."""
    program = builds.release("example_frames", "examples/frames/frames")
    where = urlsplit(relay.coap_url or "")
    command = [program, folder / "flash", where.hostname, where.port, relay.public_key.hex()]
    command += [relay.chain.id, relay.chain.contract, "21.5", "41.2", "1013.2"]
    for _ in range(3):
        ended = subprocess.run(
            list(map(str, command)), input=site.key.secret.hex(), capture_output=True, text=True
        )
        facts: dict[str, int] = json.loads(ended.stdout or "{}")
        if ended.returncode != 0 or facts["final"] != facts["stored"]:
            raise SigmoteError(f"the example's row was not acknowledged: {ended.stderr}")
    return facts


def _in_frames(relay: service.Relay, device: Device, rows: Sequence[Reading]) -> Traffic:
    """The downlink waits until it frees the rows."""
    device.store(rows)
    frames = device.poll()
    *_, ask = filter(None, [relay.frames.receive(frame) for frame in frames])
    deadline = time.monotonic() + 60
    while (answer := relay.frames.answer(ask)).early and time.monotonic() < deadline:
        time.sleep(0.1)
    if device.hear(answer.frame) or device.status != "ok":
        raise SigmoteError(f"one acknowledgement did not free the batch: {device.status}")
    return Traffic(list(map(len, frames)), [len(answer.frame)], 1)


def _over_http(url: str, site: Deployment, folder: Path, rows: Sequence[Reading]) -> list[Traffic]:
    """One row, and a batch. At its best: TCP's handshake, the batch, and a single look."""
    found = []
    with (
        tap(url) as line,
        Outbox(folder / "outbox") as outbox,
        ledgers.connect(replace(site.settings, relay=(line.url,))) as ledger,
        ledger.link(site.key, 0) as link,
    ):
        client = delivery.Client(outbox, link, delivery.Policy(), lambda message: None)
        for part in (rows[:1], rows[1:2], rows[BATCH : 2 * BATCH]):
            for row in part:
                outbox.append(row)
            while not client.poll():
                pass
            trips = line.take()
            trips = [max(trips, key=lambda trip: len(trip.sent)), trips[-1]]
            found.append(Traffic([len(t.sent) for t in trips], [len(t.received) for t in trips], 3))
    return found[1:]


def _total(traffic: Traffic) -> int:
    return sum(traffic.sent) + sum(traffic.received)


def _measure(relay: service.Relay, site: Deployment, folder: Path) -> list[Row]:
    rows, wake = _readings(folder), _cold_wake(relay, site, folder)
    device = Device(site.key, relay.public_key, relay.chain.id, relay.chain.contract, CHANNELS)
    parts = (rows[at : at + BATCH] for at in range(0, len(rows), BATCH))
    first, *steady = (_in_frames(relay, device, part) for part in parts)
    http_row, http_batch = _over_http(relay.url, site, folder, rows)
    size, per_row = wake["sent"] + wake["received"], sum(map(_total, steady)) / (BATCH * BATCHES)
    headers = {"with_headers": size + UDP_AND_IP * wake["datagrams"]}
    spares = {"first_batch": _total(first) / BATCH}
    coap = Traffic([wake["sent"]], [wake["received"]], wake["datagrams"] // 2)
    return [
        Row("coap_cold_wake", "bytes", size, _total(http_row), PEER, details=headers),
        Row(
            "frame_bytes_per_row",
            "bytes",
            per_row,
            _total(http_batch) / BATCH,
            PEER,
            details=spares,
        ),
        battery.on_lora(steady[0], http_batch),
        battery.on_wifi(coap, http_row),
    ]


def rows(chain: Chain) -> list[Row]:
    site = deploy(chain)
    assert chain.admin is not None
    with tempfile.TemporaryDirectory() as folder:
        options = service.Options(Path(folder, "relay.db"), port=0, coap_port=0)
        with service.start(site.settings, chain.admin, options) as relay:
            submitting = threading.Thread(target=relay.run)
            submitting.start()
            try:
                return _measure(relay, site, Path(folder))
            finally:
                relay.stop()
                submitting.join()
