"""One-channel rows to the registry on geth, singly and a hundred at a time."""

import random
import re
import tempfile
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from deployment import deploy
from harness import Row
from sigmote import delivery, ledgers
from sigmote.chains import Chain
from sigmote.errors import SigmoteError
from sigmote.ledgers.base import Paid
from sigmote.outbox import Outbox
from sigmote.rows import Row as Reading
from suites.wire.tap import tap

BATCH = 100


def _readings(count: int) -> list[Reading]:
    """A temperature to two decimals, a minute apart with up to a second of jitter."""
    noise = random.Random(1)
    times = (1_700_000_000_000 + 60_000 * n + noise.randrange(1000) for n in range(count))
    return [
        Reading(ms * 10**6, {"temperature": Decimal(noise.randrange(2000, 2200)).scaleb(-2)})
        for ms in times
    ]


def rows(chain: Chain) -> list[Row]:
    site, found = deploy(chain), []
    with (
        tempfile.TemporaryDirectory() as folder,
        Outbox(Path(folder, "outbox")) as outbox,
        tap(chain.url) as line,
        ledgers.connect(replace(site.settings, rpc=(line.url,))) as ledger,
        ledger.link(site.key, 0) as link,
    ):
        assert isinstance(ledger, Paid)
        client = delivery.Client(outbox, link, delivery.Policy(), lambda message: None)
        # The first batch opens the stream; the steady state comes after it.
        for name, count in (("", 1), ("single", 1), ("batch", BATCH)):
            for reading in _readings(count):
                outbox.append(reading)
            line.take()
            while not client.poll():
                pass
            trips = line.take()
            sends = [n for n, trip in enumerate(trips) if b"sendRawTransaction" in trip.sent]
            if len(sends) != 1:
                raise SigmoteError(f"{count} rows took {len(sends)} transactions, not one")
            send = trips[sends[0]]
            gas = ledger.gas_used([re.findall(r"0x\w{64}", send.received.decode())[0]])
            if name:
                found += [
                    Row(f"{name}_request_per_row", "bytes", len(send.sent) / count),
                    Row(f"{name}_reply_per_row", "bytes", len(send.received) / count),
                    Row(f"{name}_gas_per_row", "gas", gas / count),
                    Row(f"{name}_round_trips", "round trips", sends[0] + 1),
                ]
    return [
        *found,
        Row("confirmation", "bytes both ways", len(trips[-1].sent + trips[-1].received)),
    ]
