"""The CPU time of a whole `sigmote relay`, at its defaults, for a fleet that reports over HTTP.

Each batch has a connection of its own, and counts once geth has committed it.
"""

import asyncio
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import uvloop
from prometheus_client.parser import text_string_to_metric_families

from harness import Row
from sigmote import batch, chains, ledgers, readings
from sigmote._core import running
from sigmote.errors import SigmoteError
from sigmote.ethereum import native
from sigmote.ethereum.ledger import Ethereum
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey, Settings
from sigmote.readings import sample
from sigmote.relay import wire
from sigmote.relay.chain import Chain

DEVICES, SLOW, AT_ONCE = 10_000, 1000, 500
NAMES = [f"relay{kind}_batches_per_cpu_second" for kind in ("", "_confirmed", "_first")]
_HEAD = b"POST /device HTTP/1.1\r\nHost: relay\r\nContent-Length: %d\r\n\r\n"
_PATIENCE_S = 900


class Device:
    def __init__(self) -> None:
        self.key, self.stream, self.head = Key.generate(), secrets.token_bytes(16), batch.Head()
        self.address = native.address(self.key.public_key)

    def report(self, domain: bytes, model: bytes) -> bytes:
        data = batch.Header(batch.ROWS, self.stream, self.head, 1).encode()
        data += model[batch.HEADER_SIZE :]
        self.head = batch.head_after(data)
        signature = native.sign(self.key.secret, wire.digest(data, domain))
        return b"\1\1" + domain[:4] + signature + data

    def question(self, domain: bytes) -> bytes:
        return b"\1\3" + domain[:4] + self.address + self.stream


class Relay:
    def __init__(self, url: str, pid: int) -> None:
        self._port, self._pid = urlsplit(url).port, pid
        self.slow: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self._pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    async def _exchange(self, request: bytes) -> bytes:
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(head.rpartition(b": ")[2]))
        writer.close()
        return body

    async def post(self, bodies: Sequence[bytes]) -> list[bytes]:
        replies, left = [b""] * len(bodies), enumerate(bodies)

        async def client() -> None:
            for at, body in left:
                replies[at] = await self._exchange(_HEAD % len(body) + body)

        await asyncio.gather(*(client() for _ in range(AT_ONCE)))
        if refused := [each for each in replies if not each.startswith(wire.taken())]:
            raise SigmoteError(f"the relay refused {len(refused)} requests: {refused[0]!r}")
        return replies

    async def figures(self) -> dict[str, float]:
        text = (await self._exchange(b"GET /metrics HTTP/1.1\r\n\r\n")).decode()
        kept = "\n".join(line for line in text.splitlines() if "last_seen" not in line)
        return {
            " ".join((each.name.removeprefix("sigmote_relay_"), *each.labels.values())): each.value
            for family in text_string_to_metric_families(kept)
            for each in family.samples
        }

    async def hold(self) -> None:
        """Keeps SLOW requests unfinished, and opens another for each that the relay ends."""
        while True:
            self.slow = [
                each for each in self.slow if not (each[0].at_eof() or each[1].is_closing())
            ]
            while len(self.slow) < SLOW:
                self.slow.append(await asyncio.open_connection("127.0.0.1", self._port))
                self.slow[-1][1].write(_HEAD % 30_000)
            for _, writer in self.slow:
                writer.write(b"\0")
            await asyncio.sleep(10)


@contextmanager
def _command(settings: Settings, folder: str) -> Iterator[Relay]:
    words = ["--rpc", *settings.rpc, "--contract", str(settings.contract), "--port", "0", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "sigmote", "relay", *words],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            assert process.stdout
            yield Relay(json.loads(process.stdout.readline())["url"], process.pid)
        finally:
            process.terminate()


async def _measure(
    relay: Relay,
    fleet: Sequence[Device],
    domain: bytes,
    model: bytes,
    has_all: Callable[[], bool],
) -> list[Row]:
    holding = asyncio.create_task(relay.hold())
    while len(relay.slow) < SLOW:
        await asyncio.sleep(0.1)
    give_up, spent = time.monotonic() + _PATIENCE_S, []
    for _ in range(2):  # The first report opens each stream.
        requests, before = [each.report(domain, model) for each in fleet], relay.cpu_s()
        await relay.post(requests)
        while not await asyncio.to_thread(has_all):
            if time.monotonic() > give_up:
                raise SigmoteError("the relay did not commit every batch")
            await asyncio.sleep(0.5)
        await asyncio.sleep(0.5)  # For it to see the last block.
        spent.append(relay.cpu_s() - before)
    views = await relay.post([each.question(domain) for each in fleet])
    confirmed = relay.cpu_s() - before
    if any(view[19:43] != each.head.hash for each, view in zip(fleet, views, strict=True)):
        raise SigmoteError("a device's batch is not on the ledger")
    figures = await relay.figures()
    if holding.done():
        holding.result()
    holding.cancel()
    details = {"devices": len(fleet), "slow_connections": SLOW}
    counts = {"verified": "signatures_total batch", "transactions": "transactions_total"}
    details |= {name: int(figures[metric]) for name, metric in counts.items()}
    return [
        Row(name, "batches/s", len(fleet) / seconds, details=details)
        for name, seconds in zip(NAMES, (spent[1], confirmed, spent[0]), strict=True)
    ]


def rows(wanted: Callable[[str], bool]) -> list[Row]:
    if not any(map(wanted, NAMES)):
        return []
    running.allow_files()
    fleet = [Device() for _ in range(DEVICES)]
    with (
        chains.start(node="geth") as chain,
        tempfile.TemporaryDirectory() as folder,
        ledgers.connect(Settings(chain.ledger, (chain.url,))) as ledger,
    ):
        assert chain.admin is not None and isinstance(ledger, Ethereum)
        settings = ledger.deploy(chain.admin)
        ledger.add(chain.admin, [NewKey(each.stream, each.key.public_key) for each in fleet])
        row = list(readings.read(sample.write(Path(folder, "row.csv"), 1)))
        model = batch.encode(bytes(16), batch.Head(), row)
        domain, node = wire.domain(ledger.rpc.chain_id, ledger.address), Chain(ledger, 0)

        def has_all() -> bool:
            """The last to report go last. The devices' own questions check every one."""
            last = fleet[-2 * AT_ONCE :]
            for some in (last[-1:], last):
                questions = [wire.Question(d.address, d.stream) for d in some]
                with node.held():
                    if [at.latest for at in node.standings(questions)] != [d.head for d in some]:
                        return False
            return True

        with _command(settings, folder) as relay:
            return uvloop.run(_measure(relay, fleet, domain, model, has_all))
