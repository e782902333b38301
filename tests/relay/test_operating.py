"""The relay as a service: its health, its figures, its stop, and docs/operate/deploy.md."""

import json
import re
import socket
import subprocess
import time
from datetime import datetime

import pytest
from prometheus_client.parser import text_string_to_metric_families

from sigmote import keystore
from sigmote.keystore import Key
from support import manual
from support.node_proxy import each_call, proxy
from support.registry import make_rows, write_csv
from support.relay import chain_of, command, drain, offer, post, started, unfunded
from support.servers import Certificate

PAGE = "operate/deploy.md"


def figures(relay):
    families = text_string_to_metric_families(post(relay, None, "/metrics", "GET")[1].decode())
    return {
        " ".join((each.name.removeprefix("sigmote_relay_"), *each.labels.values())): each.value
        for family in families
        for each in family.samples
    }


def health(relay):
    status, body = post(relay, None, "/healthz", "GET")
    return status, json.loads(body)["faults"]


def test_the_figures_follow_the_backlog_and_outlast_a_restart(site, tmp_path):
    name, payer, began = 'a "b" \\', Key.generate(), int(time.time())
    (sender,) = unfunded(site, name)
    with started(site, tmp_path, payer) as relay:
        assert {offer(relay, sender, data) for data in chain_of(sender, 2, rows=3)} == {"ok"}
        relay.store.queued()[0].since -= 1000
    with started(site, tmp_path, payer) as relay:
        relay.watch.look()
        now = figures(relay)
        assert (now["backlog_batches"], now["backlog_rows"], now["funds_wei"]) == (2, 6, 0)
        assert now["oldest_pending_seconds"] >= 1000 and not now["healthy"]
        assert now[f"last_seen_timestamp_seconds {name}"] >= began
        assert health(relay) == (503, ["the payer has no funds"])
        site.client.fund(payer, 10**18)
        relay.watch.look()
        drain(relay)
        now = figures(relay)
        assert (now["backlog_rows"], now["oldest_pending_seconds"]) == (0, 0)
        assert (now["funds_wei"], health(relay)) == (10**18, (200, []))
    ours = {each.split()[0] for each in now if not each.startswith("process_")}
    assert ours <= set(re.findall(r"`(\w+)`", manual.section(PAGE, "Watch it")))


def test_a_node_that_fails_is_a_fault_until_it_is_back(site, tmp_path):
    fails = []

    def answer(method, params, forward):
        return None if fails else forward()

    with proxy(site.chain, each_call(answer)) as node, started(site, tmp_path, node=node) as relay:
        fails.append(True)
        relay.watch.look()
        assert health(relay) == (503, ["the node does not answer"])
        fails.clear()
        relay.watch.look()
        assert health(relay) == (200, [])


def test_it_starts_though_the_usual_port_for_coap_is_taken(site, tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        with started(site, tmp_path, coap_port=taken.getsockname()[1], needs_coap=False) as relay:
            assert relay.coap_url is None


def follow(heading, **places):
    """The page's commands, but for the first line, which names the folders."""
    first, rest = manual.example(PAGE, heading, "sh").split("\n", 1)
    assert re.findall(r"(\w+)=", first) == list(places)
    setting = "".join(f"{name}='{place}'\n" for name, place in places.items())
    subprocess.run(["sh", "-ec", setting + rest], check=True)


def test_the_pages_settings_backup_and_restore(site, cli, tmp_path):
    state, settings, backup = tmp_path / "state", tmp_path / "etc", tmp_path / "backups/today"
    state.mkdir(), settings.mkdir()
    shown = manual.example(PAGE, "Start the relay", "toml")
    (settings / "sigmote.toml").write_text(shown)
    own = Certificate(settings, "relay", hosts=["127.0.0.1"])
    keystore.save(settings / "payer.json", site.client.fund(Key.generate()), "", light=True)
    flags = "--host", "127.0.0.1", "--port", 0, "--database", state / "relay.db"
    (sender,) = unfunded(site, "a")
    keystore.save(tmp_path / "a.json", sender.key, "", light=True)

    def deliver(relay, rows, *more):
        write_csv(tmp_path / "a.csv", make_rows(rows))
        way = "--relay", relay.url, "--tls-ca", own.path
        cli("send", "a.csv", "--key", "a.json", *way, *more, env=site.env)
        return way

    with command(site, settings, *flags) as relay:
        deliver(relay, 10, "--merkle")
        follow("Back up", STATE=state, SETTINGS=settings, BACKUP=backup)
        deliver(relay, 20)
        relay.terminate()
        assert relay.wait() == 0
    lines = (settings / "relay.log").read_text().splitlines()
    assert all(datetime.fromisoformat(line.split()[0]).tzinfo for line in lines)
    assert len(lines) >= 4 and lines[-1].endswith(" Stopped")
    assert {file.stat().st_mode & 0o77 for file in backup.rglob("*")} == {0}

    (state / "relay.db-wal").write_bytes(b"left by a crash")
    for lost in (state / "relay.db", state / "relay.db.key", *settings.iterdir()):
        lost.unlink()
    follow("Restore", STATE=state, SETTINGS=settings, BACKUP=backup)
    with command(site, settings, *flags) as restored:
        assert restored.facts["relay_key"] == relay.facts["relay_key"]
        way = deliver(restored, 30)
        verdict = json.loads(cli("audit", "a.csv", *way, "--json", env=site.env).stdout)
    assert (verdict["passed"], verdict["verified"], verdict["duplicates"]) == (True, 30, 0)
    assert "damaged" not in (settings / "relay.log").read_text()


@pytest.mark.system
def test_systemd_accepts_each_unit(root):
    units = sorted(root.glob("deploy/systemd/*"))
    ended = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert units and ended.returncode == 0 and "sigmote" not in ended.stderr, ended.stderr
