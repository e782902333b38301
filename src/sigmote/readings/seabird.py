"""Sea-Bird's files. A .cnv names its columns in a list and counts time from a stated start; a .btl
has several lines for each bottle."""

import re
from collections.abc import Iterator

from sigmote.readings.cursor import Cursor
from sigmote.readings.header import Header
from sigmote.readings.keyed import Item, Key, Keyed
from sigmote.readings.report import Report

_NAME = re.compile(r"# name \d+ = ([^:]+):[^\[]*(?:\[([^\]]*)\])?")
_START = re.compile(r"# start_time = (\w{3}) +(\d+) (\d{4}) ([\d:]+)(.*UTC)?")
_BOTTLES = re.compile(r" +Bottle +(?:Bottle +)?Date ")
_STATISTIC = re.compile(r"(?:([\d ]*?)(\w{3} \d\d \d{4}|\d\d:\d\d:\d\d))?( .*)\((\w+)\) *")
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"


def find(sample: list[tuple[int, str]]) -> tuple[Header, int | None, str] | None:
    """The table, the column of its time, and what that counts."""
    end = next((i for i, (_, text) in enumerate(sample) if text.strip() == "*END*"), 0)
    named = [(line, found) for line, text in sample[:end] if (found := _NAME.match(text))]
    data = [(line, text.split()) for line, text in sample[end + 1 :]]
    if not named or not data:
        return None
    names = [found[1] for _, found in named]
    counts = {"timeY": "seconds since 1970-01-01", "timeK": "seconds since 2000-01-01"}
    if start := next(filter(None, (_START.match(text) for _, text in sample[:end])), None):
        month, day, year, clock, utc = start.groups()
        zone = " UTC" if utc else ""
        moment = f"{year}-{_MONTHS.find(month) // 3 + 1}-{day} {clock}{zone}"
        days = f"days since {int(year) - 1}-12-31 00:00{zone}"
        counts |= {"timeS": f"seconds since {moment}", "timeM": f"minutes since {moment}"}
        counts |= {"timeJ": days, "timeJV2": days, "timeH": f"hours since {moment}"}
    time = next((name for name in counts if name in names), "")
    units = [found[2] or "" for _, found in named]
    header = Header(0, names, units, data, len(names))
    return header, names.index(time) if time else None, counts.get(time, "")


def has_bottles(sample: list[tuple[int, str]]) -> bool:
    return sample[0][1].startswith("* Sea-Bird") and any(_BOTTLES.match(t) for _, t in sample)


class Bottles(Keyed):
    """A bottle's first line has its date and the averages, and the next its time of day."""

    def __init__(self, cursor: Cursor, report: Report) -> None:
        super().__init__(cursor, report)
        report.facts["Format"] = "Sea-Bird's bottle file"

    def _items(self, cursor: Cursor) -> Iterator[Item]:
        names: list[str] = []
        start, cells = 0, dict[Key, str]()
        for line, text in cursor.lines():
            if not (names and (found := _STATISTIC.fullmatch(text))):
                if heading := _BOTTLES.match(text):  # Headings are 11 wide, and may touch.
                    names = re.findall(r"\S{1,11}", text[heading.end() :])
                (self._report.below if start else self._report.above).add(" ".join(text.split()))
                continue
            bottle, time, rest, statistic = found.groups("")
            values = rest.split()
            if statistic == "avg":
                yield from [Item(start, cells)] * bool(cells)
                start, cells = line, {("value", "Bottle"): " ".join(bottle.split())}
            if len(values) > len(names):
                self._report.bad_row("has more values than there are headings; correct it", line)
                continue
            cells["time", "Date"] = f"{cells.get(('time', 'Date'), '')} {time}".strip()
            # Values that are derived from the averages come first, and have no other statistic.
            for name, value in zip(names[-len(values) :], values, strict=False):
                cells["value", name if statistic == "avg" else f"{name} {statistic}"] = value
        yield from [Item(start, cells)] * bool(cells)
