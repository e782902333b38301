"""The papers' experiments. Each has `boots()` and `report()`; see docs/results/papers.md."""
