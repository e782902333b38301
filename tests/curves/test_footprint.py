"""A Cortex-M4 firmware links only the crypto that it calls."""

import subprocess

import pytest

FLAGS = [
    "-mcpu=cortex-m4",
    "-Os",
    "-ffunction-sections",
    "-fdata-sections",
    "-DSIGMOTE_PROFILE=tiny",
    "-DSIGMOTE_PORTABLE",  # tests/mcu/test_budgets.py has the tuned code's budgets.
]
SIGNER = """
#include <sigmote/ecdsa.h>
sigmote_status start(sigmote_signature *out, const uint8_t *secret, const sigmote_source *message) {
    sigmote_software_key key;
    sigmote_software_key_init(&key, sigmote_secp256k1(), secret);
    return sigmote_sign_sha256(&key.key, out, message);
}
"""


@pytest.fixture(scope="module")
def signer(root, tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("signer"), root / "sdk/src"
    (folder / "main.c").write_text(SIGNER)
    patterns = ["base/*.c", "crypto/key.c", "crypto/ec/*.c", "crypto/hash/sha256.c"]
    files = [file for pattern in patterns for file in source.glob(pattern)]
    options = [
        f"-I{source}",
        f"-I{root}/sdk/include",
        "-nostartfiles",
        "-Wl,--gc-sections,-e,start",
    ]
    subprocess.run(
        ["arm-none-eabi-gcc", *FLAGS, *options, "main.c", *files], cwd=folder, check=True
    )
    return folder / "a.out"


def test_a_signer_links_nothing_else(signer):
    symbols = subprocess.check_output(["arm-none-eabi-nm", signer], text=True).split()
    assert "sigmote_multiply_generator" in symbols
    assert symbols.count("table") == 1
    assert not {"sigmote_p256", "sigmote_multiply", "sigmote_field_sqrt", "malloc"} & set(symbols)


def test_a_signer_links_no_slices_and_nothing_that_runs_in_variable_time(signer):
    symbols = subprocess.check_output(["arm-none-eabi-nm", signer], text=True).split()
    assert [name for name in symbols if "_var" in name or "sliced" in name] == []


def test_a_signer_fits_its_budget(signer):
    sizes = subprocess.check_output(["arm-none-eabi-size", signer], text=True).splitlines()[1]
    flash, data, zeroed = map(int, sizes.split()[:3])
    assert flash < 9 * 1024
    assert data + zeroed == 0
