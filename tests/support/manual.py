"""Finds the code that the manual shows, so that tests can compile and run it."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def section(page, heading):
    """The text from that heading to the next."""
    text = (DOCS / page).read_text()
    return re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?:^##+ |\Z)", text, re.S | re.M)[1]


def example(page, heading, language):
    return re.search(f"```{language}\n(.*?)```", section(page, heading), re.S)[1]
