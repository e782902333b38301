"""The commands of docs/operate/collect.md."""

import json
import re
import signal

import pytest
from eth_account import Account

from sigmote import keystore
from sigmote.collect.keys import Keys
from sigmote.keystore import Key
from support.chains import eventually
from support.gateway import Gateway, get


def test_keys_made_in_bulk_unlock_with_one_stretch(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGMOTE_PASSWORD", "secret")
    made = {f"s{n}": Key.generate() for n in range(6)}
    files = [(tmp_path / f"{name}.json", key) for name, key in made.items()]
    for some in files[:4], files[4:]:
        keystore.Ring("secret").save(some, light=True)
    stretches, derive = [], keystore.derive
    monkeypatch.setattr(keystore, "derive", lambda *a: stretches.append(a) or derive(*a))
    keys = Keys(tmp_path)
    assert {name: keys.unlock(name) for name in keys.names()} == made
    assert len(stretches) == 1
    documents = [keystore.read(path) for path, _ in files]
    assert len({each["crypto"]["cipherparams"]["iv"] for each in documents}) == 6
    assert Account.decrypt(documents[5], "secret") == made["s5"].secret


def test_from_nothing_to_a_clean_stop(cli, site, tmp_path, mosquitto):
    made = cli("key", "new", "keys/s.json", "--count", 2, "--json", env=site.env).stdout
    files = [each["file"] for each in json.loads(made)["keys"]]
    assert files == ["keys/s-001.json", "keys/s-002.json"]
    cli("device", "add", "--named", *files, env=site.env)
    (tmp_path / "sigmote.toml").write_text(
        f'[collect]\nmqtt = "{mosquitto.url}"\nstamp = true\n'
        '[[collect.route]]\ntopic = "sensors/{device}/{channel}"\n'
    )
    gateway = Gateway(site, tmp_path)
    with gateway.command() as process:
        eventually(lambda: get(f"{process.url}/healthz").status == 200)
        mosquitto.client()[0].publish("sensors/s-002/temp", b"21.5", qos=1)
        (row,) = eventually(lambda: gateway.rows("s-002"))
        assert row.time_ns
        metrics = get(f"{process.url}/metrics").data.decode()
        assert 'sigmote_collect_last_seen_timestamp_seconds{device="s-002"}' in metrics
        mosquitto.stop()
        eventually(lambda: get(f"{process.url}/healthz").status == 503)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    lines = (tmp_path / "collect.log").read_text().splitlines()
    assert all(re.match(r"\d{4}-\d\d-\d\dT[\d:.]+Z ", line) for line in lines)
    assert "Stopped" in lines[-1]


@pytest.mark.parametrize(
    ("settings", "env", "cause"),
    [
        ("", {}, "nothing is to be collected"),
        ('[[collect.route]]\ntopic = "{device}"', {}, "give --mqtt URL"),
        ('[[collect.route]]\nfolder = "."\ndevice = "roof"', {}, 'no key for the device "roof"'),
        ('[[collect.route]]\nfolder = "."\ndevice = "hall"', {"SIGMOTE_PASSWORD": "x"}, "password"),
        ('[[collect.route]]\nfolder = "."\ndevice = "hall"', {}, "--rpc"),
    ],
)
def test_wrong_settings_end_it_at_once(cli, tmp_path, settings, env, cause):
    keystore.save(tmp_path / "keys/hall.json", Key.generate(), "")
    (tmp_path / "sigmote.toml").write_text(settings)
    assert cause in cli("collect", "--monitor-port", 0, status=2, env=env).stderr
