"""What an earlier version stored opens whole. README.md says what `data/` holds."""

import csv
import gzip
import json
import os
import shutil
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest

from sigmote import chains, keystore
from sigmote._core.native import ffi, lib
from sigmote.platform import design
from support import relay
from support.chains import eventually

DATA = Path(__file__).parent / "data"
PASSWORD = "pässwörd"
READER = ("--decrypt-with", "reader.json")


def unpack(folder):
    shutil.copytree(DATA, folder, dirs_exist_ok=True)
    for packed in list(folder.rglob("*.gz")):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return folder


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """Shared, so no two tests send as the same device."""
    with chains.start(data=unpack(tmp_path_factory.mktemp("released")) / "chain") as running:
        yield running


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGMOTE_PASSWORD", PASSWORD)
    return unpack(tmp_path)


@pytest.fixture
def run(chain, folder, cli, monkeypatch):
    """The contract and the chain id come from the stored sigmote.toml."""
    monkeypatch.setenv("SIGMOTE_RPC", chain.url)
    return lambda *words, status=0: json.loads(cli(*words, "--json", status=status).stdout)


def counts(report, *names):
    return tuple(report[name] for name in names)


def numbers(values):
    return {name: Decimal(value).as_tuple() for name, value in values.items() if value}


def rows_of(path):
    lines = csv.DictReader(path.read_text().splitlines())
    return [(line.pop("time"), numbers(line)) for line in lines]


def on_ledger(run, device, *flags):
    readings = run("read", "--device", device, *flags)["readings"]
    return [(row["time"], numbers(row["values"])) for row in readings if row.get("values")]


def assert_whole(run, folder, device, *flags):
    rows = rows_of(folder / f"{device}.csv")
    assert on_ledger(run, device, *flags) == rows
    report = run("audit", f"{device}.csv", "--device", device, "--extent", "all", *flags)
    assert counts(report, "verified", "lost", "duplicates", "altered") == (len(rows), 0, 0, 0)


@pytest.mark.parametrize(
    ("device", "confirmed", "landed", "flags"),
    [
        ("plain", 20, 20, ()),
        ("landed", 20, 25, ()),
        ("sealed", 20, 20, READER),
        ("firmware", 900, 900, ()),
    ],
)
def test_pending_rows_arrive_once(run, folder, device, confirmed, landed, flags):
    file, key = folder / f"{device}.csv", ("--key", f"{device}.json")
    rows = rows_of(file)
    held = run("outbox", f"{device}.outbox")
    assert counts(held, "committed", "pending", "lost") == (confirmed, len(rows) - confirmed, 0)
    assert [flight["first"] for flight in held["flights"]] == [confirmed]
    assert on_ledger(run, device, *flags) == rows[:landed]

    run("send", *key)
    assert on_ledger(run, device, *flags) == rows

    # The outbox still knows how much of the file it has had.
    with file.open("a") as grown:
        grown.write("2026-03-02T00:00:00Z,1.50,7\n")
    run("send", file.name, *key)
    assert_whole(run, folder, device, *flags)
    after = run("outbox", f"{device}.outbox")
    assert counts(after, "stream", "pending", "lost") == (held["stream"], 0, 0)
    if flags:
        assert run("audit", "--device", device)["sealed"] == len(rows) + 1


def test_a_row_that_was_set_aside_can_go_again(run, folder):
    rows = rows_of(folder / "aside.csv")
    assert run("outbox", "aside.outbox")["reasons"] == {"reverted": 1}
    assert run("audit", "--device", "aside", status=1)["kinds"] == {"gap": 1}
    run("outbox", "aside.outbox", "--requeue")
    run("send", "--key", "aside.json")
    assert on_ledger(run, "aside") == [*rows[:3], *rows[4:], rows[3]]
    assert counts(run("outbox", "aside.outbox"), "pending", "set_aside", "lost") == (0, 0, 0)


def test_a_relay_commits_its_queue_and_serves_its_merkle_rows(run, folder):
    assert on_ledger(run, "relayed") == rows_of(folder / "relayed.csv")[:10]
    with relay.command(SimpleNamespace(env={}), folder, "--port", 0) as running:
        through = ("--relay", running.url)
        # No device has been in touch, so these batches can only come from the database.
        for device in ("relayed", "merkle"):
            eventually(lambda name=device: len(on_ledger(run, name, *through)) == 20)
        run("send", "--key", "relayed.json", *through)
        run("send", "--key", "merkle.json", "--merkle", *through)
        for device in ("relayed", "merkle"):
            assert_whole(run, folder, device, *through)
            assert run("outbox", f"{device}.outbox")["pending"] == 0


def test_an_enrolment_record_registers_its_device(run, folder):
    run("device", "add", "spare.enrol")
    shutil.copy(folder / "relayed.csv", folder / "spare.csv")
    run("send", "spare.csv", "--key", "spare.json")
    assert_whole(run, folder, "spare")


@pytest.mark.parametrize(("name", "curve"), [("plain", "secp256k1"), ("reader", "p256")])
def test_a_key_opens_with_its_password_alone(folder, cli, name, curve):
    stored = json.loads((folder / f"{name}.json").read_text())
    key = keystore.load(folder / f"{name}.json")
    assert (key.curve, key.public_key.hex()) == (curve, stored["publicKey"].removeprefix("0x"))
    cli("key", "show", f"{name}.json", "--unlock", env={"SIGMOTE_PASSWORD": "password"}, status=2)


def test_the_nonce_counter_goes_on_above_its_last_number(folder):
    file, path = ffi.new("sigmote_posix_flash *"), os.fsencode(folder / "counter.flash")
    geometry = {"sector_size": 128, "sector_count": 2, "unit_size": 8}
    options = ffi.new("sigmote_posix_flash_options *", geometry)
    entropy = ffi.new("sigmote_entropy *", lib.sigmote_posix_entropy())
    key, ahead = ffi.new("sigmote_software_key *"), ffi.new("sigmote_ahead_key *")
    secret = keystore.load(folder / "firmware.json").secret
    statuses = {
        lib.sigmote_posix_flash_open(file, path, options),
        lib.sigmote_software_key_init(key, lib.sigmote_secp256k1(), secret),
        lib.sigmote_ahead_key_init(ahead, key, ffi.addressof(file, "flash"), entropy),
        lib.sigmote_ahead_key_prepare(ahead),
    }
    lib.sigmote_posix_flash_close(file)
    assert statuses == {lib.SIGMOTE_OK}
    assert ahead.ticket.number == 13


def test_a_design_file_loads():
    loaded = design.load(DATA / "design.toml")
    assert (loaded.soc.name, loaded.cpu.mhz, loaded.cpu.wake_us) == ("cortex-a9", 600, 100)
    assert [each.name for each in loaded.accelerators] == ["ecpm", "sha256", "sha512", "keccak"]
