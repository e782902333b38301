import pytest

from sigmote.hw import design
from sigmote.hw.signer.host import Host


@pytest.fixture
def host():
    with Host(design.load("signer")) as started:
        yield started
