import pytest

from sigmote import ecdsa
from sigmote._core.native import lib, text
from support.verifier import Installed, Sanitized

AVX2 = lib.SIGMOTE_CPU_AVX2 | lib.SIGMOTE_CPU_ADX
INSTALLED = {
    "portable": Installed("portable", 0),
    "avx2-without-adx": Installed("avx2", lib.SIGMOTE_CPU_AVX2),
    "avx2": Installed("avx2", AVX2),
    "avx512": Installed("avx512", AVX2 | lib.SIGMOTE_CPU_AVX512),
    "avx512-ifma": Installed("avx512-ifma", AVX2 | lib.SIGMOTE_CPU_AVX512 | lib.SIGMOTE_CPU_IFMA),
}
SANITIZED = ["sanitized", "stand-in-avx2", "stand-in-avx512", "stand-in-avx512-ifma"]


def runs_here(backend):
    return not backend.cpu & ~lib.sigmote_cpu_detect()


def sanitized(program, name):
    driver = program("verify/tests/batch/verify_driver")
    if name == "sanitized":
        best = text(lib.sigmote_verifier_stats_of(ecdsa.verifier("p256")).backend)
        return Sanitized(best, driver, "best")
    return Sanitized(name.removeprefix("stand-in-"), driver, name.removeprefix("stand-in-"))


@pytest.fixture(params=[*INSTALLED, *SANITIZED])
def backend(request, program):
    if request.param in SANITIZED:
        return sanitized(program, request.param)
    if not runs_here(INSTALLED[request.param]):
        pytest.skip(f"this CPU cannot run {request.param}")
    return INSTALLED[request.param]


@pytest.fixture
def installed_backends():
    return list(filter(runs_here, INSTALLED.values()))


@pytest.fixture
def sanitized_backends(program):
    return [sanitized(program, name) for name in SANITIZED]


@pytest.fixture(params=ecdsa.CURVES)
def curve(request):
    return request.param
