"""The virtual platform: QEMU and SystemC under one clock. See docs/hardware/platform.md."""

from pathlib import Path

from sigmote.platform.firmware.build import sources as _checkout


def sources() -> Path:
    """The `platform` folder of the checkout, or the wheel's copy of it."""
    return _checkout() / "platform"
