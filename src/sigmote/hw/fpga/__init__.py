"""Place and route, for Xilinx's 7 series and Lattice's ECP5."""
