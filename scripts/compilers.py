"""Bring Go, Node.js and Rust from conda-forge where the machine's are missing or too old.

They build the nodes, the contracts and the peers, and fetch Mbed TLS. What is brought goes into the
cache, with a launcher in .venv/bin.
"""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from sigmote._core import conda, toolchain

LAUNCHERS = Path(sys.executable).parent


@dataclass(frozen=True)
class Compiler:
    package: str
    version: str
    programs: tuple[str, ...]
    version_flag: str
    least: tuple[int, int]
    environment: str = ""


COMPILERS = (
    Compiler("go-nocgo", "1.26", ("go", "gofmt"), "version", (1, 25), "CGO_ENABLED=1 CC=cc"),
    Compiler("nodejs", "22", ("node", "npm", "npx"), "--version", (18, 0)),
    Compiler("rust", "1.95", ("cargo", "rustc"), "--version", (1, 85)),
)


def serves(compiler: Compiler) -> bool:
    if all((LAUNCHERS / program).exists() for program in compiler.programs):
        return True
    if not all(map(shutil.which, compiler.programs)):
        return False
    command = [compiler.programs[0], compiler.version_flag]
    found = re.search(
        r"(\d+)\.(\d+)", subprocess.run(command, capture_output=True, text=True).stdout
    )
    return found is not None and (int(found[1]), int(found[2])) >= compiler.least


def bring(compiler: Compiler) -> None:
    folder = toolchain.cached(
        f"{compiler.package}-{compiler.version}",
        lambda prefix: conda.install(prefix, f"{compiler.package} {compiler.version}.*"),
    )
    programs = shlex.quote(str(folder / "bin"))
    for program in compiler.programs:
        launcher = LAUNCHERS / program
        command = f'{compiler.environment} exec {programs}/{program} "$@"'
        launcher.write_text(f"#!/bin/sh\nPATH={programs}:$PATH {command}\n")
        launcher.chmod(0o755)


if __name__ == "__main__":
    for each in COMPILERS:
        if not serves(each):
            bring(each)
