import os

import pytest


@pytest.fixture(scope="session")
def program(root):
    """The path of a C program that `make build/test` has built, under the sanitizers."""

    def find(path):
        found = root / "build/test" / path
        if not found.exists():
            absent = pytest.fail if os.environ.get("CI") else pytest.skip
            absent(f"{path} is not built; run `make build/test`")
        return found

    return find
