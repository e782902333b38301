import os
import subprocess

import pytest

from sigmote._core.native import lib
from support.curve_driver import Driver

TUNED = lib.SIGMOTE_CPU_ADX | lib.SIGMOTE_CPU_AVX2
# The build, the CPU bits to force, and the back end that must answer.
BACKENDS = {
    "adx-ifma": ("release", TUNED | lib.SIGMOTE_CPU_IFMA, "adx-avx2"),  # P-256 has no lanes.
    "adx-avx2+sha": ("release", TUNED | lib.SIGMOTE_CPU_SHA, "adx-avx2"),
    "adx-avx2": ("release", TUNED, "adx-avx2"),
    "portable-64bit-85k": ("release", 0, "portable"),
    "portable-32bit-21k": ("limb32", 0, "portable"),
    "portable-short-multiply-2k": ("tiny", 0, "portable"),
}


@pytest.fixture(scope="session", params=BACKENDS)
def backend(request, program):
    build, cpu, name = BACKENDS[request.param]
    if cpu & ~lib.sigmote_cpu_detect():
        pytest.skip(f"this CPU cannot run {request.param}")
    driver = Driver(program(f"sdk/tests/curves/driver_{build}"), cpu)
    driver.expect("p256", "backend", [(name.encode(),)])
    return driver


def softhsm(folder):
    """The environment of a new SoftHSM token."""
    (folder / "tokens").mkdir()
    (folder / "conf").write_text(f"directories.tokendir = {folder / 'tokens'}\nlog.level = ERROR\n")
    env = {**os.environ, "SOFTHSM2_CONF": str(folder / "conf")}
    pins = ["--pin", "1234", "--so-pin", "5678"]
    command = ["softhsm2-util", "--init-token", "--free", "--label", "test", *pins]
    subprocess.run(command, env=env, check=True, capture_output=True)
    return env


@pytest.fixture(scope="session")
def provider(request, program, tmp_path_factory):
    path, cpu = program(f"sdk/tests/curves/driver_{request.param}"), lib.sigmote_cpu_detect()
    if request.param == "pkcs11":
        return Driver(
            path, cpu, softhsm(tmp_path_factory.mktemp("softhsm")), is_deterministic=False
        )
    return Driver(path, cpu)
