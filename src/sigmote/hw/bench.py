"""For cocotb test benches, inside the simulator: the clock, the reset and the results."""

import json
import os
from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge

PERIOD_NS = 4


async def start(dut: Any) -> None:
    """Start the clock and reset the core. Give its other inputs their values first."""
    dut.rst_ni.value = 0
    Clock(dut.clk_i, PERIOD_NS, "ns", impl="gpi").start()
    await reset(dut)


async def reset(dut: Any) -> None:
    dut.rst_ni.value = 0
    await ClockCycles(dut.clk_i, 3)
    await FallingEdge(dut.clk_i)
    dut.rst_ni.value = 1
    await RisingEdge(dut.clk_i)


def cycle() -> int:
    """The time, in cycles. Only differences mean anything."""
    return int(get_sim_time("ns") // PERIOD_NS)


def record(name: str, value: object, section: str = "cycles") -> None:
    """Hand a figure to whoever runs the simulation."""
    with Path(os.environ["SIGMOTE_HW_RECORDS"]).open("a") as file:
        print(json.dumps([section, name, value]), file=file)
