"""The papers' experiments. Each has `boots()` and `report()`; see docs/platform-results.md."""
