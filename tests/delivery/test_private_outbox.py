"""Whoever holds the outbox of a device that seals its rows learns nothing of those it has freed."""

import shutil
from array import array

import pytest

from delivery.test_again import Logger, logger, table  # noqa: F401
from delivery.test_fails_closed import READER, SEAL
from sigmote import batch, delivery, keystore
from sigmote.blocks import Block, Column, Table
from sigmote.delivery.memory import Memory
from sigmote.delivery.prints import Prints
from sigmote.errors import InputError
from sigmote.outbox import SECTOR_SIZE, Outbox
from sigmote.rows import Row
from support.desk import on_ledger
from support.registry import make_rows

FREED = SEAL | {"confirmations": 0}
TIMELESS = "t\n1.5\n2.5\n"


def worded(start, stop, word="Adalbert"):
    return [Row(10**18 + n, {"t": n}, text={"who": f"{word}{n}"}) for n in range(start, stop)]


def confirms(path, rows):
    """Whether the file has the digests that a right guess of these rows gives."""
    return any(
        bytes(each) in path.read_bytes() for each in Prints.of(Block.of(rows)).parts.values()
    )


def rotate(logger, keep=None):  # noqa: F811
    if keep:
        shutil.copy(logger.folder / "device.json", logger.folder / keep)
    logger.site.rotate(logger.device)
    (logger.folder / "device.json").unlink()
    keystore.save(logger.folder / "device.json", logger.device.key, "", light=True)
    return logger.device.key


@pytest.mark.parametrize("sealed", [False, True])
def test_neither_a_freed_row_nor_its_digest_stays(desk, tmp_path, sealed):
    policy, path = FREED if sealed else {"confirmations": 0}, tmp_path / "box.outbox"
    for stop in 5, 9, 14:
        report = desk.send("box", worded(0, stop), **policy)
        assert (report.ok, report.committed) == (True, stop)
    assert (b"Adalbert" in path.read_bytes(), confirms(path, worded(0, 5))) == (not sealed,) * 2
    assert on_ledger(desk.site) == 14
    assert path.stat().st_size == 3 * SECTOR_SIZE


def test_pending_rows_stay_and_are_locked_once_the_outbox_seals(desk, tmp_path):
    path = tmp_path / "box.outbox"
    desk.offline("box", worded(0, 5))
    assert confirms(path, worded(0, 5))
    desk.send("box", None, **FREED)
    desk.offline("box", worded(5, 9, "Brunhild"))
    assert not confirms(path, worded(0, 5))
    assert b"Adalbert" not in path.read_bytes()
    with desk.outbox("box") as outbox:
        assert [each.row.text["who"] for each in outbox.pending()][-1:] == ["Brunhild8"]
    assert desk.send("box", [*worded(0, 5), *worded(5, 9, "Brunhild")]).sent_before == 9
    assert (desk.kinds(), on_ledger(desk.site)) == (
        {batch.SEALED},
        10,
    )  # With the last list's note.


def test_runs_and_whole_sectors_are_wiped(desk, tmp_path):
    times = array("q", range(30_000))
    noise = array("q", (n * 0x9E3779B97F4A7C15 % 2**56 for n in times))
    columns = [Column(name, noise, bytes(30_000), b"\1" * 30_000) for name in "abcd"]
    rows = Table([Block(times, columns)])
    desk.offline("box", rows, **FREED)
    with desk.outbox("box") as outbox:
        sectors = range(1, outbox.sectors_written)
        samples = [bytes(outbox.read_flash(each, 1000, 32)) for each in sectors]
    assert len(samples) > 1
    assert desk.send("box", rows, **FREED).ok
    assert not any(each in (tmp_path / "box.outbox").read_bytes() for each in samples)
    assert desk.send("box", make_rows(3), **FREED).ok
    assert on_ledger(desk.site) == 30_003


def test_a_new_key_takes_over_the_memory_from_the_old_one(logger):  # noqa: F811
    logger.send(table(range(5)), **SEAL)
    logger.send(TIMELESS, "b.csv")
    new = rotate(logger, keep="device.json.old")
    assert logger.send(table(range(7))).sent_before == 5
    (logger.folder / "device.json.old").unlink()
    assert logger.send(TIMELESS + "3.5\n", "b.csv").sent_before == 2
    with Outbox(logger.outbox) as outbox:
        assert Memory(outbox).other_locks == {delivery.locks.name_of(new.public_key)}


@pytest.mark.parametrize("remedy", ["reader", "again"])
def test_without_the_old_key_only_new_times_go(logger, remedy):  # noqa: F811
    logger.send(table(range(5)), **SEAL)
    rotate(logger)
    assert logger.send(table(range(5, 8))).committed == 3
    with pytest.raises(InputError, match="under an earlier key"):
        logger.send(table(range(9)))
    if remedy == "reader":
        assert logger.send(table(range(9)), decrypt_with=[READER]).sent_before == 8
    else:
        logger.session.send(again=True)
    assert logger.send(table(range(9))).sent_before == (9 if remedy == "reader" else 0)


def test_without_the_old_key_rows_without_a_time_do_not_go_twice(logger):  # noqa: F811
    logger.send(TIMELESS, **SEAL)
    rotate(logger)
    logger.send(table(range(2)), "b.csv", decrypt_with=[READER])
    with pytest.raises(InputError, match="rows without a time"):
        logger.send(TIMELESS)


def test_an_outbox_in_clear_learns_no_sealed_row(desk, tmp_path):
    desk.send("private", worded(0, 5), **SEAL)
    assert desk.send("public", worded(9, 10), in_clear=True, readers=lambda: [READER]).ok
    assert not confirms(tmp_path / "public.outbox", worded(0, 5))
