"""The SDK as firmware on emulated microcontrollers. See docs/device/firmware.md."""
