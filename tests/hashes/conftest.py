import pytest

from sigmote.native import lib


@pytest.fixture(params=["portable", "tuned"])
def cpu(request):
    """Each hash has one tuned form for a single message."""
    return 0 if request.param == "portable" else lib.sigmote_cpu_detect()
