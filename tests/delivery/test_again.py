"""Whatever is sent twice is on the ledger once, and other values never replace it in silence."""

import os
import shutil
import threading
from dataclasses import replace

import pandas as pd
import pytest

import sigmote
from delivery.test_fails_closed import READER, ROWS, SEAL, await_key
from sigmote import audit, keystore, readings
from sigmote.devices import Roster
from sigmote.errors import InputError
from sigmote.session import Listener
from sigmote.session.sending import Undelivered
from support import relay
from support.desk import Desk, on_ledger, socket_that_refuses
from support.registry import make_rows


def at(minute):
    return f"2025-01-01T{minute // 60:02}:{minute % 60:02}:00Z"


def table(minutes, heading="time,t,rh", line="{time},{n}.5,4{n}"):
    return "".join(f"{x}\n" for x in (heading, *(line.format(time=at(n), n=n) for n in minutes)))


class Logger:
    """A device, its folder, and a session with the default settings."""

    def __init__(self, site, folder):
        self.site, self.folder, self.heard = site, folder, []
        self.device, self.outbox = site.device("logger"), folder / "device.outbox"
        keystore.save(folder / "device.json", self.device.key, "", light=True)
        names = ("ledger", "rpc", "chain_id", "contract")
        self.session = sigmote.connect(
            key=folder / "device.json",
            password="",
            listener=Listener(self.heard.append),
            **{name: getattr(site.settings, name) for name in names},
        )

    def write(self, content, name="a.csv"):
        (path := self.folder / name).write_text(content)
        os.utime(path, (0, 0))  # Its writer has long finished.
        return path

    def send(self, content, name="a.csv", **settings):
        self.heard.clear()
        return self.session.send(self.write(content, name), **settings)

    def pipe(self, content, **settings):
        out, into = os.pipe()
        os.write(into, content.encode())
        os.close(into)
        try:
            return self.session.send(f"/dev/fd/{out}", **settings)
        finally:
            os.close(out)

    def offline(self, content, name="a.csv"):
        with socket_that_refuses() as url, pytest.raises(Undelivered):
            self.send(content, name, rpc=url, wait=0)

    def signed(self):
        """The notes and the rows, without those that a sequel repeats."""
        ledger = self.site.ledger
        (subject,) = audit.subjects(ledger, [Roster(ledger).find(self.device.id)])
        spans = [each for each in subject.spans(ledger) if each.block and each.state != "repeat"]
        return [s.block.note for s in spans if s.block.note], [r for s in spans for r in s.rows]

    def passes(self, content, **settings):
        return self.session.audit(self.write(content, "audited.csv"), **settings).passed

    def values(self, name="t"):
        return [str(row.values.get(name)) for row in self.signed()[1]]


@pytest.fixture
def logger(site, tmp_path):
    with (made := Logger(site, tmp_path)).session:
        yield made


def test_the_same_rows_in_any_form_add_none(logger):
    logger.send(table(range(6)))
    frame = pd.DataFrame({"time": pd.to_datetime([at(1), at(2)]), "t": [1.5, 2.5], "rh": [41, 42]})
    forms = [
        table(reversed(range(6))),
        table(range(1, 4)),
        table(range(6), "rh,time,t", "4{n},{time},{n}.50"),
        table(range(6), "time,t", "{time},{n}.5"),
        "# Cold room 4\n" + table(range(6)),
        table(range(6), "", '{{"time": "{time}", "t": {n}.5, "rh": 4{n}}}'),
    ]
    for transactions in (None, 0):
        reports = [logger.send(each, f"{n}.csv") for n, each in enumerate(forms)]
        reports += [logger.pipe(table(range(2, 5))), logger.session.send(frame)]
        assert all(each.ok and each.sent_before == each.rows for each in reports)
        assert transactions is None or not any(each.transactions for each in reports)
    notes, rows = logger.signed()
    assert len(rows) == 6
    assert all(map(logger.passes, [*forms[:2], *forms[3:], table(range(2, 5))]))
    assert [note.above for note in notes if note.above] == [("# Cold room 4",)]


def test_overlaps_and_a_new_key_add_only_what_is_new(logger):
    lines = table(range(9), "", '{{"time": "{time}", "t": {n}.5}}').splitlines(keepends=True)
    logger.send("".join(lines[3:6]))
    assert logger.send("".join(lines[:0:-1])).sent_before == 3
    assert logger.send("".join(lines) + f'{{"time": "{at(9)}", "t": 9.5, "door": 1}}\n').rows == 10
    assert sorted(logger.values()) == [f"{n}.5" for n in range(10)]


@pytest.mark.parametrize("how", ["send", "pipe"])
def test_equal_rows_of_one_input_are_all_kept(logger, how):
    for minutes in ([0, 1, 1], [0, 1, 1], [1], [1, 1, 1, 2], [0, 1, 1, 1, 2]):
        getattr(logger, how)(table(minutes))
    assert logger.values() == ["0.5", "1.5", "1.5", "1.5", "2.5"]
    assert [note.how for note in logger.signed()[0] if note.how][-1] == "beside"
    assert logger.passes(table([0, 1, 1, 1, 2]))


def test_the_hour_that_clocks_repeat_is_two_hours(logger):
    clock = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00", "03:30"]
    lines = [f"2025-10-26 {each},{n}\n" for n, each in enumerate(clock)]
    for part in (lines[:3], lines[:4], lines[::-1], lines[2:]):
        logger.send("".join(["time,t\n", *part]), timezone="Europe/Berlin", fold="earlier")
    assert sorted(logger.values()) == list("0123456")


@pytest.mark.parametrize("how", ["send", "pipe"])
def test_other_values_are_refused_unless_they_are_a_correction(logger, how):
    send, true = getattr(logger, how), table(range(4))
    send(true)
    clean = table(range(5)).replace("2.5", "0.1")
    with pytest.raises(InputError, match=f'line 4, the row of {at(2)}.* conflict.* in "t"'):
        send(clean)
    assert len(logger.values()) == 4
    assert send(clean, correct="a bad probe").corrected == 1
    for content in clean, true:
        assert send(content).sent_before == content.count("Z")
    notes, _ = logger.signed()
    assert [(n.how, n.rows) for n in notes if n.correction == "a bad probe"] == [("amend", 1)]
    assert (logger.passes(clean), logger.passes(clean, accept_corrections=True)) == (False, True)
    assert send(true, correct="it was sound").corrected == 1
    assert logger.values()[4:] == ["0.1", "4.5", "2.5"]
    assert send(clean, again=True).sent_before == 0
    assert logger.signed()[0][-1].how == "again"


def test_a_new_column_widens_its_rows_once_and_other_channels_add(logger):
    logger.send(table(range(3), "time,t", "{time},{n}.5"))
    logger.send(table(range(3), "time,co2", "{time},40{n}"), "b.csv")
    for before in (0, 3):
        assert logger.send(table(range(3))).sent_before == before
    assert [note.how for note in logger.signed()[0]] == ["new", "new", "amend"]
    assert logger.passes(table(range(3)))


def test_a_series_tells_the_sensors_of_a_long_table_apart(logger):
    def of(*sensors):
        return "time,at,t\n" + "".join(f"{at(0)},{name},{value}\n" for name, value in sensors)

    logger.send(of(("roof", 1)))
    with pytest.raises(InputError, match="series="):
        logger.send(of(("cellar", 2)))
    with pytest.raises(InputError, match="no column"):
        logger.send(of(("cellar", 2)), series="place")
    logger.send(of(("cellar", 2)), series="2")
    with pytest.raises(InputError, match="conflict"):
        logger.send(of(("cellar", 3)), series="at")
    assert logger.pipe(of(("shed", 7), ("cellar", 2), ("roof", 1))).sent_before == 2
    # Alone, this correction would be taken for one of the roof's row.
    logger.send(of(("roof", 1), ("cellar", 1), ("shed", 7)), correct="typed wrongly")
    assert logger.values() == list("127117")
    assert logger.send(of(("roof", 1), ("cellar", 1), ("shed", 7))).transactions == 0
    assert logger.passes(of(("roof", 1), ("cellar", 1), ("shed", 7)), accept_corrections=True)


def test_rows_without_a_time_go_by_their_file(logger):
    steps = [
        ("a", "000", 0),
        ("a", "0001", 3),
        ("b", "00012", 0),
        ("b", "00012", 5),
        ("a", "07", 0),
    ]
    for name, cells, before in steps:
        assert logger.send("\n".join("t" + cells) + "\n", name).sent_before == before
    assert logger.send("t\n0\n7\n", "copy").sent_before == 2
    assert "another name" in logger.heard[0]
    assert logger.pipe("t\n0\n7\n").sent_before == 0
    assert "".join(logger.values()) == "0001000120707"


@pytest.mark.parametrize(("how", "lost"), [("send", False), ("send", True), ("pipe", True)])
def test_a_line_that_was_cut_after_all_is_completed(logger, how, lost):
    send, whole = getattr(logger, how), table(range(3)) + f"{at(3)},3.5,100\n"
    assert send(whole[:-2]).rows == 4
    assert logger.signed()[0][-1].unended == "rh"
    if lost:
        logger.outbox.unlink()
    with pytest.raises(InputError, match="conflict"):
        send(whole.replace("100", "20"))
    assert send(whole).corrected == 0
    for cut in (0, 1, 2, 4):
        send(whole[: len(whole) - cut])
    assert logger.values("rh") == ["40", "41", "42", "10", "100"]
    assert logger.passes(whole)


def test_a_line_that_proved_whole_cannot_be_extended(logger):
    logger.send(table(range(3)).strip())
    logger.send(table(range(4)))
    with pytest.raises(InputError, match="conflict"):
        logger.send(table(range(4)).replace(",42", ",425"))


def test_a_half_line_that_comes_after_the_whole_one_is_no_conflict(logger):
    logger.send(whole := table(range(3)) + f"{at(3)},3.5,100\n")
    assert (logger.send(whole[:-2]).held_back, len(logger.values())) == (1, 4)
    assert "line 5" in logger.heard[0]


def test_the_last_line_of_a_file_that_grows_is_held_back(logger):
    path, stop = logger.write(table(range(3)) + f"{at(3)},3.5,43"), threading.Event()

    def grow():
        while not stop.wait(0.02):
            with path.open("a") as file:
                file.write(" ")

    os.utime(path)
    (writer := threading.Thread(target=grow)).start()
    try:
        report = logger.session.send(path)
    finally:
        stop.set()
        writer.join()
    assert (report.rows, report.held_back) == (3, 1)
    assert "line 5" in logger.heard[0] and "growing" in logger.heard[0]


def test_several_files_go_in_one_command_and_a_bad_one_stops_no_other(device, tmp_path):
    contents = [table(range(4)), table([2]).replace("2.5", "9"), table(range(2, 7))]
    for name, content in zip("abc", contents, strict=True):
        (tmp_path / name).write_text(content)
    device.run("send", "a", "missing", "b", "c", status=2)
    for part in "missing:", "b, line 2", "--correct", "2 of 4":
        assert part in device.errors
    report = device.run("send", "c", "a")
    assert [report[each] for each in ("rows", "sent_before", "transactions")] == [9, 9, 0]
    assert on_ledger(device.site) == 7


def test_a_thousand_files_sent_twice_add_nothing(logger):
    files = [logger.write(table([n]), f"{n}.csv") for n in range(1000)]
    assert logger.session.send(files).committed == 1000
    assert logger.session.send(files[::-1]).transactions == 0
    logger.outbox.unlink()
    assert logger.session.send(files[::50]).transactions == 0
    assert on_ledger(logger.site) == 1000


def test_rows_that_a_new_outbox_stored_offline_are_compared_before_they_leave(logger):
    logger.send(table(range(5)))
    logger.outbox.unlink()
    logger.offline("t\n7\n", "b.csv")
    logger.offline(table(range(8)))
    assert logger.session.send().committed == 4
    assert (
        logger.send(table(range(8))).transactions
        == logger.send("t\n7\n", "b.csv").transactions
        == 0
    )
    assert sorted(logger.values()) == sorted(["7", *(f"{n}.5" for n in range(8))])
    assert [note.rows for note in logger.signed()[0]] == [5, 1, 3]


def test_rows_that_the_outbox_gave_up_are_sent_when_they_come_again(logger):
    logger.offline(table(range(9)))
    data = bytearray(logger.outbox.read_bytes())
    end = len(data[: 1 << 20].rstrip(b"\xff"))
    data[end - 100 : end - 90] = bytes(10)
    logger.outbox.write_bytes(data)
    with pytest.raises(Undelivered, match="lost"):
        logger.session.send()
    assert 0 < logger.send(table(range(9))).sent_before < 9
    assert sorted(logger.values()) == [f"{n}.5" for n in range(9)]


def test_rows_of_the_release_match_as_it_read_them(logger):
    top = "# All times are in CET\ntime,t,state\n"
    lines = [f"2025-01-01 {hour:02}:00,{hour}.5,OK\n" for hour in range(1, 9)]
    with readings.open(logger.write(top + "".join(lines[:6]))) as file:
        old = list(file.as_released())
        assert [row.time_ns for row in old] != [row.time_ns for row in file]
    logger.device.send(old)
    for _ in range(2):
        assert logger.send(top + "".join(lines[2:])).ok
    assert logger.values() == [f"{hour}.5" for hour in range(1, 9)]


def test_a_sealed_device_needs_only_a_copy_of_its_outbox(site, tmp_path):
    desk = Desk(site, tmp_path)
    desk.send("far/old", ROWS, **SEAL)
    shutil.copy(tmp_path / "far/old.outbox", tmp_path / "copy.outbox")
    shutil.copy(tmp_path / "far/old.outbox", tmp_path / "stale.outbox")
    assert desk.send("copy", make_rows(8)[::-1]).sent_before == 5
    for name in "stale", "new":
        with pytest.raises(InputError, match=r"cannot account.*sealed.*decrypt_with="):
            desk.send(name, make_rows(9), **SEAL)
    assert desk.send("new", make_rows(9), readers=lambda: [READER], **SEAL).sent_before == 8
    assert desk.send("stale", None, again=True).ok
    assert desk.send("stale", make_rows(1, 20)).committed == 1


def test_a_device_that_knows_only_a_relay_stops_once_its_outbox_is_lost(site, tmp_path):
    desk = Desk(site, tmp_path)
    with relay.started(site, tmp_path) as service, relay.running(service):
        await_key(desk, service.url, desk.device.key)
        via = {"relay": (service.url,), "rpc": ()}
        desk.send("far/old", ROWS, via=via)
        shutil.copy(tmp_path / "far/old.outbox", tmp_path / "stale.outbox")
        assert desk.send("far/old", make_rows(7, 2), via=via).sent_before == 3
        for name in "stale", "new":
            with pytest.raises(InputError, match=r"cannot account.*relay"):
                desk.send(name, make_rows(10), via=via)
        assert desk.send("new", make_rows(10), via={"relay": via["relay"]}).sent_before == 9


@pytest.mark.parametrize("policy", [{}, SEAL])
def test_two_outboxes_that_take_turns_through_a_relay_send_no_row_twice(site, tmp_path, policy):
    desk = Desk(site, tmp_path)
    with relay.started(site, tmp_path) as service, relay.running(service):
        await_key(desk, service.url, desk.device.key)
        via = {"relay": (service.url,), "rpc": ()}
        desk.send("one", make_rows(3), via=via, **policy)
        desk.send(
            "two", make_rows(5), via={"relay": via["relay"]}, readers=lambda: [READER], **policy
        )
        for name, count in ("one", 7), ("two", 9), ("one", 11):
            report = desk.send(name, make_rows(count), via=via)
            assert (report.ok, report.sent_before) == (True, count - 2)


def test_attachments_of_one_time_are_no_conflict(site, tmp_path):
    desk = Desk(site, tmp_path)
    for cid in b"one", b"two", b"one":
        assert desk.send("box", [replace(ROWS[0], attachment=cid)]).ok
    assert on_ledger(site) == 2
