"""Columns and lines that look like something else, and times in less usual places."""

import pytest

from sigmote.errors import InputError

ROWS = "2026-07-13 09:00,4.1,70\n2026-07-13 15:00,4.2,71\n"


def numbered(heading, numbers):
    rows = (f"{number},2026-07-13 08:{at:02},4\n" for at, number in enumerate(numbers.split()))
    return f"{heading},time,t\n{''.join(rows)}"


@pytest.mark.parametrize(("heading", "name"), [("No.", "No."), ("#", "#"), ("", "column_1")])
@pytest.mark.parametrize("numbers", ["4711 4712 4713", "1 5 9", "3 2 1", "001 002", "1 2 1 2"])
def test_identifiers_are_no_row_numbers(read, heading, name, numbers):
    rows = read(numbered(heading, numbers))
    assert [values[name] for _, values in rows] == [str(int(n)) for n in numbers.split()]


@pytest.mark.parametrize("numbers", ["1 2 3", "0 1 2", "1.0 2.0 3.0"])
def test_a_count_is_left_out_until_it_breaks_off(read, numbers):
    counted = read(numbered("#", numbers))
    assert [list(values) for _, values in counted] == [["t"]] * 3
    grown = read(numbered("#", f"{numbers} 77 5"))
    assert grown[:3] == counted
    assert [values["#"] for _, values in grown[3:]] == ["77", "5"]


@pytest.mark.parametrize("bad", ["08:02,4,4", "08:92,4"])
def test_a_bad_row_is_counted(read, bad):
    rows = read(numbered("#", "1 2 3 4 5").replace("08:02,4", bad), skip_bad_rows=True)
    assert [list(values) for _, values in rows] == [["t"]] * 4


def test_the_release_left_identifiers_out(read):
    assert read(numbered("#", "4711 12"), released=True) == read(numbered("#", "1 2"))


@pytest.mark.parametrize(
    "top", ["Customer,ACME,Berlin", "Kunde,ACME,Berlin\nProjekt,Nord,Halle", "Intervall,10,min"]
)
def test_known_settings_are_no_headings(read, top):
    assert read(f"{top}\n{ROWS}") == read(ROWS)
    assert len(read.rows[0]) == 2


@pytest.mark.parametrize(
    "text",
    [
        f"Ward,North,Berlin\n{ROWS}",
        f"ward,north,berlin\nnurse,kim,night\n{ROWS}",
        "Ward,North,Berlin\n1783940400,4.1,70\n",
    ],
)
def test_what_may_be_a_setting_is_asked_about(read, text):
    with pytest.raises(InputError, match="header_line=1"):
        read(text)
    assert list(read(text, header_line=0)[0][1]) == ["column_2", "column_3"]


@pytest.mark.parametrize(
    "text",
    [
        f"Ward,North,Berlin\nAika,Sisä,Ulko\n{ROWS}",
        f"Aika,Sisä,Ulko\nWard,North,Berlin\n{ROWS}",
        f"Aika,Sisä,Ulko\nCalibration,100200,100201\nOffset,0.1,0.2\nGain,1,1\n{ROWS}",
        ",Time,Sisä,Ulko\nS/N,,1,2\nProperty,,Heat,Damp\n1,46216.375,4.1,70\n2,46216.6250,4.2,71\n",
        "Année;Mois;Jour;Heure;Sisä;Ulko\n2026;7;13;9;4,1;70\n2026;7;13;15;4,2;71\n",
        "Jahr;Tag des Jahres;Stunde;Sisä;Ulko\n2026;194;9;4,1;70\n2026;194;15;4,2;71\n",
        "time,Sisä,Ulko\n2026/7/13 上午 09:00,4.1,70\n2026/7/13 下午 03:00,4.2,71\n",
        "Zeitangaben in MESZ\nZeit,Sisä,Ulko\n2026-07-13 11:00,4.1,70\n2026-07-13 17:00,4.2,71\n",
        "Zona horaria: CET\nHora,Sisä,Ulko\n2026-07-13 10:00,4.1,70\n2026-07-13 16:00,4.2,71\n",
        '{"id":"a","data":{"1783933200":{"Sisä":4.1,"Ulko":70},"1783954800":{"Sisä":4.2,"Ulko":71}}}',
    ],
)
def test_these_equal_a_clean_file(read, text):
    read(text)
    rows = read.rows
    read(f"time,Sisä,Ulko\n{ROWS}")
    assert rows == read.rows


def test_a_line_about_each_column_is_no_heading(read):
    rows = read(",時刻,1,2\nS/N,,100,200\nType,,XY-45,XY-46\n1,2026-07-13 09:00,4.1,70\n")
    assert not {"Type", "XY-45"} & rows[0][1].keys()


def test_numbers_as_headings_over_day_numbers(read):
    top = ",Time,1,2\nS/N,,100200,100200\nType,,XY,XY\nProperty,,Temperature,Humidity\n"
    rows = read(f"{top}1,45769.375,19.2,48\n2,45769.395833,19.3,49\n")
    assert rows[1] == ("2025-04-22T09:30:00Z", {"1": "19.3", "2": "49"})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2025,200,11,801.5\n2025,200,12,842.0\n", "time_column="),
        ("Rok,Miesiąc,Dzień,t\n2026,7,13,4.1\n", "time_column="),
        (f"Time (ET),t,h\n{ROWS}", "timezone="),
        ("19,7,2025,801.5\n", "time_column="),
        ("45769.375,19.2\n45769.395833,19.3\n", "serial"),
        (f"Times are local\ntime,t,h\n{ROWS}", "timezone="),
        (f"time,t,h\n{ROWS}Alle Angaben in Ortszeit\n", "timezone="),
    ],
)
def test_times_in_doubt_are_refused(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("zone", "time"),
    [
        ("PST8PDT", "16:00"),
        ("CET-CEST", "07:00"),
        ("EST or EDT", "13:00"),
        ("GMT +5.5", "03:30"),
        ("heure de Paris", "07:00"),
        ("New York time", "13:00"),
    ],
)
def test_other_spellings_of_a_zone(read, zone, time):
    assert read(f"Time ({zone}),t,h\n{ROWS}")[0][0] == f"2026-07-13T{time}:00Z"


def test_local_times_without_a_zone_are_named(read):
    read(f"Time (local),t,h\n{ROWS}")
    assert "timezone=" in read.warnings[0]


def test_hours_and_minutes_in_a_column_of_their_own(read):
    rows = read("101,2025,200,100,8.5\n", time_column=("2,3,4",), time_format="%Y %j %H%M")
    assert rows[0][0] == "2025-07-19T01:00:00Z"


@pytest.mark.parametrize(
    "text", [f"Time (UTC+1),t,h\n{ROWS}", f"time,t,h\n{ROWS}Time zone: Europe/London\n"]
)
def test_a_zone_is_not_overruled_in_silence(read, text):
    assert read(text, timezone="Europe/Berlin")[0][0] == "2026-07-13T07:00:00Z"
    assert sum("states the zone" in warning for warning in read.warnings) == 1
    read(text, timezone="Europe/Lisbon")
    assert not any("states the zone" in warning for warning in read.warnings)


@pytest.mark.parametrize("end", ["PT1H", "2026-07-13T09:00+02:00", "09:00"])
def test_an_interval_is_its_start_and_its_text(read, end):
    cell = f"2026-07-13T08:00+02:00/{end}"
    assert read(f"period,t\n{cell},1\n{cell},2\n")[1] == ("2026-07-13T06:00:00Z", {"t": "2"})
    assert read.rows[1]["text"] == {"period": cell}


def test_each_row_may_name_its_place(read):
    rows = {
        "2026-07-13 08:00:00.5,Europe/Rome": "2026-07-13T06:00:00.5",
        "2026-07-13 08:00:00.5,America/New_York": "2026-07-13T12:00:00.5",
        "2026-07-13 08:00:00.5,Asia/Tokyo": "2026-07-12T23:00:00.5",
        "2026-11-01 00:50:00.5,America/New_York": "2026-11-01T04:50:00.5",
        "2026-11-01 01:10:00.5,America/New_York": "2026-11-01T05:10:00.5",
        "2026-12-13 08:00:00.5,America/New_York": "2026-12-13T13:00:00.5",
    }
    found = read("time,tz,t\n" + "".join(f"{row},1\n" for row in rows), fold="earlier")
    assert [time[:21] for time, _ in found] == list(rows.values())


def test_records_under_keys_that_a_database_made(read):
    keys = "-NaBcDeFgHiJkLmNoPq1", "-NaBcDeFgHiJkLmNoPq2"
    records = ",".join(f'"{key}":{{"ts":178394040{n},"t":{n}}}' for n, key in enumerate(keys))
    assert read(f'{{"log":{{{records}}}}}')[1] == ("2026-07-13T11:00:01Z", {"t": "1"})
    assert read.rows[1]["text"] == {"key": keys[1]}
