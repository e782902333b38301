"""Explores designs: plans the boots, runs them on Dask, and says what they show."""
