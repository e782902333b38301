import pytest

from sigmote._core.native import lib
from support.registry import site  # noqa: F401


@pytest.fixture(
    scope="session",
    params=[0, lib.SIGMOTE_CPU_AES, lib.SIGMOTE_CPU_AES | lib.SIGMOTE_CPU_VAES],
    ids=["portable", "aes-ni", "vaes"],
)
def cpu(request):
    if request.param & ~lib.sigmote_cpu_detect():
        pytest.skip("this CPU cannot run that back end")
    return request.param
