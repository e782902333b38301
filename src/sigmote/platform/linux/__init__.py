"""The platform's Linux guests: what to boot for a design and its jobs.

See docs/hardware/models.md.
"""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from sigmote.errors import InputError
from sigmote.platform import sources
from sigmote.platform.design import Design
from sigmote.platform.firmware import build as firmware_build
from sigmote.platform.jobs import Guest, Job
from sigmote.platform.linux import build, devicetree, initramfs, kernels, programs, workloads

STAGES = ("other", "setup", "encode", "hash", "cipher", "sign", "verify")
"""In the order of `sigmote_stage`."""

PAPER_FUNCTIONS = {
    "SetupContractData": ("setup_contract_data",),
    "createTransaction": ("create_transaction",),
    "buildkeyAddress": ("build_address",),
    "sha256": ("sha256_data",),
    "sha512": ("sha512_data",),
    "keccak_256": ("keccak256_data",),
    "ecdsa_sign_digest": ("ecdsa_sign_digest",),
    "init_rfc6979": ("init_rfc6979",),
    "scalar_multiply": ("scalar_multiply",),
    "bn_inverse": ("bn_inverse",),
}

# Parts of Debian's kernel that take long to start, and that nothing here uses.
_UNUSED = (
    *("tracer_init_tracefs", "trace_eval_init", "init_kprobe_trace", "init_ima", "init_evm"),
    *("load_system_certificate_list", "slab_sysfs_init", "pty_init"),
)
# Revision r3p0, as in the Zynq-7000. Linux refuses the global timer of QEMU's own r0p0.
_PROCESSOR = {"cortex-a9": ("-global", "cortex-a9-arm-cpu.midr=0x413fc090")}
# An interrupt costs about so many instructions, beside the design's own wake-up time.
_INTERRUPT_INSTRUCTIONS = 6000


def fingerprint() -> str:
    return firmware_build.fingerprint(
        (*build.SOURCES, "platform/linux", str(Path(__file__).parent))
    )


def prepare(design: Design, jobs: Sequence[Job], folder: Path) -> Guest:
    if any(x.model == "signer" for x in design.accelerators) and not all(x.program for x in jobs):
        raise InputError(
            'Linux has no driver for the signer; use soc = "rv32", or your own program'
        )
    commands = {job: workloads.words(design, job) for job in jobs if not job.program}
    kernel = kernels.kernel(design.soc.name)
    files = {f"lib/{module.name}": module.read_bytes() for module in kernel.modules}
    files["sigmote.ko"] = build.driver(kernel).read_bytes()
    files["bin/busybox"] = (kernel.folder / "busybox").read_bytes()
    files["bin/measure"] = (build.runtime(kernel) / "measure").read_bytes()
    symbols = [build.workload(kernel)] if commands else []
    if symbols:
        files["bin/workload"] = symbols[0].read_bytes()
    paths = dict.fromkeys(job.program for job in jobs if job.program)
    for number, path in enumerate(paths):
        name, copy = f"work/program{number}", folder / f"program{number}"
        files[name] = programs.load(kernel, Path(path), copy)
        symbols = symbols or [copy] * programs.is_elf(files[name])
        for job in (each for each in jobs if each.program == path):
            commands[job] = ["measure", str(job.repeat), f"/{name}", *job.arguments]
    files["init"] = (sources() / "linux/init").read_bytes()
    files["jobs"] = _script(design, jobs, commands).encode(errors="surrogateescape")

    settings = [f"console={kernel.target.console}", "quiet", "panic=-1", "lpj=100000", "lsm="]
    settings += [f"initcall_blacklist={','.join(_UNUSED)}", "norandmaps"]
    settings += ["cryptomgr.notests"]  # platform/linux/self_test.sh runs them.
    return Guest(
        arguments=[
            *("-kernel", kernel.image, "-append", " ".join(settings)),
            *_PROCESSOR.get(design.soc.name, ()),
            *("-dtb", devicetree.compile_to(folder / "design.dtb", design)),
            *("-initrd", initramfs.write(folder / "initramfs", files)),
        ],
        stages=STAGES,
        symbols=symbols,
        check=workloads.check,
    )


def _script(design: Design, jobs: Sequence[Job], commands: dict[Job, list[str]]) -> str:
    """/init reads this, and has the function `choose`."""
    limit_us = design.cpu.wake_us + _INTERRUPT_INSTRUCTIONS * design.instruction_ns / 1000
    lines = [f"export SIGMOTE_CONTROL={design.soc.base:#x}"]
    for each in design.accelerators:
        lines.append(
            f"export SIGMOTE_SLOT_{re.sub(r'[^A-Za-z0-9]', '_', each.name)}={each.address}"
        )
    lines += ["load_modules", f"choose poll_limit_us {round(limit_us)}"]
    chosen = {"wait": "adaptive", "sink": "0"}
    for job in jobs:
        wanted = {"wait": job.wait, "sink": str(int(job.offload == "sink"))}
        lines += [f"choose {key} {value}" for key, value in wanted.items() if value != chosen[key]]
        chosen = wanted
        if any("\0" in word for word in commands[job]):
            raise InputError("an argument of a program cannot hold a zero byte")
        lines.append(shlex.join(commands[job]))
    return "\n".join(lines) + "\n"
