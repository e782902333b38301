"""`sawtooth_chain`: the stand-in with the readings processor, for the whole session."""

import pytest

from sigmote import chains


@pytest.fixture(scope="session")
def sawtooth_chain():
    with chains.start("sawtooth") as chain:
        yield chain
