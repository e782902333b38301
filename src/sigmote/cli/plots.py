"""The --plot flag's file."""

import re
from pathlib import Path

from sigmote._core import outputs
from sigmote.errors import InputError

_PICTURE = re.compile(rb"\x89PNG|%PDF|<\?xml|<svg")


def check(plot: Path) -> None:
    if plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir():
        raise InputError("--plot takes a .png, .svg or .pdf file in a folder that exists")
    outputs.check(plot, _PICTURE)
