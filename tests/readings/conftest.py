import pytest

from sigmote import readings


@pytest.fixture
def read(tmp_path):
    """Save `content` and read it: [(time, values)]. `read.rows`, `read.note` and `read.warnings`
    have the rest."""

    def run(content, **options):
        path = tmp_path / "readings.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        run.warnings = []
        with readings.open(path, readings.Options(**options), warn=run.warnings.append) as file:
            run.rows, run.note = [row.to_json() for row in file], file.note
            return [(row["time"], row["values"]) for row in run.rows]

    return run
