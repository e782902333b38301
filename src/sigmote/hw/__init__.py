"""Simulation, synthesis and proofs of the cores in rtl/."""
