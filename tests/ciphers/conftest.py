import pytest

from sigmote._core.native import lib
from support.registry import site  # noqa: F401


@pytest.fixture(scope="session", params=[0, lib.SIGMOTE_CPU_AES], ids=["portable", "aes-ni"])
def cpu(request):
    if request.param & ~lib.sigmote_cpu_detect():
        pytest.skip("this CPU has no AES-NI")
    return request.param
