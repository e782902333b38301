"""`fabric`: a real network of two organisations, for the whole session. Mark its tests `system`.
A test that stops one of its processes starts it again."""

import pytest

from sigmote import chains


@pytest.fixture(scope="session")
def fabric():
    with chains.start("fabric") as chain:
        yield chain
