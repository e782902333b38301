import doctest

import pytest


@pytest.mark.parametrize("page", ["reference/codecs.md", "device/ethereum.md"])
def test_the_python_examples_run_as_shown(root, page):
    result = doctest.testfile(str(root / "docs" / page), module_relative=False)
    assert result.attempted > 0
    assert result.failed == 0
