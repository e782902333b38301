"""The SoC in RTL: its images, its simulation and its bitstream. See docs/hardware/soc.md."""

MHZ = 25
MAX_CYCLES = 200_000_000
"""Of a run, by default."""
