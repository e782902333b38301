"""The `signer` core: its programs, its model, and a host for its simulated RTL."""
