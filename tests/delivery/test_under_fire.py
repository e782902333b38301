"""Real geth behind a faulty proxy, with the sender killed many times and the node restarted."""

import random
import time
import urllib.request
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import pytest

from sigmote import chains
from support.chains import eventually
from support.registry import make_rows, site_of, write_csv
from support.servers import serve

pytestmark = pytest.mark.system

FAULTS = ["lose request", "lose reply", "cut reply", "error page", "pretend", "twice", "delay"]


def faulty_proxy(url, seen):
    chance = random.Random(1)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def forward(body):
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        with direct.open(request, timeout=60) as reply:
            return reply.read()

    class Proxy(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            self.close_connection = True
            with suppress(OSError):  # The node is down, or the sender dead.
                self.relay(self.rfile.read(int(self.headers["Content-Length"])))

        def relay(self, body):
            fault = chance.choice(FAULTS) if chance.random() < 0.15 else None
            sending = b"sendRawTransaction" in body
            seen.update([fault, "send" if sending else "look"])
            if fault == "error page":
                return self.send_error(502)
            if fault == "lose request":
                return None
            if fault == "pretend" and sending:
                return self.reply(
                    b'{"jsonrpc":"2.0","id":0,"error":{"code":-32000,"message":"already known"}}'
                )
            if fault == "twice":
                forward(body)
            reply = forward(body)
            time.sleep(0.1 if fault == "delay" else 0)
            if fault != "lose reply":
                self.reply(reply, len(reply) // 2 if fault == "cut reply" else None)
            return None

        def reply(self, body, cut=None):
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:cut])
            self.close_connection = cut is not None

        def log_message(self, *_):
            pass

    return serve(Proxy)


def survive(make_device, folder, file, rows, kills):
    seen, chance = Counter(), random.Random(2)
    with (
        chains.start(node="geth", data=folder / "chain") as chain,
        site_of(chain) as site,
        faulty_proxy(chain.url, seen) as proxy,
    ):
        device = make_device(site)
        send = ["send", file, "--rpc", proxy.url, "--patience", 1, "--wait", 120]
        for kill in range(kills):
            before = seen["send"]
            with device.spawn(*send, "--rows-per-tx", rows // kills // 10) as sender:
                try:
                    if kill == 0:  # While it is still storing the file.
                        eventually(device.outbox.exists)
                    elif kill % 10 == 5:
                        eventually(lambda before=before: seen["send"] > before)
                        chain.processes[0].stop()
                        chain.processes[0].start()
                    else:
                        goal = before + chance.randint(1, 4)
                        eventually(lambda goal=goal: seen["send"] >= goal)
                    time.sleep(chance.random() * 0.03)
                    assert sender.poll() is None
                finally:
                    sender.kill()
        assert device.run(*send, "--rows-per-tx", 100)["verified"] == rows
        audit = device.run("audit", file)
        assert [audit[key] for key in ("committed", "verified", "lost", "duplicates")] == [
            rows,
            rows,
            0,
            0,
        ]
        assert [stream.head.next for stream in site.ledger.streams()] == [rows]
    return seen


def test_every_row_of_a_real_file_arrives_once(make_device, shared, tmp_path):
    seen = survive(make_device, tmp_path, shared / "readings/datatraining.txt", 8143, 50)
    assert all(seen[fault] for fault in FAULTS)


def test_every_row_of_our_own_file_arrives_once(make_device, tmp_path):
    survive(make_device, tmp_path, write_csv(tmp_path / "rows.csv", make_rows(2000)), 2000, 7)
