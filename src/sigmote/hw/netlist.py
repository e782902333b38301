"""Yosys's netlists of a design and of the units inside it, each cached by its sources."""

import json
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from sigmote._core import toolchain
from sigmote.errors import SigmoteError
from sigmote.hw import cores, tools
from sigmote.hw.design import Design

_WRITE = """setattr -unset src -unset hdlname
select {top}
write_rtlil -selected netlist.il
"""


@dataclass(frozen=True)
class Recipe:
    name: str  # changes with the files
    script: str  # maps the module `{top}`
    files: tuple[Path, ...] = ()  # that the script reads


@dataclass(frozen=True)
class Netlist:
    name: str
    key: str
    text: str  # RTLIL: one module, named `key`, in which the units are cells named by their keys
    units: tuple["Netlist", ...]  # one for each instance
    folder: Path  # where the recipe ran

    def own_cells(self) -> Counter[str]:
        found = Counter(re.findall(r"^  cell \\(\S+)", self.text, re.MULTILINE))
        for unit in self.units:
            found.pop(unit.key, None)
        return found

    def cells(self) -> Counter[str]:
        return sum((unit.cells() for unit in self.units), self.own_cells())

    def walk(self) -> Iterator["Netlist"]:
        yield self
        for unit in self.units:
            yield from unit.walk()


def stage(design: Design, folder: Path) -> Design:
    """Copy the sources to where Yosys runs: its scripts cannot hold a path with a space."""
    for file in (*design.sources, *design.headers):
        shutil.copyfile(file, folder / file.name)
    return replace(
        design,
        files=tuple(Path(file.name) for file in design.sources),
        headers=tuple(Path(file.name) for file in design.headers),
    )


def read_command(staged: Design, blackboxes: Sequence[str] = ()) -> str:
    words = ["read_slang -j 1 --unroll-limit 100000 -I .", *map(str, staged.files)]
    words += [f"--top {staged.top}", *(f"--blackboxed-module {each}" for each in blackboxes)]
    return " ".join(words + [f"-G {name}={value}" for name, value in staged.parameters.items()])


def run_yosys(folder: Path, script: str) -> str:
    """Run a script in `folder` and return its log."""
    (folder / "script.ys").write_text(script)
    command: list[str | Path] = [tools.yosys(), "-q", "-l", "yosys.log", "script.ys"]
    ended = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    log = (folder / "yosys.log").read_text(errors="replace")
    if ended.returncode:
        said = log[-2000:] + ended.stderr.decode(errors="replace")[-2000:]
        raise SigmoteError(f"Yosys failed on {folder / 'script.ys'}:\n{said}")
    return log


def _overrides(unit: Design, lines: str) -> dict[str, int]:
    """An instance's parameters, without the local ones that Yosys lists among them."""
    source = next(file for file in unit.files if file.stem == unit.top).read_text()
    found = {}
    for name, value in re.findall(r"parameter (?:signed )?\\(\w+) (\S+)", lines):
        if re.search(rf"^\s*(?:module .*)?parameter\b[^=;]*\b{name}\s*=", source, re.MULTILINE):
            found[name] = int(value.partition("'")[2], 2) if "'" in value else int(value)
    return found


def synthesize(name: str, design: Design, recipe: Recipe, units: Sequence[str] = ()) -> Netlist:
    """Map a design. Each unit is mapped alone, once for all its instances."""
    inside = {cores.find(unit).load().top: unit for unit in units}
    script = (recipe.script + _WRITE).format(top=design.top)
    key = f"{design.top}-{recipe.name}-{design.digest(tools.YOSYS, script, sorted(inside))}"

    instance = re.compile(
        rf"^(  cell \\({'|'.join(inside)}) (\S+)\n)((?:    parameter .*\n)*)", re.MULTILINE
    )

    def build(folder: Path) -> None:
        read, settings = read_command(stage(design, folder), list(inside)), {}
        for file in recipe.files:
            (folder / file.name).symlink_to(file)
        if inside:  # Yosys cannot map around a black box that has parameters.
            run_yosys(folder, f"{read}\nwrite_rtlil whole.il\n")
            whole = (folder / "whole.il").read_text()
            settings = {found[3]: found[4] for found in instance.finditer(whole)}
            (folder / "whole.il").write_text(instance.sub(r"\1", whole))
            read = "read_rtlil whole.il"
        (folder / "instances.json").write_text(json.dumps(settings))
        run_yosys(folder, f"{read}\n{script}")

    folder = toolchain.cached(f"hw-netlist-{key}", build)
    settings = json.loads((folder / "instances.json").read_text())
    instances: list[Netlist] = []

    @cache
    def unit(top: str, lines: str) -> Netlist:
        core = cores.find(inside[top])
        chosen = core.load(**_overrides(core.load(), lines))
        return synthesize(inside[top], chosen, recipe, core.units)

    def link(found: re.Match[str]) -> str:
        instances.append(unit(found[2], settings[found[3]]))
        return f"  cell \\{instances[-1].key} {found[3]}\n"

    text = instance.sub(link, (folder / "netlist.il").read_text())
    text = text.replace(f"module \\{design.top}\n", f"module \\{key}\n", 1)
    return Netlist(name, key, text, tuple(instances), folder)
