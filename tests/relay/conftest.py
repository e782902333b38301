import pytest

from support.registry import site_on

CHAINS = ("ethereum_chain", "anvil", "geth", "quorum")


@pytest.fixture
def site(request):
    """A fresh registry: on the embedded chain, or on the one that the test names."""
    named = [name for name in CHAINS if name in request.fixturenames]
    yield from site_on(request.getfixturevalue(named[0] if named else "embedded"))
