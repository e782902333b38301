"""`send --encrypt-to`, and what `read` and `audit` say with the key and without it."""

import csv
import json
import socket
from decimal import Decimal

import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec

from cli.test_commands import run  # noqa: F401
from sigmote import batch, delivery, ecdsa, keystore, sealed
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.outbox import Outbox
from sigmote.rows import Row
from sigmote.session import privacy
from support.registry import make_rows, write_csv

READER, OTHER = Key("p256", b"\1" * 32), Key("p256", b"\2" * 32)
ROWS = make_rows(30)


class Home:
    """A registered device, with its key, two readers' keys and a file in the working folder."""

    def __init__(self, site, command, folder):
        self.site, self.run, self.folder = site, command, folder
        self.device = site.device("meter")
        for name, key in ("device", self.device.key), ("reader", READER), ("other", OTHER):
            keystore.save(folder / f"{name}.json", key, "")
        self.write(ROWS)

    def write(self, rows):
        write_csv(self.folder / "rows.csv", rows)

    def send(self, flags=""):
        return self.run(f"send rows.csv --key device.json --rows-per-tx 10 {flags}")

    def outbox(self):
        return Outbox(self.folder / "device.outbox")

    def deliver(self, rows=None, progress=lambda n: None, **policy):
        """Returns what the user was told."""
        notes, policy = [], delivery.Policy(rows_per_tx=10, **policy)
        with self.outbox() as outbox:
            place = self.site.ledger, self.device.key, outbox
            delivery.send(*place, rows, policy, progress=progress, notify=notes.append)
        return " ".join(notes)

    def interrupt(self, until, **policy):
        """Stops a delivery of ROWS as Ctrl-C would, once `until(outbox)`."""

        def progress(_):
            if until(outbox):
                raise KeyboardInterrupt

        with self.outbox() as outbox, pytest.raises(KeyboardInterrupt):
            place = self.site.ledger, self.device.key, outbox
            delivery.send(*place, ROWS, delivery.Policy(10, **policy), progress=progress)

    def batches(self):
        ledger = self.site.ledger
        return [each.batch for stream in ledger.streams(None) for each in ledger.history(stream)]

    def kinds(self):
        return [batch.read_header(data).kind for data in self.batches()]

    def submit(self, rows, to=None, with_names=True):
        data = batch.encode(self.device.stream, self.device.head, rows, with_names)
        assert self.device.submit(sealed.Sealer(to.public_key).seal(data) if to else data)


@pytest.fixture
def home(site, run, tmp_path):  # noqa: F811
    return Home(site, run, tmp_path)


def counts(result, *names):
    return tuple(result.get(name, 0) for name in names)


def has_signed(outbox):
    return any(flight.signed for flight in outbox.flights()) and not outbox.native.dirty


def test_only_the_key_reads_the_rows(home):
    home.send("--encrypt-to reader.json")
    assert home.kinds() == [batch.SEALED] * 3
    assert not any(b"\1t\2rh" in data for data in home.batches())

    assert "digit for digit" in home.run("audit rows.csv --decrypt-with reader.json")
    home.run("read --decrypt-with other.json --decrypt-with reader.json --csv back.csv")
    with (home.folder / "back.csv").open() as file:
        assert [Decimal(row["t"]) for row in csv.DictReader(file)] == [r.values["t"] for r in ROWS]
    assert counts(home.run("read --json"), "readings", "verified", "sealed") == ([], 0, 30)

    home.write([*ROWS[:5], Row(ROWS[5].time_ns, {"t": Decimal(1), "rh": None}), *ROWS[6:]])
    result = home.run("audit rows.csv --decrypt-with reader.json --json", 1)
    assert counts(result, "verified", "altered") == (29, 1)


def test_without_the_key_order_is_proven_but_no_digit(home):
    home.send(f"--encrypt-to 0x{READER.public_key.hex()}")
    home.site.device("bystander").send(make_rows(4, first=100))
    history = home.run("audit --json --device meter")
    assert counts(history, "passed", "committed", "verified", "sealed") == (True, 30, 0, 30)
    file = home.run("audit rows.csv --json", 1)
    assert counts(file, "passed", "verified", "sealed", "lost", "altered") == (False, 0, 30, 0, 0)
    for line, status in ("audit", 0), ("audit rows.csv", 1):
        for text in home.run(line, status), home.run(f"{line} --html -", status):
            assert "30 sealed rows were not compared" in text
            assert "order, count and signer" in text
            assert "digit for digit" not in text
    home.write(make_rows(32))
    assert counts(home.run("audit rows.csv --json", 1), "sealed", "lost") == (30, 2)


def test_a_wrong_key_is_an_error(home):
    home.send("--encrypt-to reader.json")
    for line in "audit", "audit rows.csv", "read", "read --csv back.csv":
        assert sealed.key_id(READER.public_key) in home.run(f"{line} --decrypt-with other.json", 2)
    assert not (home.folder / "back.csv").exists()
    assert "is a secp256k1 key" in home.run("read --decrypt-with device.json", 2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        flag = f"--scheduler tcp://127.0.0.1:{server.getsockname()[1]}"
        assert "would send the key" in home.run(f"audit --decrypt-with reader.json {flag}", 2)


def test_an_outbox_keeps_encrypting(home):
    home.interrupt(lambda outbox: outbox.next == 30, encrypt_to=READER.public_key)
    home.run("send --key device.json")
    home.write(make_rows(35))
    home.send()
    assert set(home.kinds()) == {batch.SEALED}
    assert home.run("audit rows.csv --decrypt-with reader.json --json")["verified"] == 35
    assert home.run("outbox device.outbox --json")["encrypt_to"] == READER.public_key.hex()
    assert "in clear" in home.run("send --key device.json --attach rows.csv", 2)


def test_the_reader_is_remembered_though_the_ledger_fails(home, monkeypatch):
    def refuse(*arguments):
        raise InputError("no ledger")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="no ledger"):
        patch.setattr(home.site.ledger, "link", refuse)
        home.deliver(encrypt_to=READER.public_key)
    home.send()
    assert home.kinds() == [batch.SEALED] * 3


def test_a_firmwares_sealed_outbox_is_not_drained_in_clear(home):
    home.interrupt(has_signed, encrypt_to=READER.public_key, window=1)
    with home.outbox() as outbox:
        outbox.write_note(b"the firmware's own")
    assert "must not go in clear" in home.run("send --key device.json", 2)
    assert "cannot remember" in home.deliver(encrypt_to=READER.public_key)
    assert home.kinds() == [batch.SEALED] * 3


def test_clear_batches_from_before_the_flag_are_pointed_out(home):
    home.interrupt(has_signed, window=1)
    assert "10 pending rows were put in clear" in home.deliver(encrypt_to=READER.public_key)
    assert home.kinds() == [batch.ROWS, batch.SEALED, batch.SEALED]


def test_each_reader_of_a_mixed_stream_sees_its_part(home):
    home.deliver(ROWS[:10])
    assert "first 10 rows went in clear" in home.deliver(ROWS[:20], encrypt_to=READER.public_key)
    assert "Earlier batches stay sealed" in home.deliver(ROWS, encrypt_to=OTHER.public_key)
    shown = home.run("read --json --decrypt-with other.json")["readings"]
    assert [row["sequence"] for row in shown] == [*range(10), *range(20, 30)]
    assert counts(home.run("audit rows.csv --json", 1), "verified", "sealed", "lost") == (10, 20, 0)
    home.run("audit rows.csv --decrypt-with other.json --decrypt-with reader.json")


def test_clear_rows_are_not_given_names_that_a_sealed_batch_may_have_changed(home):
    renamed = [Row(row.time_ns, dict(zip("xy", row.values.values(), strict=True))) for row in ROWS]
    home.submit(ROWS[:10])
    home.submit(renamed[10:20], READER)
    home.submit(renamed[20:], with_names=False)
    assert counts(home.run("read --json"), "verified", "sealed") == (10, 20)
    assert list(home.run("read --json --decrypt-with reader.json")["readings"][-1]["values"]) == [
        "x",
        "y",
    ]


def test_sealed_rows_hide_no_change_to_a_file(home):
    home.submit(ROWS[:10])
    home.submit(ROWS[10:20], READER)
    home.submit(ROWS[20:])
    home.submit(make_rows(5, first=30), READER)
    home.write(ROWS[:10])
    home.run("audit rows.csv")
    assert home.run("audit rows.csv --extent all --json", 1)["sealed"] == 15
    home.write(ROWS[:10] + ROWS[20:])
    assert home.run("audit rows.csv --json", 1)["sealed"] == 10
    home.write([*ROWS[21:], ROWS[20]])
    assert home.run("audit rows.csv --json")["unchecked"] == ["15 of the device's rows"]


def test_a_batch_that_does_not_decrypt_is_unproven(home):
    data = batch.encode(home.device.stream, home.device.head, ROWS)
    assert home.device.submit(sealed.Sealer(READER.public_key).seal(data) + b"!")
    result = home.run("audit --decrypt-with reader.json --json", 1)
    assert result["kinds"] == {"unproven": 30}
    assert "does not decrypt" in result["findings"][0]["reason"]


@pytest.mark.system
def test_demo_seals_and_opens(home, cli):
    flags = "--encrypt-to", "reader.json", "--json"
    result = cli("demo", "rows.csv", *flags, env={"SIGMOTE_PASSWORD": ""})
    hidden, clear = (
        json.loads(each.stdout) for each in (result, cli("demo", "rows.csv", "--json"))
    )
    assert hidden["verified"] == 30
    added = hidden["bytes_per_row"] - clear["bytes_per_row"]
    assert added == pytest.approx(sealed.OVERHEAD / 30, abs=0.11)


def public_pem(curve):
    public = ec.derive_private_key(int.from_bytes(READER.secret), curve).public_key()
    return public.public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"0x{READER.public_key.hex()}\n",
        READER.public_key.hex().upper(),
        public_pem(ec.SECP256R1()),
        json.dumps({"curve": "p256", "public_key": f"0x{READER.public_key.hex()}"}),
    ],
    ids=["hex", "upper", "pem", "json"],
)
def test_forms_of_a_recipient(tmp_path, text, encoding):
    (tmp_path / "key").write_text(text, encoding, newline="\r\n")
    assert privacy.recipient(str(tmp_path / "key")) == READER.public_key


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "encrypt_to="),
        (READER.secret.hex(), "may be a secret"),
        (READER.address, "address"),
        (ecdsa.public_key("secp256k1", READER.secret).hex(), "P-256"),
        (ecdsa.public_key("secp256k1", READER.secret, compressed=True).hex(), "another curve"),
        (public_pem(ec.SECP256K1()), "P-256"),
        (f"{READER.public_key.hex()}\n{OTHER.public_key.hex()}", "2 keys"),
    ],
    ids=["empty", "secret", "address", "other-curve", "compressed", "other-curve-pem", "two"],
)
def test_what_is_no_recipient(tmp_path, text, words):
    (tmp_path / "key").write_text(text)
    for source in [str(tmp_path / "key")] + [text] * ("\n" not in text):
        with pytest.raises(InputError, match=words) as error:
            privacy.recipient(source)
        assert READER.secret.hex()[:16] not in str(error.value)
