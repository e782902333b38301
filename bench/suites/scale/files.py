"""The sample in the forms that people have, each about as many bytes as the plain file."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

Lines = Iterator[str]

_WIDE = 200
_STATES = ("OK",) * 17 + ("DOOR OPEN", "ALARM", "defrost")


@dataclass(frozen=True)
class Form:
    suffix: str
    lines: Callable[[Lines], Lines]
    """From the plain file's."""
    peer: str = "import pyarrow.csv as c; c.read_csv(file)"
    flags: tuple[str, ...] = ()


def _local_dates(lines: Lines) -> Lines:
    yield next(lines)
    yield from (f"{x[8:10]}.{x[5:7]}.{x[:4]} {x[11:19]}{x[20:]}" for x in lines)


def _text(lines: Lines) -> Lines:
    yield f"{next(lines)},state,shipment"
    choose = random.Random(1).choice
    yield from (f"{line},{choose(_STATES)},SH-{n:07d}" for n, line in enumerate(lines))


def _json_lines(lines: Lines) -> Lines:
    first, *names = next(lines).split(",")
    shape = f'{{"{first}": "%s", ' + ", ".join(f'"{name}": %s' for name in names) + "}"
    return (shape % tuple(line.split(",")) for line in lines)


def _wide(lines: Lines) -> Lines:
    """Each set of channels lags the one before it by a row."""
    first, *names = next(lines).split(",")
    sets = _WIDE // len(names)
    yield ",".join([first, *(f"{name}_{n}" for n in range(sets) for name in names)])
    recent: list[str] = []
    for line in lines:
        time, cells = line.split(",", 1)
        recent = [cells, *(recent or [cells] * sets)][:sets]
        yield ",".join([time, *recent])


PLAIN = Form(".csv", lambda lines: lines)
FORMS = {
    "commas": Form(
        ".csv",
        lambda lines: (line.replace(",", ";").replace(".", ",") for line in lines),
        "import pyarrow.csv as c; c.read_csv(file, parse_options=c.ParseOptions(delimiter=';'),"
        " convert_options=c.ConvertOptions(decimal_point=','))",
    ),
    "dates": Form(
        ".csv",
        _local_dates,
        "import pyarrow.csv as c; c.read_csv(file,"
        " convert_options=c.ConvertOptions(timestamp_parsers=['%d.%m.%Y %H:%M:%S']))",
        ("--timezone", "Asia/Kolkata"),
    ),
    "text": Form(".csv", _text),
    "jsonl": Form(".jsonl", _json_lines, "import pyarrow.json as j; j.read_json(file)"),
    "wide": Form(".csv", _wide),
}


def write(form: Form, plain: Path, path: Path) -> Path:
    left = plain.stat().st_size
    with plain.open() as source, path.open("w") as out:
        lines = form.lines(line.rstrip("\n") for line in source)
        for line in lines:
            if (left := left - out.write(line + "\n")) <= 0:
                break
    return path
