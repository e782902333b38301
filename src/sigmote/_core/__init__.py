"""Plumbing that the other parts share. None of it is public."""
