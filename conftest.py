import os
import secrets
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["support.chains", "support.fabric", "support.registry", "support.sawtooth"]
pytest_plugins += ["support.every_ledger", "support.mosquitto", "support.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).resolve().parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Every test under rtl/ needs Verilator or Yosys."""
    for item in items:
        if item.path.is_relative_to(ROOT / "rtl"):
            item.add_marker(pytest.mark.system)


@pytest.fixture(scope="session", autouse=True)
def shared_archives(tmp_path_factory):
    """For what fixtures of a wider scope read. No test touches the user's archives."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIGMOTE_ARCHIVE_CACHE", str(tmp_path_factory.mktemp("archives")))
        yield


@pytest.fixture(autouse=True)
def archives(tmp_path_factory, monkeypatch):
    """The folder of the archives' cache, which is empty at the start of each test."""
    folder = tmp_path_factory.getbasetemp() / "archives" / secrets.token_hex(8)
    monkeypatch.setenv("SIGMOTE_ARCHIVE_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The vectors and real files that are kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared is absent")
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run the command in a scratch folder, and assert its exit status."""

    def run(*arguments, status=0, stdin=None, env=None):
        result = subprocess.run(
            [sys.executable, "-m", "sigmote", *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            input=stdin or "",
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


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
