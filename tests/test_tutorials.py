import pytest

from support.tutorial import follow

pytestmark = pytest.mark.system


def test_the_firmware_engineer(root, tmp_path):
    printed = follow(root, "tutorial-firmware.md", tmp_path)
    assert all(printed.count(f"unit-{n:03}") >= 2 for n in range(1, 101))
