"""The flags that `read`, `audit` and `demo` share, and their use of standard output."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sigmote.cli.settings import flag
from sigmote.errors import InputError

CHOICE = {
    "device": flag(
        list[str], "Only this device: its id or a key. May be repeated.", metavar="DEVICE"
    ),
    "decrypt_with": flag(
        list[Path], "The key that opens sealed rows. May be repeated.", metavar="FILE"
    ),
}
CSV = {"csv": flag(Path, "Write the ledger's rows as CSV; - prints them.", metavar="FILE")}
HTML = {"html": flag(Path, "Write a report with plots, as one page.", metavar="FILE")}


def printed(flags: Mapping[str, Any], **others: bool) -> dict[str, Any]:
    """The outputs named -, as settings of a session. `others` are flags that print too."""
    dashes = {name: sys.stdout for name in ("html", "csv") if str(flags.get(name)) == "-"}
    names = [*(f"--{name}" for name in others if others[name]), *(f"--{n} -" for n in dashes)]
    if len(names) > 1:
        raise InputError(f"only one of {' and '.join(names)} can use standard output; choose one")
    return dashes
