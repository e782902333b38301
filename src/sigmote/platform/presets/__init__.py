"""The papers' experiments. Each module has `boots()` and `report()`; see docs/papers.md."""
