"""SenML (RFC 8428): a record is a row of one channel, whose name, time and unit may have bases."""

from decimal import Context, Decimal, InvalidOperation

from sigmote.readings.cells import Kind, kind
from sigmote.readings.keyed import Key

_BASES = {"bn", "bt", "bu", "bv", "bs", "bver"}
_LABELS = _BASES | {"n", "u", "v", "vs", "vb", "vd", "s", "t", "ut"}
_FIRST_ABSOLUTE = 2**28
_EXACT = Context(prec=100, traps=[InvalidOperation])


def fits(first: dict[str, str]) -> bool:
    known = first.keys() & _LABELS
    marked = bool(known & {"bn", "bt", "bver"}) or known >= {"n", "u"}
    return marked and 2 * len(known) > len(first) and kind(first.get("t", "0")) is Kind.NUMBER


class Pack:
    def __init__(self) -> None:
        self._bases: dict[str, str] = {}

    def _sum(self, record: dict[str, str], label: str) -> str:
        own, base = record.get(label, ""), self._bases.get(f"b{label}", "")
        try:
            return str(_EXACT.add(Decimal(own), Decimal(base))) if own and base else own or base
        except InvalidOperation:
            raise ValueError(f'"{label}" or "b{label}" is not a number') from None

    def cells(self, record: dict[str, str]) -> dict[Key, str]:
        """There are none for a record of bases alone."""
        self._bases |= {label: record[label] for label in record.keys() & _BASES}
        if record.keys() <= _BASES:
            return {}
        name = self._bases.get("bn", "") + record.get("n", "") or "value"
        time = self._sum(record, "t")
        # A small time is relative to a moment that the pack does not state.
        relative = kind(time) is Kind.NUMBER and float(time) < _FIRST_ABSOLUTE
        cells = {("time", "t"): "" if relative else time}
        if relative:
            cells["value", "relative time"] = time
        cells["value", name] = self._sum(record, "v") if "v" in record else record.get("vb", "")
        if text := record.get("vs", "") + record.get("vd", ""):
            cells["text", name] = text
        if "s" in record:
            cells["value", f"{name}.sum"] = self._sum(record, "s")
        if unit := record.get("u", self._bases.get("bu", "")).strip():
            cells["unit", name] = unit
        others = (label for label in record if label not in _LABELS - {"ut"})
        return cells | {("beside", label): record[label] for label in others}
