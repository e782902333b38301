import pytest

from sigmote import readings


@pytest.fixture
def read(tmp_path):
    """Save `content` and read it: [(time, {name: text})], with the warnings in `read.warnings`."""

    def run(content, **options):
        path = tmp_path / "readings.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        run.warnings = []
        with readings.open(path, readings.Options(**options), warn=run.warnings.append) as file:
            return [tuple(row.to_json().values()) for row in file]

    return run
