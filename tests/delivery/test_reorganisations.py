"""Each way of sending through a reorganisation, an old copy of its outbox, or both."""

import shutil
from contextlib import ExitStack

import pytest

import sigmote
from sigmote.keystore import Key
from support.registry import make_rows, site_on
from support.relay import running, started

pytestmark = pytest.mark.system


@pytest.fixture
def site(anvil):
    yield from site_on(anvil)


@pytest.fixture(params=["plain", "sealed", "relayed", "merkle"])
def session(request, site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in site.env.items():
        monkeypatch.setenv(name, value)
    settings = {"outbox": tmp_path / "a.outbox", "rows_per_tx": 10}
    with ExitStack() as stack:
        if request.param == "sealed":
            reader = Key.generate("p256")
            settings |= {"encrypt_to": reader.public_key, "decrypt_with": reader}
        elif request.param != "plain":
            relay = stack.enter_context(started(site, tmp_path))
            stack.enter_context(running(relay))
            settings |= {"relay": relay.url, "merkle": request.param == "merkle"}
        yield stack.enter_context(sigmote.connect(**settings))


@pytest.mark.parametrize("mishaps", ["undone", "restored", "undone restored", "undone rotated"])
def test_every_row_arrives_once(site, session, tmp_path, mishaps):
    sender = site.device("sensor")
    session.send(make_rows(20), key=sender.key)
    shutil.copy(tmp_path / "a.outbox", tmp_path / "copy")
    snapshot = site.client.evm_snapshot()
    session.send(make_rows(50), key=sender.key)
    if "undone" in mishaps:
        assert site.client.evm_revert(snapshot)
    if "restored" in mishaps:
        shutil.copy(tmp_path / "copy", tmp_path / "a.outbox")
    if "rotated" in mishaps:
        site.rotate(sender)
    session.send(make_rows(60), key=sender.key)
    assert session.audit(make_rows(60)).passed
    assert len(list(session.read())) == 60


@pytest.mark.parametrize("session", ["sealed"], indirect=True)
@pytest.mark.parametrize("mishap", ["undone", "restored"])
def test_a_wiped_row_never_goes_as_a_blank_one(site, session, tmp_path, mishap):
    freed = {"key": site.device("sensor").key, "confirmations": 0}
    session.send(make_rows(20), **freed)
    shutil.copy(tmp_path / "a.outbox", tmp_path / "copy")
    snapshot = site.client.evm_snapshot()
    session.send(make_rows(50), **freed)
    if mishap == "undone":
        assert site.client.evm_revert(snapshot)
        with pytest.raises(sigmote.Undelivered, match="30 rows were lost"):
            session.send(**freed)
    else:
        shutil.copy(tmp_path / "copy", tmp_path / "a.outbox")
    session.send(make_rows(60), **freed)
    assert sorted(session.read(), key=lambda row: row.time_ns) == make_rows(60)
