"""The TLS provider is built only on an Mbed TLS that has the fixes of 3.6.6."""

import subprocess

import pytest


@pytest.mark.parametrize("version", ["3.6.5", "2.28.10", "4.1.0"])
def test_another_release_is_refused(root, tmp_path, version):
    header = tmp_path / "mbedtls/include/mbedtls/build_info.h"
    header.parent.mkdir(parents=True)
    header.write_text(f'#define MBEDTLS_VERSION_STRING         "{version}"\n')
    script = root / "sdk/providers/mbedtls/CMakeLists.txt"
    (tmp_path / "CMakeLists.txt").write_text(
        f'cmake_minimum_required(VERSION 3.20)\nproject(user NONE)\ninclude("{script}")\n'
    )
    options = ["-GNinja", f"-DSIGMOTE_MBEDTLS_SOURCE={tmp_path / 'mbedtls'}"]
    command = [root / ".venv/bin/cmake", "-S", tmp_path, "-B", tmp_path / "build", *options]
    command.append(f"-DCMAKE_MAKE_PROGRAM={root / '.venv/bin/ninja'}")
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "is not Mbed TLS 3.6.6 or a later 3.6" in " ".join(result.stderr.split())
