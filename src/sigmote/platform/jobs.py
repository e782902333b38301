"""What a guest is asked to do, and what the simulator needs to boot one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sigmote.errors import InputError, SigmoteError
from sigmote.platform.design import Design
from sigmote.platform.fields import choice

WORKLOADS = ("ethereum", "sawtooth", "fabric", "hash", "aes", "sensor", "firmware", "program")
SOFTWARE = ("tuned", "paper", "openssl", "kernel", "sockets")
OFFLOADS = ("auto", "always", "never", "ecpm", "sink")
WAITS = ("adaptive", "interrupt", "poll")
HASHES = (
    *(f"{sha}{bits}" for sha in ("sha", "sha3-") for bits in (224, 256, 384, 512)),
    "keccak256",
)
CIPHERS = tuple(
    f"aes{bits}-{mode}" for bits in ("", "256") for mode in ("ecb", "cbc", "ctr", "gcm")
)
MAX_PAYLOAD = 16 << 20
MAX_REPEAT = 10_000


@dataclass(frozen=True)
class Job:
    """One measured point."""

    workload: str
    payload: int = 32
    algorithm: str = ""
    software: str = "tuned"
    offload: str = "auto"
    wait: str = "adaptive"
    repeat: int = 1
    program: str = ""
    arguments: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        choice("the workload", self.workload, WORKLOADS)
        choice("the software", self.software, SOFTWARE)
        choice("the offload", self.offload, OFFLOADS)
        choice("the wait", self.wait, WAITS)
        if type(self.payload) is not int or not 0 <= self.payload <= MAX_PAYLOAD:
            raise InputError(f"a payload has 0 to {MAX_PAYLOAD} bytes, not {self.payload!r:.60}")
        if type(self.repeat) is not int or not 1 <= self.repeat <= MAX_REPEAT:
            raise InputError(f"repeat is from 1 to {MAX_REPEAT}, not {self.repeat!r:.60}")
        if not isinstance(self.algorithm, str) or not isinstance(self.program, str):
            raise InputError("an algorithm or a program is given as text, in quotes")
        if (self.workload == "program") != bool(self.program):
            raise InputError("the workload `program` and a program's file go together; give both")
        if self.program and not Path(self.program).is_file():
            raise InputError(f"there is no program {self.program}; check the path")


def algorithm_of(job: Job) -> str:
    """The job's own, checked, or its workload's default."""
    if job.workload == "hash":
        return choice("the hash", job.algorithm or "sha256", HASHES)
    if job.workload != "aes":
        if job.algorithm:
            raise InputError(f"the workload {job.workload} takes no algorithm; leave it out")
        return "sha256"
    name = choice("the cipher", job.algorithm or "aes-cbc", CIPHERS)
    if name.endswith(("ecb", "cbc")) and job.payload % 16:
        raise InputError(f"{name} needs a payload that is a multiple of 16")
    return name


@dataclass(frozen=True)
class Boot:
    """Jobs that share one start of a design: the unit of caching and of a worker's work."""

    label: str
    design: Design
    jobs: Sequence[Job]


class Schedule(NamedTuple):
    """What a period holds beside its job, which runs between the second and the third."""

    waking_ns: float
    powering_ns: float
    radio_ns: float
    asleep_ns: float


def _no_details(job: Job, output: bytes) -> dict[str, Any]:
    return {}


def _no_service(request: bytes) -> bytes:
    raise SigmoteError("the guest wrote to CALL, but this workload serves no calls")


@dataclass(frozen=True)
class Guest:
    arguments: Sequence[str | Path]
    """For QEMU: the kernel, the device tree and so on."""
    job: bytes = b""
    """What the guest reads from the control device."""
    stages: Sequence[str] = ("other",)
    symbols: Sequence[Path] = ()
    """Static ELF files, for the profile."""
    check: Callable[[Job, bytes], dict[str, Any]] = _no_details
    """Raises if a job's output is wrong, and returns details for the result."""
    serve: Callable[[bytes], bytes] = _no_service
