"""The SDK as other build systems take it."""

import json
import re
import shlex
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from sigmote import ecdsa, hashes
from sigmote._core.toolchain import run

CONSUMER = Path(__file__).with_name("consumer")
VERSION = metadata.version("sigmote")


def cmake(source, folder, *options):
    run(["cmake", "-G", "Ninja", "-S", source, "-B", folder, *options])
    run(["cmake", "--build", folder])


def assert_signs(program):
    signed, _, signature = run([program]).strip().rpartition(":")
    public_key = bytes.fromhex(signed.rpartition(":")[2])
    digest = hashes.sha256(f"{signed}:".encode()).digest()
    assert ecdsa.verify("secp256k1", public_key, digest, bytes.fromhex(signature))


@pytest.fixture(scope="module")
def prefix(root, tmp_path_factory):
    """An installation that has since been moved."""
    folder = tmp_path_factory.mktemp("package")
    cmake(root, folder / "build", "-DCMAKE_BUILD_TYPE=None")
    run(["cmake", "--install", folder / "build", "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


@pytest.mark.system
def test_find_package(prefix, tmp_path):
    cmake(CONSUMER, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_signs(tmp_path / "consumer")


@pytest.mark.system
def test_pkg_config(prefix, tmp_path):
    env = {"PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    flags = shlex.split(run(["pkg-config", "--cflags", "--libs", "sigmote"], env=env))
    run(["cc", CONSUMER / "consumer.c", *flags, "-o", tmp_path / "consumer"])
    assert_signs(tmp_path / "consumer")
    assert run(["pkg-config", "--modversion", "sigmote"], env=env).strip() == VERSION


@pytest.mark.system
def test_add_subdirectory(root, tmp_path):
    cmake(CONSUMER, tmp_path, f"-DSIGMOTE_SOURCE={root}")
    assert_signs(tmp_path / "consumer")


@pytest.fixture(scope="module")
def arduino(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("arduino")
    run([sys.executable, root / "scripts/arduino_library.py", folder / "library.zip"])
    with zipfile.ZipFile(folder / "library.zip") as archive:
        assert len({name.lower() for name in archive.namelist()}) == len(archive.namelist())
        archive.extractall(folder)
    return folder / "Sigmote"


def test_the_arduino_library_has_every_file_that_it_includes(arduino):
    included = [
        (file, name)
        for file in arduino.rglob("*.*")
        for name in re.findall(r'^#include (?:"|<(?=sigmote))(.+)[">]', file.read_text(), re.M)
    ]
    assert len(included) > 100
    for file, name in included:
        assert (file.parent / name).is_file() or (arduino / "src" / name).is_file(), (file, name)


def test_the_arduino_header_is_good_cpp_and_the_lwip_port_builds_for_an_rtos(arduino):
    """Debian's lwIP has threads, core locking and DNS, as the ESP32's does."""
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-isystem/usr/include/lwip"]
    run(["clang", *flags, "-Isrc", "-xc++", "src/Sigmote.h"], cwd=arduino)
    run(["clang", *flags, "-Isrc", "src/ports/lwip/tcp.c"], cwd=arduino)


def test_every_manifest_has_our_version(root, arduino):
    assert json.loads((arduino / "library.json").read_text())["version"] == VERSION
    assert f"\nversion={VERSION}\n" in (arduino / "library.properties").read_text()
    assert f"version: {VERSION}\n" in (root / "idf_component.yml").read_text()
    (arduino / "version.c").write_text("#include <Sigmote.h>\nSIGMOTE_VERSION\n")
    text = run(
        ["clang", "-E", "-P", "-isystem/usr/include/lwip", "-Isrc", "version.c"], cwd=arduino
    )
    assert re.sub('[" ]', "", text.strip().splitlines()[-1]) == VERSION
