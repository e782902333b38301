import pytest

from sigmote._core.toolchain import run
from support.tutorial import follow

pytestmark = pytest.mark.system


def test_the_firmware_engineer(root, tmp_path):
    printed = follow(root, "device/tutorial.md", tmp_path)
    assert all(printed.count(f"unit-{n:03}") >= 2 for n in range(1, 101))
    assert "rows 2, committed 2, verified 2" in printed
    assert printed.count("temperature=21.5") == 2
    source = root / "examples/thermostat/thermostat.c"
    includes = [tmp_path, root / "sdk/include", root / "sdk/ports/posix/include"]
    run(["clang-tidy", "--quiet", source, "--", *(f"-I{each}" for each in includes)])


def test_the_operator(root, tmp_path):
    follow(root, "operate/tutorial.md", tmp_path)
    assert (tmp_path / "fleet.html").read_text().count("<svg") >= 3


def test_the_architect(root, tmp_path):
    follow(root, "hardware/tutorial.md", tmp_path)
    assert "Every value that was used" in (tmp_path / "sweep.html").read_text()
