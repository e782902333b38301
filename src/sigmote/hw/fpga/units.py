"""Groups the cells that nextpnr has packed for the 7 series into units that move as one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntFlag
from typing import Any

Cells = Mapping[str, Any]

_MEMORY_LUT = re.compile(r"(.*)/DPR(\d)(?:_([01]))?")


class Kind(IntFlag):
    """What a unit needs of its lowest site."""

    SLICE = 1
    MEMORY_SLICE = 2
    DSP = 4
    HALF_RAM = 8
    WHOLE_RAM = 16


@dataclass
class Unit:
    kind: Kind
    height: int = 0
    """Its sites in one column. A unit without any is loose, and shares a slice."""
    cells: dict[str, tuple[int, str]] = field(default_factory=dict)
    """Each one's row, and its place in that site. A loose unit's lacks the letter."""
    control: tuple[object, ...] = ()
    """The clock, enable and reset, which the flip-flops of a slice share."""


class Packed:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.drivers = {bit: name for name in cells for _, bit in self.pins(name, "output")}
        self.users: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for name in cells:
            for pin, bit in self.pins(name, "input"):
                self.users[bit].append((name, pin))

    def pins(self, name: str, direction: str) -> Iterator[tuple[str, int]]:
        cell = self.cells[name]
        for pin, bits in cell["connections"].items():
            if bits and cell["port_directions"][pin] == direction:
                yield pin, bits[0]

    def units(self) -> list[Unit]:
        """The tall ones first. Cells of rarer kinds are in none, and are left to nextpnr."""
        found = [*self._chains(), *self._memories()]
        found.sort(key=lambda unit: -unit.height)
        taken = {name for unit in found for name in unit.cells}
        rare = {name for name in self.cells if name not in taken and self._is_rare(name)}
        taken |= rare | {self._driver(name, pin) for name in rare for pin in "01"}
        for name in self._of_type("SLICE_LUTX"):
            if name not in taken:
                found.append(unit := Unit(Kind.SLICE, cells={name: (0, "6LUT")}))
                self._add_flop(unit, name, "O6", (0, "FF"))
                taken.update(unit.cells)
        found += [
            Unit(Kind.SLICE, 0, {name: (0, "FF")}, self._control(name))
            for name in self._of_type("SLICE_FFX")
            if name not in taken and self._driver(name, "D") not in rare
        ]
        return found

    def _of_type(self, start: str) -> list[str]:
        return [name for name, cell in self.cells.items() if cell["type"].startswith(start)]

    def _is_rare(self, name: str) -> bool:
        cell = self.cells[name]
        return "MUX" in cell["type"] or "X_LUT_AS_DRAM" in cell["attributes"]

    def _net(self, name: str, pin: str) -> int:
        return int((self.cells[name]["connections"].get(pin) or [-1])[0])

    def _driver(self, name: str, pin: str) -> str:
        return self.drivers.get(self._net(name, pin), "")

    def _control(self, name: str) -> tuple[object, ...]:
        nets = (self._net(name, pin) for pin in ("CK", "CE", "SR"))
        return *nets, "X_FFSYNC" in self.cells[name]["attributes"]

    def _add_flop(self, unit: Unit, source: str, pin: str, place: tuple[int, str]) -> None:
        for name, at in self.users.get(self._net(source, pin), ()):
            is_flop = self.cells[name]["type"] == "SLICE_FFX" and at == "D"
            if is_flop and unit.control in ((), self._control(name)):
                unit.cells[name], unit.control = place, self._control(name)
                return

    def _chains(self) -> Iterator[Unit]:
        for start, kind, links in (
            ("CARRY4", Kind.SLICE, ("CIN",)),
            ("DSP48E1", Kind.DSP, ("PCIN0", "ACIN0", "BCIN0")),
        ):
            members = dict.fromkeys(self._of_type(start))
            below = ((self._driver(name, pin), name) for name in members for pin in links)
            above = {lower: upper for lower, upper in below if lower in members}
            uppers = set(above.values())
            for name in (each for each in members if each not in uppers):
                unit = Unit(kind)
                while name:
                    unit.cells[name] = unit.height, start
                    if kind == Kind.SLICE:
                        self._fill_slice(unit, name)
                    unit.height, name = unit.height + 1, above.get(name, "")
                yield unit

    def _fill_slice(self, unit: Unit, carry: str) -> None:
        unit.control = ()
        for bit, letter in enumerate("ABCD"):
            for pin, lut in (f"S{bit}", "6LUT"), (f"DI{bit}", "5LUT"):
                if name := self._driver(carry, pin):
                    unit.cells[name] = unit.height, letter + lut
            self._add_flop(unit, carry, f"O{bit}", (unit.height, f"{letter}FF"))

    def _memories(self) -> Iterator[Unit]:
        slices: dict[str, Unit] = defaultdict(lambda: Unit(Kind.MEMORY_SLICE, 1))
        for name, cell in self.cells.items():
            if port := _MEMORY_LUT.fullmatch(name):
                lut = "5LUT" if port[3] == "0" else "6LUT"
                slices[port[1]].cells[name] = 0, "ABCD"[int(port[2])] + lut
            elif "X_LUT_AS_SRL" in cell["attributes"]:
                slices[name].cells[name] = 0, "A6LUT"
            elif cell["type"].startswith("RAMB18"):
                yield Unit(Kind.HALF_RAM, 1, {name: (0, "RAMB18E1")})
            elif cell["type"].startswith("RAMB36"):
                yield Unit(Kind.WHOLE_RAM, 2, {name: (0, "RAMB36E1")})
        yield from slices.values()
