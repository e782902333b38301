"""A design's files and parameters, read from the FuseSoC core files in rtl/."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sigmote._core import extras
from sigmote.errors import InputError


def root() -> Path:
    """The checkout's rtl/, or the copy that the wheel carries."""
    packaged = Path(__file__).with_name("rtl")
    return packaged if packaged.is_dir() else Path(__file__).parents[3] / "rtl"


def roots() -> list[Path]:
    """Where the core files are: ours, and that of the SoC's processor, which PyPI brings."""
    extras.require("hardware", "work on a core")
    return [root(), Path(import_module("pythondata_cpu_picorv32").data_location)]


@dataclass(frozen=True)
class Design:
    name: str
    folder: Path
    top: str
    files: tuple[Path, ...]  # in the order of compilation; Verilator's .vlt files among them
    headers: tuple[Path, ...] = ()
    parameters: Mapping[str, int] = field(default_factory=dict)

    def wrapped(self, top: str, *files: Path, **parameters: int) -> "Design":
        """The same sources, and any more, under another top with its own parameters."""
        more = tuple(file.absolute() for file in files)
        return replace(self, top=top, files=self.files + more, parameters=parameters)

    @property
    def sources(self) -> list[Path]:
        return [file for file in self.files if file.suffix != ".vlt"]

    @property
    def includes(self) -> list[Path]:
        return sorted({header.parent for header in self.headers})

    def digest(self, *more: object) -> str:
        """Changes with every input of a build, and not with where the checkout is."""
        parts = [self.top, sorted(self.parameters.items()), *more]
        parts += [(file.name, file.read_bytes()) for file in self.files + self.headers]
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _short(vlnv: str) -> str:
    return vlnv.split(":")[2]


@cache
def descriptions() -> dict[str, tuple[Path, dict[str, Any]]]:
    """Each core file's folder and content, by the core's short name."""
    ours, processor = roots()
    import yaml

    found = {}
    for file in *sorted(ours.glob("*/*.core")), processor / "picorv32.core":
        content = yaml.safe_load(file.read_text())
        found[_short(content["name"])] = file.parent, content
    return found


def _describe(name: str) -> tuple[Path, dict[str, Any]]:
    if name not in descriptions():
        raise InputError(f"no core file names {name!r}; they name {', '.join(descriptions())}")
    return descriptions()[name]


def defaults(name: str) -> dict[str, int]:
    declared = _describe(name)[1].get("parameters", {})
    return {key: int(each["default"]) for key, each in declared.items() if "default" in each}


def _collect(name: str, seen: set[str], files: list[Path], headers: list[Path]) -> None:
    if name in seen:
        return
    seen.add(name)
    folder, content = _describe(name)
    filesets = [content["filesets"][each] for each in content["targets"]["default"]["filesets"]]
    for fileset in filesets:
        for dependency in fileset.get("depend", ()):
            _collect(_short(dependency), seen, files, headers)
    for fileset in filesets:
        for entry in fileset.get("files", ()):
            [(path, options)] = (entry if isinstance(entry, dict) else {entry: {}}).items()
            (headers if options.get("is_include_file") else files).append(folder / path)


def load(name: str, /, **parameters: int) -> Design:
    """The default target of the core `sigmote:rtl:NAME`, with all that it depends on."""
    files: list[Path] = []
    headers: list[Path] = []
    _collect(name, set(), files, headers)
    folder, content = _describe(name)
    top = content["targets"]["default"].get("toplevel", name)
    usual = defaults(name)
    changed = {key: value for key, value in parameters.items() if usual.get(key) != value}
    return Design(name, folder, top, tuple(files), tuple(headers), changed)
