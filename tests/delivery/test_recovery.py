"""`sigmote send` against reorganisations, old copies and damage, with its default settings."""

import os
import shutil

import pytest

from sigmote.outbox import SECTOR_SIZE, Outbox
from support.chains import Client
from support.node_proxy import Error, each_call, proxy
from support.registry import make_rows, site_on, write_csv


def send(device, rows, *arguments, status=0):
    """The log as it stands once it has that many rows."""
    write_csv(device.folder / "a.csv", make_rows(rows))
    return device.run("send", "a.csv", *arguments, status=status)


def repeats_in_whole(device, rows):
    """Asserts that the ledger has those rows, and counts their repeats."""
    verdict = device.run("audit", "a.csv")
    assert [verdict[count] for count in ("verified", "lost", "duplicates")] == [rows, 0, 0]
    return verdict.get("repeats", 0)


@pytest.fixture
def on_anvil(anvil, make_device):
    for site in site_on(anvil):
        yield make_device(site)


@pytest.mark.system
@pytest.mark.parametrize("then", [[], ["a.csv"]])
def test_undone_rows_go_again_in_their_own_stream(on_anvil, then):
    node = on_anvil.site.client
    stream = send(on_anvil, 100, "--rows-per-tx", 25)["stream"]
    snapshot = node.evm_snapshot()
    send(on_anvil, 700, "--rows-per-tx", 25)
    assert on_anvil.run("outbox", on_anvil.outbox)["awaiting_finality"] >= 600
    assert node.evm_revert(snapshot)
    report = on_anvil.run("send", *then)
    assert "undone 600 rows" in on_anvil.errors
    assert (report["stream"], report["lost"], report["pending"]) == (stream, 0, 0)
    assert report["committed"] == (700 if then else 600)
    assert repeats_in_whole(on_anvil, 700) == 0


@pytest.mark.system
def test_pending_rows_go_on_after_a_reorganisation_beyond_an_explicit_depth(on_anvil):
    node = on_anvil.site.client
    send(on_anvil, 10, "--confirmations", 0)
    snapshot = node.evm_snapshot()
    send(on_anvil, 20, "--confirmations", 0)
    assert on_anvil.run("outbox", on_anvil.outbox)["awaiting_finality"] == 0
    assert node.evm_revert(snapshot)
    assert send(on_anvil, 30, "--confirmations", 0)["committed"] == 30
    repeats_in_whole(on_anvil, 30)


@pytest.mark.system
def test_a_small_outbox_does_not_fill_up_on_our_chain(on_anvil):
    assert send(on_anvil, 90_000, "--outbox-size", 3)["committed"] == 90_000


def test_a_restored_copy_goes_on_and_nothing_counts_twice(device):
    first = send(device, 50)
    shutil.copy(device.outbox, device.folder / "copy")
    send(device, 80)
    shutil.copy(device.folder / "copy", device.outbox)
    report = send(device, 100)
    assert "new stream" in device.errors
    assert (report["committed"], report["lost"]) == (100, 0)
    assert report["stream"] != first["stream"]
    assert (report["sent_before"], repeats_in_whole(device, 100)) == (80, 0)
    assert len(device.run("read")["readings"]) == 100
    assert send(device, 110)["stream"] == report["stream"]


def flip(path, offset, bits=1):
    with path.open("r+b") as file:
        byte = os.pread(file.fileno(), 1, offset)[0]
        os.pwrite(file.fileno(), bytes([byte ^ bits]), offset)


def journal_end(path):
    return len(path.read_bytes()[:SECTOR_SIZE].rstrip(b"\xff"))


PLACES = {
    "the journal's magic": lambda path: 0,
    "the journal's header": lambda path: 21,
    "the note": lambda path: path.read_bytes().rindex(b'"files"'),
    "the last checkpoint": lambda path: journal_end(path) - 9,
    "the names": lambda path: SECTOR_SIZE + 71,
}


@pytest.mark.parametrize("place", PLACES)
def test_a_flipped_bit_changes_nothing(device, place):
    stream = send(device, 50)["stream"]
    flip(device.outbox, PLACES[place](device.outbox))
    report = send(device, 70)
    assert (report["stream"], report["sent_before"], report["committed"]) == (stream, 50, 70)
    assert repeats_in_whole(device, 70) == 0


@pytest.mark.parametrize("size", [0, 3, 100])
def test_a_file_cut_to_nothing_is_not_taken_for_a_new_outbox(device, size):
    send(device, 50)
    os.truncate(device.outbox, size)
    send(device, 50, status=2)
    assert "cut short" in device.errors
    assert device.outbox.stat().st_size == size
    repeats_in_whole(device, 50)


@pytest.mark.parametrize("size", [300, 1200, 1800, SECTOR_SIZE, SECTOR_SIZE + 700])
def test_a_file_cut_anywhere_else_repeats_no_row(device, size):
    send(device, 50)
    os.truncate(device.outbox, size)
    assert send(device, 60)["committed"] == 60
    repeats_in_whole(device, 60)


def test_the_rows_of_an_outbox_without_a_journal_are_delivered(device):
    send(device, 50)
    with Outbox(str(device.outbox)) as outbox:
        for row in make_rows(5, 50):
            outbox.append(row)
    flip(device.outbox, 0, 0xFF)
    send(device, 55, status=2)
    assert "is damaged" in device.errors
    assert device.run("send", "--in-clear")["pending"] == 0
    repeats_in_whole(device, 55)


def test_gas_that_rises_far_beyond_eightfold_sets_nothing_aside(device):
    from eth_account.typed_transactions import TypedTransaction
    from hexbytes import HexBytes

    limits = []

    def answer(method, params, forward):
        if method == "eth_estimateGas":
            return hex(5_000_000)
        if method == "eth_sendRawTransaction":
            limits.append(TypedTransaction.from_bytes(HexBytes(params[0])).as_dict()["gas"])
            if limits[-1] < 5_000_000:
                raise Error("intrinsic gas too low")
        return forward()

    with proxy(device.site.chain, each_call(answer)) as node:
        report = send(device, 1, "--rpc", node.url)
    assert (report["committed"], report["set_aside"], len(limits)) == (1, 0, 2)


def test_one_node_s_wild_tip_is_not_paid(device):
    def answer(method, params, forward):
        wild = method in ("eth_maxPriorityFeePerGas", "eth_gasPrice")
        return hex(190 * 10**9) if wild else forward()

    with proxy(device.site.chain, each_call(answer)) as node:
        send(device, 1, "--rpc", node.url)
    (paid,) = Client(device.site.chain).eth_getBlockByNumber("latest", True)["transactions"]
    assert int(paid["maxPriorityFeePerGas"], 16) <= 2 * 10**9


def test_an_idle_chain_meets_the_deadline_and_is_named(device):
    report = send(device, 1, "--confirmations", 2, "--wait", 5, status=1)
    assert "Waiting for 2 blocks after" in device.errors
    assert report["pending"] == 1
    assert "makes blocks" in report["problem"]
