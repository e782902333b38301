import pytest

from sigmote._core.native import lib

AVX2 = lib.SIGMOTE_CPU_AVX2 | lib.SIGMOTE_CPU_ADX | lib.SIGMOTE_CPU_AES
# Between them, these reach every back end for a single message.
BACK_ENDS = {
    "portable": 0,
    "avx2": AVX2,
    "sha-ni": lib.SIGMOTE_CPU_SHA,
    "avx512": lib.SIGMOTE_CPU_AVX512,
}
PRESENT = [name for name, bits in BACK_ENDS.items() if bits & ~lib.sigmote_cpu_detect() == 0]


@pytest.fixture(params=PRESENT)
def cpu(request):
    return BACK_ENDS[request.param]
