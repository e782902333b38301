import json
import runpy

import pytest

from sigmote.contracts import solc
from sigmote.errors import InputError

STALE = "stale: run python scripts/contracts.py"


@pytest.fixture
def generator(root):
    return runpy.run_path(root / "scripts/contracts.py")


def test_artifacts_come_from_todays_sources(root, generator):
    stored = [json.loads(p.read_text()) for p in (root / "src/sigmote/contracts").glob("*.json")]
    assert {each["fingerprint"] for each in stored} == {generator["fingerprint"]()}, STALE


@pytest.mark.system
def test_the_compiler_gives_the_shipped_bytes(generator):
    for path, text in generator["artifacts"]().items():
        assert path.read_text() == text, STALE


@pytest.mark.system
def test_a_compiler_error_names_its_line(tmp_path):
    source = tmp_path / "Broken.sol"
    source.write_text("contract Broken {\n    uint256 x = y;\n}\n")
    with pytest.raises(InputError, match=r"Broken\.sol:2"):
        solc.compile_files(source)
