"""The cores that `sigmote hw` knows. A new one is a folder in rtl/ and a line here."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sigmote.errors import InputError
from sigmote.hw import design


@dataclass(frozen=True)
class Core:
    source: str  # the name in its core file
    summary: str
    parameters: Mapping[str, int] = field(default_factory=dict)
    units: tuple[str, ...] = ()  # cores inside it that are synthesized and reported apart
    measure: str = "measure.py"
    quoted: str = ""  # a published area to show beside ours

    def load(self, **parameters: int) -> design.Design:
        return design.load(self.source, **{**self.parameters, **parameters})


CORES: dict[str, Core] = {
    "fifo": Core("common", "A queue for valid and ready streams"),
}


def find(name: str) -> Core:
    if name not in CORES:
        raise InputError(f"there is no core {name!r}; choose one of {', '.join(CORES)}")
    return CORES[name]
