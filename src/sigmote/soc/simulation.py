"""Runs rtl/soc under Verilator, from power-on until its program ends."""

import secrets
import signal
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sigmote.errors import SigmoteError
from sigmote.hw import design, simulate
from sigmote.soc import MAX_CYCLES, firmware
from sigmote.soc.chip import Chip

_BIT_CYCLES = 8  # A faster serial port than the board's, which spares the simulation.
_EXITED, _REFUSED = 2, 3

# In the order of platform/soc/admit.h.
REFUSALS = {
    "no_image": "the flash holds no image; sign the program first",
    "other_key": "the image has a key that this chip does not trust; sign it with the one it does",
    "too_old": "this chip has booted a later version; sign the image with a version as high",
    "changed": "the image is not as it was signed; sign it again",
    "not_burnt": "the rollback counter could not be raised; reset the chip",
}


@dataclass(frozen=True)
class Run:
    outcome: str  # "exited", "fault", "unfinished" or a key of REFUSALS
    booted: bool
    status: int | None  # the program's, if it exited
    console: str
    cycles: int
    boot_cycles: int
    # Of `main`, or between `board_begin` and `board_end`
    program_cycles: int
    asleep_cycles: int
    instructions: int
    seed: int

    def check(self) -> None:
        """Raises unless the image booted, and its program ended well."""
        if self.outcome in REFUSALS:
            raise SigmoteError(f"the boot ROM refused: {REFUSALS[self.outcome]}")
        if self.outcome == "fault":
            raise SigmoteError(
                f"the processor stopped in cycle {self.cycles:,}, at an access or an instruction "
                "that this chip lacks",
                "check the program's addresses, their alignment, and that it is RV32IMC",
            )
        if self.outcome == "unfinished":
            raise SigmoteError(f"the chip still ran after {self.cycles:,} cycles", "allow it more")
        if self.status:
            raise SigmoteError(f"the program ended with status {self.status}", "see its output")


def _result(report: str, console: bytes, seed: int) -> Run:
    status, fault, cycles, boot, measured, asleep, instructions = map(
        int, report.splitlines()[-1].split()
    )
    phase, code = status >> 8 & 3, status & 0xFF
    booted = cycles > boot
    outcome = "fault" if fault else "exited" if phase == _EXITED else "unfinished"
    if phase == _REFUSED and not booted:
        outcome = list(REFUSALS)[code - 1]
    ended, text = code if outcome == "exited" else None, console.decode(errors="replace")
    return Run(outcome, booted, ended, text, cycles, boot, measured, asleep, instructions, seed)


def run(
    image: bytes,
    chip: Chip,
    serial: bytes = b"",
    *,
    max_cycles: int = MAX_CYCLES,
    seed: int | None = None,
    trace: Path | None = None,
    heard: Callable[[str], None] = lambda line: None,
) -> Run:
    """Changes `chip` as the run does. The program reads `serial`, and `heard` gets its lines."""
    soc = design.load("soc", BitCycles=_BIT_CYCLES)
    program = simulate.harness(soc, soc.folder / "harness.cpp", trace=trace is not None)
    seed = secrets.randbits(63) if seed is None else seed
    command = list(map(str, (program, _BIT_CYCLES, max_cycles, seed, trace and trace.absolute())))
    with tempfile.TemporaryDirectory(prefix="sigmote-soc-") as name:
        folder, console = Path(name), bytearray()
        firmware.write_rom(folder)
        chip.write_memories(folder, image)
        (folder / "serial").write_bytes(serial)
        with (folder / "serial").open("rb") as typed:
            pipe = subprocess.PIPE
            bench = subprocess.Popen(command, cwd=folder, stdin=typed, stdout=pipe, stderr=pipe)
        try:
            for line in bench.stdout or ():
                console += line
                heard(line.decode(errors="replace").rstrip("\r\n"))
        except BaseException:
            bench.send_signal(signal.SIGINT)
            raise
        finally:
            report = bench.communicate()[1].decode(errors="replace")
            if not bench.returncode:
                chip.read_memories(folder)
    if bench.returncode:
        raise SigmoteError(f"the simulator failed with status {bench.returncode}: {report[-2000:]}")
    return _result(report, bytes(console), seed)
