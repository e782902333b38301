"""Sign sensor readings on the device, deliver them to a ledger, and prove them later."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    """Let `sigmote.abi` and the like work after a plain `import sigmote`, loaded on first use."""
    if find_spec(f"{__name__}.{name}") is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
