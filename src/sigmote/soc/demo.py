"""From a signed image to an audit: the sensor's firmware signs in RTL, for a throwaway chain."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from sigmote import ethereum
from sigmote.ethereum.ledger import Ethereum
from sigmote.keystore import Key
from sigmote.ledgers import local
from sigmote.session import Listener
from sigmote.session.demo import Demo
from sigmote.settings import Stored
from sigmote.soc import firmware, image, simulation
from sigmote.soc.chip import Chip

if TYPE_CHECKING:
    from sigmote.session.auditing import Verdict

_HUNDREDTHS = 2150, 2175, -40


@dataclass(frozen=True)
class _SealedKey:
    public_key: bytes
    curve: str = "secp256k1"

    @property
    def address(self) -> str:
        return ethereum.public_key_address(self.public_key)


def _said(run: simulation.Run, word: str) -> list[bytes]:
    run.check()
    lines = (line.split() for line in run.console.splitlines())
    return [bytes.fromhex(rest) for first, rest in lines if first == word]


def run(step: Callable[[str], None] = lambda words: None) -> tuple[simulation.Run, "Verdict"]:
    """The boot that signed the readings, and their audit."""
    vendor = Key.generate()
    chip = Chip.trusting(vendor.public_key)
    signed = image.sign(firmware.program(firmware.examples()["sensor"]), vendor, 1)
    step(f"Signed an image of {len(signed):,} bytes, and gave a new chip the hash of its key.")
    [public_key] = _said(simulation.run(signed, chip), "key")
    step("At its first boot the chip made a key in the signer, and kept it sealed in flash.")
    start = int(datetime.now(UTC).timestamp()) - 60 * len(_HUNDREDTHS)
    readings = {start + 60 * index: value for index, value in enumerate(_HUNDREDTHS)}
    with Demo({}, Stored(), Listener()) as session:
        settings = session.start(signer=_SealedKey(public_key), step=step).settings
        lines = [(settings.chain_id, settings.contract), *readings.items()]
        second = simulation.run(signed, chip, "".join(f"{a} {b}\n" for a, b in lines).encode())
        entries = _said(second, "entry")
        step(f"At its second boot it signed {len(entries)} readings.")
        with closing(Ethereum(settings)) as ledger:
            ledger.carry(local.admin_key(settings, "secp256k1"), entries)
        rows = [
            {"time": datetime.fromtimestamp(time, UTC), "temperature": Decimal(value).scaleb(-2)}
            for time, value in readings.items()
        ]
        return second, session.audit(rows, extent="all")
