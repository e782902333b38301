"""From a job to platform/guest/workload, which runs it, and back from its output."""

import struct
from dataclasses import dataclass
from typing import Any

from sigmote.errors import InputError
from sigmote.platform import jobs
from sigmote.platform.design import Design
from sigmote.platform.fields import choice
from sigmote.platform.jobs import Job

FUNCTIONS = (*jobs.HASHES, "aes-ecb", "aes-cbc", "aes-ctr", "ecpm", "aes-gcm")
"""In the order of `sigmote_linux_function`."""

TRANSACTIONS = ("ethereum", "sawtooth", "fabric")
_MAX_KERNEL_GCM = 60 << 10  # What one socket takes before it must be read.
_BREAK_EVEN = struct.Struct(f"<{len(FUNCTIONS)}I")
_NEVER, _UNMEASURED = 2**32 - 1, 2**32 - 2


@dataclass(frozen=True)
class Plan:
    """A job, with its defaults filled in and its combination checked."""

    software: str
    offload: str
    algorithm: str
    chunk: int


def plan(job: Job) -> Plan:
    software = job.software
    if software == "paper" and job.workload not in TRANSACTIONS:
        software = "openssl"  # Leonardi's baseline
    if job.workload in TRANSACTIONS:
        known = ("tuned",) if job.workload == "fabric" else ("tuned", "paper")
        choice(f"the software for {job.workload}", software, known)
    # Only the SDK weighs the choice. Other software runs alone until it is told otherwise.
    offload = "never" if job.offload == "auto" and software != "tuned" else job.offload
    if software == "openssl" and offload != "never":
        raise InputError("OpenSSL uses no accelerator; choose the software `tuned` or `kernel`")
    found = Plan(software, offload, jobs.algorithm_of(job), _chunk(job))
    if found.algorithm == "keccak256" and software != "tuned" and offload in ("never", "ecpm"):
        raise InputError(f"the software `{software}` has no keccak256; choose sha3-256")
    gcm = found.algorithm.endswith("gcm")
    if software in ("kernel", "sockets") and gcm and not 0 < job.payload <= _MAX_KERNEL_GCM:
        raise InputError(f"GCM through the Crypto API takes 1 to {_MAX_KERNEL_GCM} bytes")
    return found


def _chunk(job: Job) -> int:
    chunk = 0
    for argument in job.arguments:
        name, _, value = argument.partition("=")
        chunk = int(value) if value.isdecimal() and len(value) < 9 else 0
        if name != "chunk" or job.software != "kernel" or chunk == 0 or chunk % 16:
            raise InputError(
                f"the workload {job.workload} does not take {argument!r:.60}; its one argument is "
                "chunk=BYTES, a multiple of 16, with the software `kernel`"
            )
    return chunk


def words(design: Design, job: Job) -> list[str]:
    chosen = plan(job)
    if chosen.offload == "sink" and not design.accelerators:
        raise InputError(f"{design.name} has no accelerator, so there is no driver to time")
    if chosen.offload == "sink" and job.workload in TRANSACTIONS:
        raise InputError("the sink leaves no signature to encode; use it for hash or aes")
    offload = "always" if chosen.offload == "sink" else chosen.offload
    family, _, mode = chosen.algorithm.partition("-")
    algorithm = {"aes": f"aes-128-{mode}", "aes256": f"aes-256-{mode}"}.get(
        family, chosen.algorithm
    )
    numbers = map(str, (job.payload, job.repeat, chosen.chunk))
    from sigmote.platform import checks  # It loads many libraries, which `--help` does without.

    context = checks.context(job)
    return ["workload", job.workload, chosen.software, offload, algorithm, *numbers, context]


def check(job: Job, output: bytes) -> dict[str, Any]:
    """The output starts with the provider's break-even sizes."""
    if job.workload == "program":
        return {}
    if job.offload == "sink":
        return {"checked": False}
    from sigmote.platform import checks

    checks.verify(job, output[_BREAK_EVEN.size :])
    if plan(job).offload != "auto":
        return {"checked": True}
    sizes = zip(FUNCTIONS, _BREAK_EVEN.unpack_from(output), strict=True)
    measured = {
        name: None if size == _NEVER else size for name, size in sizes if size != _UNMEASURED
    }
    return {"checked": True, "break_even_bytes": measured}
