"""How two rows differ, in words."""

import json
from decimal import Decimal

from sigmote.audit.file_side import View
from sigmote.audit.results import Difference
from sigmote.rows import Row, format_time

_MAX_SHOWN = 200

Cell = tuple[str | None, str | None, str | None]


def cells(row: Row, view: View) -> dict[str, Cell]:
    """The value, the text and the unit of each cell that has one, as far as `view` takes them."""
    text, units = (row.text, row.units) if view.text else ({}, {})
    found = {
        name: (_digits(value), text.get(name), units.get(name))
        for name, value in sorted(row.values.items())
        if name not in view.ignored
    }
    return {name: cell for name, cell in found.items() if any(cell)}


def _digits(value: Decimal | None) -> str | None:
    """As a file would have it, but 1E+3 stays: it has fewer digits than 1000."""
    return None if value is None else str(value) if "E+" in str(value) else f"{value:f}"


def differences(row: Row, partner: Row, view: View) -> tuple[Difference, ...]:
    ours, theirs, empty = cells(row, view), cells(partner, view), (None, None, None)
    pairs = {name: (ours.get(name, empty), theirs.get(name, empty)) for name in ours | theirs}
    found = [
        Difference(name, _shown(one, other), _shown(other, one))
        for name, (one, other) in pairs.items()
        if one != other
    ]
    if row.time_ns != partner.time_ns:
        found.insert(0, Difference(None, format_time(row.time_ns), format_time(partner.time_ns)))
    return tuple(found)


def _shown(cell: Cell, other: Cell) -> str | None:
    """Text is quoted where it could be taken for the value. A unit is shown if it differs."""
    value, text, unit = cell
    if text and (value or text == other[0]):
        text = json.dumps(text, ensure_ascii=False)
    unit = unit if unit != other[2] else None
    return " ".join(filter(None, (value, text, unit))) or None


def replaced(first: Row, later: Row) -> str:
    """How a row on the ledger contradicts an earlier one."""
    return "; ".join(
        f"{each.channel} was {each.file}, and was then signed as {each.ledger}"
        for each in differences(first, later, View())
        if each.file and each.ledger
    )


def resemble(row: Row, partner: Row, view: View) -> bool:
    """All but one cell is equal, and that is more than nothing."""
    return len(cells(row, view)) > 1 and len(differences(row, partner, view)) == 1


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _MAX_SHOWN else f'"{text[:_MAX_SHOWN]}..."'
