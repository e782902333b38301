"""`relay`, and `send`, `read` and `audit` through it."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from sigmote import audit, devices, keystore, ledgers, merkle
from sigmote.errors import SigmoteError
from sigmote.relay.limits import Limits
from support.registry import make_rows, write_csv
from support.relay import command, running, send, started, unfunded
from support.servers import Certificate


def test_roots_over_tls_from_the_command_line(site, cli, tmp_path):
    (sender,) = unfunded(site, "a")
    keystore.save(tmp_path / "a.json", sender.key, "", light=True)
    write_csv(tmp_path / "a.csv", make_rows(1200))
    own = Certificate(tmp_path, "relay", hosts=["127.0.0.1"])
    serving = ("--port", 0, "--serve-cert", own.path, "--serve-key", own.key_path)
    with command(site, tmp_path, *serving) as relay:
        flags = ("--relay", relay.url, "--tls-ca", own.path, "--json")
        no_node = site.env | {"SIGMOTE_RPC": ""}
        sent = cli("send", "a.csv", "--key", "a.json", "--merkle", *flags, env=no_node)
        assert "no node is set" in cli("read", *flags, env=no_node, status=2).stderr
        assert json.loads(sent.stdout)["committed"] == 1200
        assert json.loads(cli("audit", "a.csv", *flags, env=site.env).stdout)["verified"] == 1200
        relay.terminate()
        assert relay.wait() == 0
    (stream,) = site.ledger.streams()
    assert [len(each.batch) for each in site.ledger.history(stream)] == [86]
    assert "--relay" in cli("read", "--archive", "new", env=site.env, status=1).stderr
    assert json.loads(cli("audit", "a.csv", "--offline", "--json", env=site.env).stdout)["passed"]


def test_merkle_needs_a_relay(cli):
    assert "--relay" in cli("send", "-", "--key", "a.json", "--merkle", status=2).stderr


def audited(site, *urls):
    with ledgers.connect(replace(site.settings, relay=urls)) as ledger:
        (subject,) = audit.subjects(ledger, [*devices.Roster(ledger).devices.values()])
        return audit.audit_device(ledger, subject, audit.Wishes()).tally


def test_what_an_audit_says_of_a_relay_that_withholds_or_alters_rows(site, tmp_path):
    (sender,) = unfunded(site, "a")
    with started(site, tmp_path) as relay, running(relay), merkle.wrapper() as wrapper:
        assert send(sender, relay.url, tmp_path, make_rows(35), rows_per_tx=10, wrapper=wrapper).ok
        assert audited(site, relay.url).counts["verified"] == 35
        assert audited(site).counts["lost"] == 35
        with closing(sqlite3.connect(relay.store.path)) as sql, sql:
            (rows,) = sql.execute("SELECT rows FROM kept WHERE rowid = 2").fetchone()
            sql.execute("UPDATE kept SET rows = ? WHERE rowid = 2", (rows[:-1] + b"\x7e",))
            sql.execute("DELETE FROM kept WHERE rowid = 1")
        tally = audited(site, relay.url)
    found = [(each.kind, each.sequence, each.count) for each in tally.findings]
    assert found == [("missing", 0, 10), ("unproven", 10, 10)]
    assert tally.counts["verified"] == 15
    with pytest.raises(SigmoteError, match="check `relay="):
        audited(site, relay.url)


def test_pending_roots_that_are_sent_to_a_node_go_as_rows(site, tmp_path):
    sender = site.device("a")
    with started(site, tmp_path, limits=Limits(store_bytes=0)) as relay, merkle.wrapper() as wrap:
        assert send(sender, relay.url, tmp_path, make_rows(8), wrapper=wrap, wait_s=0).pending == 8
    assert send(sender, None, tmp_path, None).ok
    assert audited(site).counts["verified"] == 8
