"""Bytes and gas of a batch through a relay on geth, beside the same batch sent to the node."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from deployment import deploy, relay
from harness import Row
from sigmote import chains, delivery, ledgers, merkle, readings
from sigmote._core.native import CData
from sigmote.chains import probe
from sigmote.errors import SigmoteError
from sigmote.ethereum.nodes.geth import Miner
from sigmote.keystore import Key
from sigmote.ledgers.base import Paid, Settings
from sigmote.outbox import Outbox
from sigmote.readings import sample
from suites.wire.tap import Tap, tap

Costs = dict[tuple[str, str], float]
UNLIKE = {"merkle": "only a root goes on the chain, where the peer puts the rows"}


@contextmanager
def _final_at_once(url: str) -> Iterator[None]:
    """Each batch would otherwise wait half a minute for the development chain to finalise it."""
    port, stop = urlsplit(url).port or 0, threading.Event()

    def run() -> None:
        while not stop.wait(0.2):
            height = int(probe.call(port, "eth_blockNumber"), 16)
            Miner(port).finalise(height, height)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _costs(settings: Settings, key: Key, line: Tap, wrapper: CData | None = None) -> Costs:
    """In the steady state: the first batch opens the stream."""
    costs, policy = {}, delivery.Policy(wrapper=wrapper)
    with (
        tempfile.TemporaryDirectory() as folder,
        Outbox(Path(folder, "outbox")) as outbox,
        ledgers.connect(settings) as ledger,
    ):
        assert isinstance(ledger, Paid)
        for count in (2, 1, 1000):
            # Stored as a firmware does, since `send` would pass over the rows that it knows.
            for row in readings.read(sample.write(Path(folder, f"{count}.csv"), count)):
                outbox.stage(row)
            line.take()
            report = delivery.send(ledger, key, outbox, policy=policy)
            if not report.ok or report.transactions != 1:
                raise SigmoteError(f"{count} rows did not go as one batch: {report}")
            trips = line.take()
            largest = max(trips, key=lambda trip: len(trip.sent) * (b"eth_call" not in trip.sent))
            *_, last = ledger.history(ledger.streams()[-1])
            if count != 2:
                costs[f"{count}_rows_sent", "bytes"] = len(largest.sent + largest.received)
                costs[f"{count}_rows_gas", "gas"] = ledger.gas_used([last.transaction])
        costs["confirmation", "bytes"] = len(trips[-1].sent + trips[-1].received)
    return dict(costs)


def rows(wanted: Callable[[str], bool]) -> list[Row]:
    if not any(map(wanted, ("relay_rows_sent", "merkle_rows_gas", "confirmation"))):
        return []
    with (
        chains.start(node="geth") as chain,
        _final_at_once(chain.url),
        tempfile.TemporaryDirectory() as folder,
    ):
        site = deploy(chain)
        with tap(chain.url) as line:
            direct = _costs(replace(site.settings, rpc=(line.url,)), site.key, line)
        with (
            relay(site.settings, chains.DEVELOPMENT_KEY, Path(folder, "relay.db")) as url,
            tap(url) as line,
            merkle.wrapper() as roots,
        ):
            settings = replace(site.settings, relay=(line.url,))
            modes = {"relay": None, "merkle": roots}
            ours = {name: _costs(settings, site.key, line, each) for name, each in modes.items()}
    return [
        Row(
            f"{mode}_{name}",
            unit,
            cost,
            direct[name, unit],
            "straight to geth",
            unlike=UNLIKE.get(mode),
        )
        for mode, costs in ours.items()
        for (name, unit), cost in costs.items()
    ]
