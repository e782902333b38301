import pytest

from sigmote.collect import folders, service


@pytest.fixture(autouse=True)
def unattended(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGMOTE_PASSWORD", "")
    monkeypatch.setattr(folders, "QUIET_S", 0)
    monkeypatch.setattr(service, "_REGISTRY_S", 1)
