"""The FPGAs that a core can be routed for, and what each holds."""

import re
from dataclasses import dataclass

from sigmote.errors import InputError

RESOURCES = "lut", "ff", "dsp", "bram"

# A package, then the resources. A block RAM has 36 Kbit in the 7 series, and 18 in the ECP5.
_DIES = {
    "XC7A50T": ("csg324", 32_600, 65_200, 120, 75),
    "XC7A100T": ("csg324", 63_400, 126_800, 240, 135),
    "XC7A200T": ("fbg484", 134_600, 269_200, 740, 365),
    "XC7Z010": ("clg400", 17_600, 35_200, 80, 60),
    "XC7Z020": ("clg400", 53_200, 106_400, 220, 140),
    "LFE5U-12F": ("CABGA256", 12_144, 12_144, 28, 32),
    "LFE5U-25F": ("CABGA256", 24_288, 24_288, 28, 56),
    "LFE5U-45F": ("CABGA381", 43_848, 43_848, 72, 108),
    "LFE5U-85F": ("CABGA381", 83_640, 83_640, 156, 208),
}
NAMES = tuple(_DIES)
_ECP5 = re.compile(r"LFE5U(M|M5G)?-(\d\d)F(?:-([678])(?:(BG|MG|TG)(\d{3})[CI]?)?)?")
_ECP5_PACKAGES = {"BG": "CABGA", "MG": "CSFBGA", "TG": "TQFP"}


@dataclass(frozen=True)
class Part:
    name: str
    available: dict[str, int]
    options: tuple[str, ...]  # that name it to nextpnr

    @property
    def xilinx(self) -> bool:
        return self.name.startswith("XC7")


def find(name: str) -> Part:
    """By the die's name, or by the whole order code. An ECP5's grade is the slowest by default."""
    code = name.strip().upper()
    ecp5 = _ECP5.fullmatch(code)
    xilinx = re.match(r"XC7(A\d+T|Z\d+)", code)
    die = f"LFE5U-{ecp5[2]}F" if ecp5 else xilinx[0] if xilinx else ""
    if die not in _DIES:
        raise InputError(f"there is no part {name!r}; choose one of {', '.join(NAMES)}")
    package, *counts = _DIES[die]
    available = dict(zip(RESOURCES, counts, strict=True))
    if not ecp5:  # nextpnr has one set of delays for all grades, and a core needs no pins.
        return Part(die, available, ("--device", f"{die.lower()}{package}-1"))
    kind, size, grade, style, balls = ecp5.groups()
    package = f"{_ECP5_PACKAGES[style]}{balls}" if style else package
    device = f"--u{kind.lower()}-{size}k" if kind else f"--{size}k"
    grade = grade or ("8" if kind == "M5G" else "6")
    return Part(code, available, (device, "--package", package, "--speed", grade))
