"""The SDK as firmware on emulated microcontrollers. See docs/firmware.md."""
