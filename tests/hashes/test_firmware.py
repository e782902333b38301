"""What a firmware relies on: constant time, and paying only for the hashes that it names."""

import subprocess

import pytest

from sigmote import hashes
from sigmote._core.native import lib

TUNED = lib.SIGMOTE_CPU_AVX2 | lib.SIGMOTE_CPU_ADX | lib.SIGMOTE_CPU_AES
CORTEX_M4 = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-Os", "-nostdlib", "-Wall", "-Werror"]


@pytest.mark.parametrize("bits", [0, TUNED], ids=["portable", "avx2-bmi-aes"])
def test_no_branch_or_address_depends_on_the_message(program, bits):
    if bits & ~lib.sigmote_cpu_detect():
        pytest.skip("this CPU cannot run that back end")
    secrets = program("sdk/tests/hash_secrets/hash_secrets")
    command = ["valgrind", "--quiet", "--error-exitcode=1", secrets, str(bits)]
    assert tuple(subprocess.check_output(command, text=True).split()) == hashes.NAMES


@pytest.fixture(scope="module")
def objects(root, tmp_path_factory):
    folder, sdk = tmp_path_factory.mktemp("cortex-m4"), root / "sdk"
    sources = [*sdk.glob("src/crypto/hash/*.c"), sdk / "src/base/io.c", sdk / "src/base/cpu.c"]
    options = ["-c", "-ffunction-sections", "-fdata-sections", f"-I{sdk}/include", f"-I{sdk}/src"]
    subprocess.run([*CORTEX_M4, "-DSIGMOTE_PORTABLE", *options, *sources], cwd=folder, check=True)
    return list(folder.iterdir())


@pytest.mark.parametrize(
    ("algorithm", "absent", "most_bytes"),
    [
        ("sha256", ["sha512", "sha224", "keccak", "photon"], 2048),
        ("sha512", ["sha256", "keccak", "photon"], 3072),
        ("keccak256", ["sha", "f200", "f400", "photon"], 3072),
        ("keccak_r40c160_80", ["sha", "f1600", "f400", "photon"], 2048),
        ("photon_80", ["sha", "keccak", "aes"], 2048),
        ("photon_256", ["sha", "keccak", "present"], 3072),
    ],
)
def test_a_firmware_links_only_what_it_names(objects, tmp_path, algorithm, absent, most_bytes):
    roots = [f"-Wl,-u,sigmote_hash_{name}" for name in (algorithm, "init", "update", "final")]
    image = tmp_path / "image"
    link = ["-Wl,--gc-sections,-e,sigmote_hash_init", *roots, *objects, "-lc_nano", "-lgcc"]
    subprocess.run([*CORTEX_M4, *link, "-o", image], check=True)
    symbols = subprocess.check_output(["arm-none-eabi-nm", image], text=True)
    assert f"sigmote_hash_{algorithm}" in symbols
    assert [word for word in absent if word in symbols] == []
    sizes = subprocess.check_output(["arm-none-eabi-size", image], text=True)
    text, data, bss = map(int, sizes.splitlines()[1].split()[:3])
    print(f"{algorithm}: {text} bytes of flash")
    assert text <= most_bytes
    assert data + bss < 4  # No variables; the linker may pad.
