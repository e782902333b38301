"""The Pico example on an emulated RP2040 delivers through the frame link."""

import itertools
import json
import re
from urllib.parse import urlsplit

import pytest

from support import pico
from support import relay as support

PROGRESS = re.compile(r"store: .*; rows: (\d+); final: (\d+)")


@pytest.mark.system
def test_the_example_delivers_through_power_cuts(site, cli, tmp_path):
    flash = tmp_path / "flash.bin"
    env = site.env
    records, stored = set(), 0
    with support.started(site, tmp_path, confirmations=0, coap_port=0) as r, support.running(r):
        pico.build(flash, r.public_key, site.chain.chain_id, site.settings.contract)
        blank = flash.read_bytes()
        port = urlsplit(r.coap_url).port

        def boot(cut=0):
            """Each count of final rows that it prints."""
            nonlocal stored
            with pico.powered(flash, port, cut) as lines:
                for line in itertools.islice(lines, 60):
                    if line.startswith("sigmote-enrol:"):
                        if not records:
                            (tmp_path / "record").write_text(line)
                            cli("device", "add", "record", env=env)
                        records.add(line)
                        continue
                    progress = PROGRESS.fullmatch(line)
                    assert progress, line
                    assert int(progress[1]) > stored
                    stored = int(progress[1])
                    yield int(progress[2])

        assert not list(boot(cut=2))  # Its first key is torn.
        for cut in (14, 1, 3):
            list(boot(cut))
        before = stored
        assert before > 0
        final = next(count for count in boot() if count > before)

    assert len(records) == 1
    verdict = json.loads(cli("audit", "--json", env=env).stdout)
    assert verdict["verified"] >= final and (verdict["duplicates"], verdict["lost"]) == (0, 0)
    slots = pico.FLASH_SIZE - 256 * 1024
    assert flash.read_bytes()[:slots] == blank[:slots]
