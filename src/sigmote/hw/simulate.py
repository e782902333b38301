"""Lints a design, and runs it under cocotb or a C++ harness."""

import json
import os
import runpy
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from sigmote._core import toolchain
from sigmote.errors import SigmoteError
from sigmote.hw import cores, model, tools
from sigmote.hw.design import Design
from sigmote.hw.model import library

__all__ = ["cocotb", "harness", "library", "lint", "measure"]


def lint(design: Design) -> None:
    """Raises on any of Verilator's warnings."""
    toolchain.run([tools.verilator(), "--lint-only", "-Wall", *model.design_arguments(design)])


def harness(design: Design, *sources: Path, trace: bool = False, link: Sequence[str] = ()) -> Path:
    """A program from C++ sources that include "V<top>.h". VM_TRACE tells them of `trace`."""
    return model.program(library(design, trace=trace), sources, trace, *link)


def _cocotb_program(design: Design, trace: bool) -> Path:
    from cocotb_tools import config

    main = config.share_dir / "lib/verilator/verilator.cpp"
    link = f"-Wl,-rpath,{config.libs_dir}", f"-L{config.libs_dir}", "-lcocotbvpi_verilator"
    return model.program(library(design, trace=trace, vpi=True), [main], trace, *link)


def _cocotb_environment(design: Design, bench: Path, seed: int) -> dict[str, str]:
    from cocotb_tools import config
    from find_libpython import find_libpython

    libpython = find_libpython()
    if libpython is None:
        raise SigmoteError("cocotb needs libpython; run: sudo apt-get install python3-dev")
    return {
        "GPI_USERS": f"{libpython};{config.pygpi_entry_point()}",
        "PYGPI_PYTHON_BIN": sys.executable,
        "PYTHONPATH": os.pathsep.join([str(bench.parent), str(design.folder), *sys.path]),
        "TOPLEVEL_LANG": "verilog",
        "COCOTB_TOPLEVEL": design.top,
        "COCOTB_TEST_MODULES": bench.stem,
        "COCOTB_RANDOM_SEED": str(seed),
        "COCOTB_RESULTS_FILE": "results.xml",
        "COCOTB_TRUST_INERTIAL_WRITES": "1",
        "COCOTB_ANSI_OUTPUT": "0",
        "COCOTB_REWRITE_ASSERTION_FILES": "tb_*.py",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "SIGMOTE_HW_RECORDS": "records.jsonl",
    }


def _failure(results: Path) -> str | None:
    if not results.exists():
        return "the simulator stopped early"
    cases = list(ElementTree.parse(results).iter("testcase"))
    failed = [x for x in cases if x.find("failure") is not None or x.find("error") is not None]
    if failed:
        return f"{', '.join(case.attrib['name'] for case in failed)} failed"
    return None if any(case.find("skipped") is None for case in cases) else "no test ran"


def cocotb(
    design: Design,
    bench: Path,
    tests: str | None = None,
    env: Mapping[str, str] | None = None,
    trace: Path | None = None,
    seed: int | None = None,
) -> dict[str, Any]:
    """Run the tests of a cocotb module whose names match `tests`, and return what they recorded.

    Registers without a reset start at random values. The same seed gives the same run.
    """
    seed = 1 if seed is None else seed
    command: list[str | Path] = [_cocotb_program(design, trace is not None)]
    command += ["+verilator+rand+reset+2", f"+verilator+seed+{seed % 0x7FFFFFFE + 1}"]
    if trace:
        command += ["--trace", "--trace-file", trace.absolute()]
    settings = os.environ | _cocotb_environment(design, bench.absolute(), seed) | dict(env or {})
    if tests:
        settings["COCOTB_TEST_FILTER"] = tests
    with tempfile.TemporaryDirectory(prefix="sigmote-hw-") as name:
        folder = Path(name)
        with (folder / "log").open("wb") as log:
            ended = subprocess.run(
                command, cwd=folder, env=settings, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        failure = _failure(folder / "results.xml")
        if failure or ended.returncode:
            tail = (folder / "log").read_text(errors="replace")[-12000:]
            cause = failure or f"exit status {ended.returncode}"
            raise SigmoteError(f"{bench.name} on {design.top}, seed {seed}: {cause}\n{tail}")
        recorded: dict[str, Any] = {}
        if (folder / "records.jsonl").exists():
            for line in (folder / "records.jsonl").read_text().splitlines():
                section, key, value = json.loads(line)
                recorded.setdefault(section, {})[key] = value
        return recorded


def measure(
    name: str, trace: Path | None = None, seed: int | None = None, /, **parameters: int
) -> dict[str, Any]:
    """Run a core's measure.py, which checks each result and counts its cycles."""
    core = cores.find(name)
    design = core.load(**parameters)
    script = design.folder / "measure.py"
    seed = secrets.randbits(31) if seed is None else seed
    if core.harness:
        sys.path.insert(0, str(design.folder))
        try:
            found = runpy.run_path(str(script))["measure"](design, trace, seed)
        finally:
            sys.path.remove(str(design.folder))
    else:
        found = cocotb(design, script, env={"SIGMOTE_HW_CORE": name}, trace=trace, seed=seed)
    return {"core": name, "seed": seed, **found}
