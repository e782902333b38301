"""Verilator and Yosys, fetched into the user's cache when first needed."""

import shutil
from pathlib import Path

from sigmote._core import conda, toolchain

VERILATOR = "5.052"
YOSYS = "0.69"


def _prefix(package: str, version: str) -> Path:
    def install(folder: Path) -> None:
        conda.install(folder / "env", f"{package} =={version}", extra="hardware")

    return toolchain.cached(f"{package}-{version}", install) / "env"


def verilator() -> Path:
    return _prefix("verilator", VERILATOR) / "bin/verilator"


def verilator_headers() -> Path:
    return _prefix("verilator", VERILATOR) / "share/verilator/include"


def yosys() -> Path:
    return _prefix("yosys", YOSYS) / "bin/yosys"


def compiler() -> list[str]:
    """The system's C++ compiler, so that models link with the system's SystemC."""
    found = toolchain.require("g++", "on Debian or Ubuntu, run: sudo apt-get install g++")
    return ["ccache", found] if shutil.which("ccache") else [found]
