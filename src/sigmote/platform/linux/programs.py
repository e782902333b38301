"""The user's own program: a C file, a shell script, or a static program for the SoC."""

import struct
from pathlib import Path

from sigmote.errors import InputError
from sigmote.platform.linux import build
from sigmote.platform.linux.kernels import Kernel

MAX_BYTES = 32 << 20
_MACHINES = {"arm": (1, 40), "riscv": (2, 243)}  # ELF's class and machine
_INTERPRETER = 3


def is_elf(data: bytes) -> bool:
    return data.startswith(b"\x7fELF")


def load(kernel: Kernel, path: Path, output: Path) -> bytes:
    """What the guest will run. It is left at `output` too, for the profile."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MiB; strip it")
    if path.suffix == ".c":
        build.program(kernel, path, output)
        return output.read_bytes()
    if is_elf(data):
        _check_elf(kernel, path, data)
    elif path.suffix == ".sh" or data.startswith(b"#!"):
        # BusyBox has one shell, whichever the script's own first line names.
        data = b"#!/bin/sh\n" + data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    else:
        raise InputError(f"{path} is not a C file (.c), a shell script (.sh) or an ELF program")
    output.write_bytes(data)
    return data


def _check_elf(kernel: Kernel, path: Path, data: bytes) -> None:
    remedy = f"build it with `{kernel.target.triple}-gcc -static`, or give its C file"
    wide = data[4:5] == b"\2"
    try:
        if (data[4], *struct.unpack_from("<H", data, 18)) != _MACHINES[kernel.target.arch]:
            raise InputError(f"{path} is for another processor than {kernel.target.soc}; {remedy}")
        start, size, count = struct.unpack_from("<32xQ14xHH" if wide else "<28xI10xHH", data)
        kinds = [struct.unpack_from("<I", data, start + size * each)[0] for each in range(count)]
    except (struct.error, IndexError, OverflowError):
        raise InputError(f"{path} is cut short or damaged; {remedy}") from None
    if _INTERPRETER in kinds:
        raise InputError(f"{path} needs shared libraries, and the guest has none; {remedy}")
