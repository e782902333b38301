"""The longest path of a routed 7-series design, from the delays that nextpnr writes as SDF.

nextpnr times no path into, through or out of a DSP48E1, so its own figure leaves out the
multipliers. It also misses those from the clock of a LUT RAM and of some block RAMs, and from a
carry's DI. The DSP and the LUT RAM get the delays of Yosys's models, which come from Project X-Ray
as nextpnr's do. Times are in picoseconds.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from graphlib import TopologicalSorter
from typing import Any

_LUT_RAM = 1472  # from the clock to the output, for the slowest of these, a shift register
_DSP_CONTROL = 500  # the set-up of an enable or a reset
_PRE_ADDER = 985

# nextpnr swaps a LUT's inputs after routing, and its SDF then has a guess for each wire that moved.
# This script runs inside it, and adds up the delays along the wires that lead to LUTs.
LUT_WIRES = """
with open("luts.txt", "w") as file:
    for _, net in ctx.nets:
        pips = {str(wire): each.pip for wire, each in net.wires}
        for user in net.users:
            if user.cell.type == "SLICE_LUTX" and len(user.port) == 2 and user.port[0] == "A":
                ends = (ctx.getBelPinWire(user.cell.bel, f"A{i}") for i in range(1, 7))
                wire, delay = next((str(x) for x in ends if x and str(x) in pips), None), 0
                if wire:
                    while pips.get(wire):
                        delay += ctx.getPipDelay(pips[wire]).maxDelay()
                        wire = str(ctx.getPipSrcWire(pips[wire]))
                    print(f"{user.cell.name}/{user.port}", int(delay), file=file)
"""

_WIRE = re.compile(r"\(INTERCONNECT (\S+) (\S+) \(\d+:\d+:(\d+)\)")
_ARC = re.compile(r"\(IOPATH (\S+) (\S+) \(\d+:\d+:(\d+)\)")
_CHECK = re.compile(r"\(SETUPHOLD \(posedge (\S+)\) \(\w+ (\S+)\) \(-?\d+:-?\d+:(-?\d+)\)")
_CELL = re.compile(r'"(\w+)"\)\s*\(INSTANCE (\S*)\)$', re.MULTILINE)


def _reads(lut: Mapping[str, str], pin: str) -> bool:
    memory = "X_LUT_AS_DRAM" in lut or "X_LUT_AS_SRL" in lut
    return memory or bool(lut.get(f"X_ORIG_PORT_{pin}", "").strip())


class Graph:
    def __init__(self, sdf: str, routed: Mapping[str, Any], luts: str = "") -> None:
        """`routed` has the cells of nextpnr's netlist, and `luts` is from LUT_WIRES."""
        self.before: dict[str, list[tuple[str, int]]] = defaultdict(list)  # by pin
        self.checks: list[tuple[str, str, int]] = []  # a pin, its clock's pin and its set-up
        self.clocks: list[str] = []
        wires, *cells = sdf.replace("\\", "").split("(CELLTYPE ")[1:]
        pins = defaultdict(set)
        known = dict(line.rsplit(" ", 1) for line in luts.replace("\\", "").splitlines())
        for source, sink, delay in _WIRE.findall(wires):
            self.before[sink].append((source, int(known.get(sink, delay))))
            for end in source, sink:
                cell, _, pin = end.rpartition("/")
                pins[cell].add(pin)
        routed = {name.replace("\\", ""): each for name, each in routed.items()}
        for text in cells:
            [(kind, cell)] = _CELL.findall(text)
            for source, sink, delay in _ARC.findall(text):
                # Two LUTs that share a site are both wired to every input of either.
                if kind != "SLICE_LUTX" or _reads(routed[cell]["attributes"], source):
                    self._arc(cell, source, sink, int(delay))
                if kind == "CARRY4" and source[0] == "S" and sink != f"O{source[1]}":
                    self._arc(cell, f"DI{source[1]}", sink, int(delay))
            for pin, clock, setup in _CHECK.findall(text):
                self.checks.append((f"{cell}/{pin}", f"{cell}/{clock}", int(setup)))
            if kind == "BUFGCTRL":
                self.clocks.append(f"{cell}/O")
            elif kind == "SLICE_LUTX" and "CLK" in pins[cell]:
                self._arc(cell, "CLK", "O5", _LUT_RAM)
                self._arc(cell, "CLK", "O6", _LUT_RAM)
            elif kind.startswith("RAMB"):  # A core has one clock, whichever pin brings it.
                wired = min(pin for pin in pins[cell] if pin.startswith("CLKARDCLK"))
                for pin in {"CLKARDCLK", "CLKBWRCLK"} - {wired}:
                    self._arc(cell, wired, pin, 0)
            elif kind.startswith("DSP48E1"):
                self._dsp(cell, routed[cell]["parameters"], pins[cell])

    def _arc(self, cell: str, source: str, sink: str, delay: int) -> None:
        self.before[f"{cell}/{sink}"].append((f"{cell}/{source}", delay))

    def _dsp(self, cell: str, parameters: Mapping[str, str], pins: set[str]) -> None:
        def stage(register: str, source: str, sink: str, setup: int, launch: int) -> None:
            if "1" in parameters.get(register, "1"):
                self.checks.append((f"{cell}/{source}", f"{cell}/CLK", setup))
                self._arc(cell, "CLK", sink, launch)
            else:
                self._arc(cell, source, sink, 0)

        for pin in pins - {"CLK"}:
            port = pin.rstrip("0123456789")
            if port in ("P", "PCOUT", "ACOUT", "BCOUT"):
                source, delay = {"P": ("p", 85), "PCOUT": ("p", 235)}.get(
                    port, (port[0] + "_q", 400)
                )
                self._arc(cell, source, pin, delay)
            elif port in ("A", "ACIN", "B", "BCIN", "C", "D"):
                self._arc(cell, pin, port[0] + "_d", 0)
            elif port.startswith(("CE", "RST")):
                self.checks.append((f"{cell}/{pin}", f"{cell}/CLK", _DSP_CONTROL))
            else:
                self._arc(cell, pin, "sum", 1025 if port == "PCIN" else 1500)
        pre_adder = _PRE_ADDER * parameters.get("USE_DPORT", "").startswith("TRUE")
        for port, delay in ("A", 1416 + pre_adder), ("B", 1285), ("D", 1416 + pre_adder):
            if port != "D" or pre_adder:
                stage(f"{port}REG", f"{port}_d", f"{port}_q", 324, 130)
                self._arc(cell, f"{port}_q", "product", delay)
        stage("MREG", "product", "product_q", 0, 270)
        self._arc(cell, "product_q", "sum", 1325)
        stage("CREG", "C_d", "C_q", 168, 360)
        self._arc(cell, "C_q", "sum", 1244)
        stage("PREG", "sum", "p", 0, 245)

    def paths(self) -> list[tuple[int, str]]:
        """The period that each register's input needs, and that pin, the longest first."""
        self._arrivals = dict.fromkeys(self.clocks, (0, ""))
        sources = {pin: [each for each, _ in arcs] for pin, arcs in self.before.items()}
        for pin in TopologicalSorter(sources).static_order():
            times = [
                (self._arrivals[source][0] + delay, source)
                for source, delay in self.before.get(pin, ())
                if source in self._arrivals
            ]
            if times:
                self._arrivals[pin] = max(times)
        needs = (
            (self._arrivals[pin][0] + setup - self._arrivals[clock][0], pin)
            for pin, clock, setup in self.checks
            if pin in self._arrivals and clock in self._arrivals
        )
        return sorted(needs, reverse=True)

    def trace(self, pin: str) -> list[dict[str, Any]]:
        """The pins on the longest way to one of `paths`, timed from the clock's buffer."""
        steps = []
        while pin:
            time, source = self._arrivals[pin]
            steps.append({"ns": time / 1000, "pin": pin})
            pin = source
        return steps[::-1]
