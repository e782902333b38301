"""The block machine's packets, and its simulation as an engine of `sigmote verify block`."""
