"""One boot of a design: QEMU with the bridge, the SystemC process, and what they report."""

import os
import re
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from sigmote.errors import SigmoteError
from sigmote.platform import build, power, profiles
from sigmote.platform.accelerators import BLOCK_BYTES, Accelerator
from sigmote.platform.design import Design
from sigmote.platform.jobs import Guest, Job
from sigmote.platform.results import Result
from sigmote.platform.socs import RAM_MIB

TIMEOUT_S = 600
_STAGES = 64
_BUFFER_BYTES = 0x8000
_MAX_OUTPUT_BYTES = 64 << 20
_MAX_LOG_BYTES = 1 << 20
_QUOTED_LINES = 25
_FIRMWARE_BANNER = re.compile(r"\A\s*OpenSBI v.*?Boot HART MEDELEG[^\n]*\n", re.S)
_HEADER = struct.Struct("<III")


class _Frame(IntEnum):
    """As in platform/models/core/control.h."""

    BEGIN = 0
    END = 1
    OUTPUT = 2
    CALL = 3
    EXIT = 4


@dataclass
class _Point:
    begun: Sequence[int]
    spent: Sequence[int] = ()
    status: int = 0
    output: bytearray = field(default_factory=bytearray)


def guest_module(design: Design) -> ModuleType:
    """It has `prepare`, `fingerprint` and `PAPER_FUNCTIONS`."""
    return import_module(f"sigmote.platform.{'linux' if design.soc.linux else 'bare_metal'}")


def simulate(
    design: Design,
    jobs: Sequence[Job],
    *,
    guest: Guest | None = None,
    profile: bool = False,
    timeout: float = TIMEOUT_S,
    progress: Callable[[int], None] = lambda done: None,
) -> list[Result]:
    """A result for each job. `timeout` is in seconds of the host, once everything is built."""
    build.qemu(design.soc)
    with tempfile.TemporaryDirectory(prefix="sigmote-") as name:
        folder = Path(name)
        guest = guest or guest_module(design).prepare(design, jobs, folder)
        (folder / "job.bin").write_bytes(guest.job)
        functions = profiles.prepare(guest.symbols, folder) if profile else []
        try:
            with _running(design, guest, folder, profile) as host:
                points = _listen(host, guest, timeout, progress)
            _check(points, jobs)
        except _GuestError as error:
            raise SigmoteError(f"{design.name}: {error}{_last_words(folder)}") from None
        console = _tail(folder / "console.log")
        shares = profiles.read(functions, folder) if profile else {}
        return [
            _result(design, guest, job, point, shares.get(index, []), console)
            for index, (job, point) in enumerate(zip(jobs, points, strict=True))
        ]


class _GuestError(Exception):
    pass


@contextmanager
def _running(design: Design, guest: Guest, folder: Path, profile: bool) -> Iterator[socket.socket]:
    with ExitStack() as until_the_end:
        host, host_end = socket.socketpair()
        until_the_end.enter_context(host)
        # Each end is closed here once its process has it, so that an exit is seen as one.
        with host_end, ExitStack() as until_started:
            qemu_end, models_end = map(until_started.enter_context, socket.socketpair())
            shared = os.memfd_create("sigmote")
            until_started.callback(os.close, shared)
            log = until_started.enter_context((folder / "simulator.log").open("wb"))
            for_models = models_end.fileno(), shared, host_end.fileno()
            for_qemu = qemu_end.fileno(), shared
            for command, files in (
                (_models_command(design, *for_models), for_models),
                (_qemu_command(design, guest, profile, *for_qemu), for_qemu),
            ):
                process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env={**os.environ, "SYSTEMC_DISABLE_COPYRIGHT_MESSAGE": "1"},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=files,
                )
                until_the_end.callback(process.wait)
                until_the_end.callback(process.kill)
        yield host


def _pairs(values: dict[str, Any]) -> list[str]:
    return [f"{key}={value}" for key, value in values.items()]


def _models_command(design: Design, link: int, shared: int, host: int) -> list[str | Path]:
    given = {"link": link, "shared": shared, "host": host, "wake_us": design.cpu.wake_us}
    given |= {"ram": design.soc.ram, "ram_bytes": RAM_MIB << 20}
    command: list[str | Path] = [build.process(), *_pairs(given)]
    for each in design.accelerators:
        command += ["--model", each.name, build.model(each), *_pairs(_parameters(design, each))]
    return command


def _parameters(design: Design, accelerator: Accelerator) -> dict[str, float]:
    numbers = {name: number for number, name in enumerate(BLOCK_BYTES)}
    return {
        **accelerator.parameters,
        **{f"cycles.{numbers[name]}": cycles for name, cycles in accelerator.cycles.items()},
        "mhz": accelerator.mhz,
        "buffer_blocks": accelerator.buffer_blocks,
        "read_ns": accelerator.read_ns,
        "write_ns": accelerator.write_ns,
        "dma_latency_ns": design.bus.dma_latency_ns,
    }


def _qemu_command(
    design: Design, guest: Guest, profile: bool, link: int, shared: int
) -> list[str | Path]:
    soc = design.soc
    bridge = {
        "file": str(build.bridge()).replace(",", ",,"),
        "link": link,
        "shared": shared,
        "base": soc.base,
        "slots": len(design.accelerators) + 1,
        "controller": soc.interrupt_controller,
        "irq": soc.first_irq,
        "cores": design.cpu.cores,
        "shift": design.shift,
        "instruction_fs": round(design.instruction_ns * 1e6),
        "profile": int(profile),
    }
    return [
        *build.qemu(soc),
        *("-M", soc.machine, "-m", str(RAM_MIB), "-smp", str(design.cpu.cores)),
        *("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none"),
        *("-audiodev", "none,id=silence", "-global", "pl041.audiodev=silence")
        * (soc.machine == "vexpress-a9"),
        *("-icount", f"shift={design.shift},sleep=off", "-seed", "1"),
        *("-rtc", "base=2020-01-01,clock=vm", "-serial", "file:console.log"),
        *("-plugin", ",".join(_pairs(bridge))),
        *guest.arguments,
    ]


def _receive(host: socket.socket, deadline: float, timeout: float, size: int) -> bytes:
    data = b""
    while len(data) < size:
        host.settimeout(max(deadline - time.monotonic(), 0.001))
        try:
            part = host.recv(size - len(data))
            if time.monotonic() > deadline:
                raise TimeoutError
        except TimeoutError:
            raise _GuestError(
                f"the simulation was stopped after {timeout:g} s; raise `timeout=` if it is "
                "only slow"
            ) from None
        if not part:
            raise _GuestError("the simulation ended before the guest had finished")
        data += part
    return data


def _listen(
    host: socket.socket, guest: Guest, timeout: float, progress: Callable[[int], None]
) -> list[_Point]:
    receive = partial(_receive, host, time.monotonic() + timeout, timeout)
    points: list[_Point] = []
    while True:
        kind, value, size = _HEADER.unpack(receive(_HEADER.size))
        data = receive(size)
        if kind == _Frame.EXIT:
            if value and not any(point.status for point in points):
                raise _GuestError(f"the guest gave up, with status {value}")
            return points
        if kind == _Frame.CALL:
            reply = guest.serve(data)
            if len(reply) > _BUFFER_BYTES:
                raise _GuestError(f"a reply to the guest is over {_BUFFER_BYTES} bytes")
            host.sendall(struct.pack("<I", len(reply)) + reply)
        elif kind == _Frame.BEGIN:
            points.append(_Point(memoryview(data).cast("Q").tolist()))
        elif not points:
            raise _GuestError(f"the guest wrote to {_Frame(kind).name} before BEGIN")
        elif kind == _Frame.END:
            totals = zip(memoryview(data).cast("Q").tolist(), points[-1].begun, strict=True)
            points[-1].spent, points[-1].status = [end - begin for end, begin in totals], value
            progress(len(points))
        else:
            points[-1].output += data
            if len(points[-1].output) > _MAX_OUTPUT_BYTES:
                raise _GuestError(f"a job's output is over {_MAX_OUTPUT_BYTES} bytes")


def _check(points: Sequence[_Point], jobs: Sequence[Job]) -> None:
    for job, point in zip(jobs, points, strict=False):
        if point.status:
            raise _GuestError(f"the workload {job.workload} failed, with status {point.status}")
    finished = sum(bool(point.spent) for point in points)
    if not finished == len(points) == len(jobs):
        raise _GuestError(f"the guest finished {finished} points for {len(jobs)} jobs")


def _tail(path: Path) -> str:
    if not path.exists():
        return ""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _MAX_LOG_BYTES, 0))
        text = file.read().decode(errors="replace").replace("\r", "")
    return _FIRMWARE_BANNER.sub("", text, count=1)


def _last_words(folder: Path) -> str:
    logs = {"The console": "console.log", "The simulator": "simulator.log"}
    tails = {who: _tail(folder / log).strip().splitlines() for who, log in logs.items()}
    return "".join(
        f"\n{who} said:\n" + "\n".join(lines[-_QUOTED_LINES:])
        for who, lines in tails.items()
        if lines
    )


def _result(
    design: Design, guest: Guest, job: Job, point: _Point, shares: list[Any], console: str
) -> Result:
    instructions, stall_ps, register_bytes, dma_bytes, interrupts, *times_ps = (
        count / job.repeat for count in point.spent
    )
    stages: dict[str, float] = {}
    for index, ps in enumerate(times_ps[:_STAGES]):
        if ps:
            name = guest.stages[index] if index < len(guest.stages) else f"stage {index}"
            stages[name] = stages.get(name, 0) + ps / 1000
    names = (each.name for each in design.accelerators)
    activity = power.Activity(
        total_ns=sum(stages.values()),
        running_ns=instructions * design.instruction_ns,
        stall_ns=stall_ps / 1000,
        bus_bytes=register_bytes + dma_bytes,
        busy_ns={name: ps / 1000 for name, ps in zip(names, times_ps[_STAGES:], strict=True)},
    )
    energy = power.energy_uj(design, activity)
    breakdown = {name: round(ns) for name, ns in stages.items()}
    return Result(
        job,
        virtual_ns=sum(breakdown.values()),
        breakdown=breakdown,
        energy_uj=sum(energy.values()),
        energy_breakdown_uj=energy,
        bus_bytes=_tidy(activity.bus_bytes),
        dma_bytes=_tidy(dma_bytes),
        interrupts=_tidy(interrupts),
        instructions=_tidy(instructions),
        stall_ns=round(activity.stall_ns),
        idle_ns=max(round(activity.total_ns - activity.running_ns - activity.stall_ns), 0),
        busy_ns={name: round(ns) for name, ns in activity.busy_ns.items()},
        output=bytes(point.output),
        details=guest.check(job, bytes(point.output)),
        profile=shares,
        console=console,
    )


def _tidy(count: float) -> float:
    return int(count) if count.is_integer() else count
