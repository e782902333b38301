"""InfluxDB's line protocol: `weather,site=roof t=21.5,count=3i,state="ok" 1700000000000000000`."""

import re
from collections.abc import Iterator

from sigmote.readings.cursor import Cursor
from sigmote.readings.header import COMMENT
from sigmote.readings.keyed import Item, Key, Keyed
from sigmote.readings.report import Report

_NAME = r"(?:[^\\ ,=]|\\.)++"
_VALUE = r'"(?:[^"\\]|\\.)*+"|[-+.\w]++'
_FIELD = rf"{_NAME}=(?:{_VALUE})"
_LINE = re.compile(rf"({_NAME})((?:,{_NAME}={_NAME})*+) ({_FIELD}(?:,{_FIELD})*+)(?: (-?\d+))? *")
_PAIR = re.compile(rf'({_NAME})=("(?:[^"\\]|\\.)*+"|{_NAME})')
_WHOLE = re.compile(r"(-?\d+)[iu]")
_STATES = {"t": "true", "T": "true", "f": "false", "F": "false"}
_STATEMENT = re.compile(r"CREATE DATABASE ")  # It opens what `influx_inspect export` writes.


def _is_aside(text: str) -> bool:
    return bool(COMMENT.match(text) or _STATEMENT.match(text))


def fits(sample: list[tuple[int, str]]) -> bool:
    lines = [text for _, text in sample if not _is_aside(text)][:20]
    fitting = [bool(_LINE.fullmatch(text)) for text in lines]
    return 2 * sum(fitting) > len(fitting)


def _plain(text: str) -> str:
    return re.sub(r'\\([ ,="\\])', r"\1", text)


def _field(value: str) -> str:
    if value.startswith('"'):
        return _plain(value[1:-1])
    return whole[1] if (whole := _WHOLE.fullmatch(value)) else _STATES.get(value, value)


class LineProtocol(Keyed):
    def __init__(self, cursor: Cursor, report: Report) -> None:
        super().__init__(cursor, report)
        report.facts["Format"] = "InfluxDB's line protocol"
        self.separator = " "

    def _items(self, cursor: Cursor) -> Iterator[Item]:
        asides = self._report.above
        for line, text in cursor.lines():
            if _is_aside(text):
                asides.add(" ".join(text.split()))
            elif found := _LINE.fullmatch(text):
                asides = self._report.below
                pairs: list[tuple[Key, str]] = [(("value", "_measurement"), _plain(found[1]))]
                for name, value in _PAIR.findall(found[2]):
                    pairs.append((("value", _plain(name)), _plain(value)))
                for name, value in _PAIR.findall(found[3]):
                    pairs.append((("value", _plain(name)), _field(value)))
                pairs += [(("time", "time"), found[4])] if found[4] else []
                if len(cells := dict(pairs)) == len(pairs):
                    yield Item(line, cells, text)
                else:
                    self._report.bad_row("names a tag or a field twice; rename one", line)
            else:
                self._report.bad_row("is not in InfluxDB's line protocol; correct it", line)

    def _template(self, written: str) -> str:
        found = _LINE.fullmatch(written)
        if not found or "\\" in written or not written.isprintable():
            return ""
        tags = _PAIR.sub("\\1=\3", found[2])
        fields = _PAIR.sub(lambda pair: f"{pair[1]}={_slot(pair[2])}", found[3])
        return f"\3{tags} {fields}" + (" \2\n" if found[4] else "\n")


def _slot(value: str) -> str:
    return '"\1"' if value[0] == '"' else f"\2{value[-1]}" if _WHOLE.fullmatch(value) else "\2"
