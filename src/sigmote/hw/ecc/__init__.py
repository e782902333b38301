"""The programs of the elliptic-curve engines, and the tool that turns them into ROMs."""
