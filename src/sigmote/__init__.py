"""Sign sensor readings on the device, deliver them to a ledger, and prove them later.

with sigmote.connect(key="device.json") as session:
    session.send("office.csv")
    print(session.audit("office.csv").passed)
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

__all__ = [
    "InputError",
    "Row",
    "Session",
    "SigmoteError",
    "Undelivered",
    "Unproven",
    "__version__",
    "connect",
]

_HOMES = {"InputError": "errors", "Row": "rows", "Session": "session", "SigmoteError": "errors"}
_HOMES |= {"Undelivered": "session.sending", "Unproven": "session.reading", "connect": "session"}

if TYPE_CHECKING:
    from sigmote.errors import InputError, SigmoteError
    from sigmote.rows import Row
    from sigmote.session import Session, connect
    from sigmote.session.reading import Unproven
    from sigmote.session.sending import Undelivered

    __version__: str


def __getattr__(name: str) -> object:
    """These names, and modules such as `sigmote.abi`, are loaded on first use."""
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if find_spec(f"{__name__}.{name}") is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
