"""Sequels and pinned blocks, through each kind of registry."""

import json

import pytest

from sigmote import audit, batch, keystore, ledgers, sealed
from sigmote.audit import fleet
from sigmote.devices import Roster
from sigmote.errors import SigmoteError
from sigmote.fabric import blocks
from sigmote.keystore import Key
from sigmote.sawtooth.ledger import api
from support.chains import system
from support.every_ledger import DEVICE
from support.registry import make_rows, write_csv

FIRST, SEQUEL = b"1" * 16, b"2" * 16
ROWS = make_rows(12)


def test_a_sealed_sequel_repeats_clear_rows(place, cli, tmp_path):
    ledger, submit = place
    reader = Key.generate("p256")
    keystore.save(tmp_path / "reader.json", reader, "", light=True)
    submit(batch.encode(FIRST, batch.Head(), ROWS[:8]))
    head = submit(batch.encode_sequel(SEQUEL, batch.Sequel(FIRST, 5)))
    submit(sealed.Sealer(reader.public_key).seal(batch.encode(SEQUEL, head, ROWS[5:])))
    settings, env = ledger.settings, {"SIGMOTE_PASSWORD": ""}
    flags = ["--ledger", settings.ledger, "--rpc", *settings.rpc, "--contract", settings.contract]
    flags += ["--decrypt-with", "reader.json", "--json"]
    file = write_csv(tmp_path / "rows.csv", ROWS)
    result = json.loads(
        cli("audit", file, "--csv", "a.csv", "--html", "a.html", *flags, env=env).stdout
    )
    assert (result["verified"], result["duplicates"], result["devices"][0]["repeats"]) == (12, 0, 3)
    assert (tmp_path / "a.csv").read_text().count("same") == 12
    assert result["block"]["hash"] in (tmp_path / "a.html").read_text()
    back = json.loads(cli("read", *flags, env=env).stdout)
    assert (len(back["readings"]), back["block"]) == (12, result["block"])


def test_workers_stay_at_the_pinned_block(place):
    ledger, submit = place
    head = submit(batch.encode(FIRST, batch.Head(), ROWS[:8]))
    with ledgers.connect(ledger.settings) as auditor, auditor.pinned() as basis:
        submit(batch.encode(FIRST, head, ROWS[8:]))
        subjects = audit.subjects(auditor, [Roster(auditor).find(DEVICE)])
        (done,) = fleet.audit_fleet(auditor, subjects, audit.Wishes())
    assert (done.tally.counts["verified"], done.tally.clean) == (8, True)
    with ledger.pinned() as later:
        assert (later.block.number, ledger.streams()[0].head.next) == (basis.block.number + 1, 12)


@pytest.mark.parametrize("place", ["sawtooth_chain"], indirect=True)
@pytest.mark.parametrize(
    ("path", "change", "words"),
    [
        ("/blocks", lambda data: data[:1] + data[2:], "leaves out a block"),
        ("/blocks", lambda data: data[:1] + data, "returns one twice"),
        ("/state?", lambda data: [], "different streams"),
        ("/transactions", lambda data: data[1:], "leaves out sequence numbers"),
    ],
)
def test_a_sawtooth_node_that_leaves_things_out(place, monkeypatch, path, change, words):
    ledger, submit = place
    submit(batch.encode(FIRST, batch.Head(), ROWS))
    honest = api.ask

    def ask(node, target, body=None):
        answer = honest(node, target, body)
        return answer | {"data": change(answer["data"])} if target.startswith(path) else answer

    monkeypatch.setattr(api, "ask", ask)
    with pytest.raises(SigmoteError, match=words):
        list(ledger.history(*ledger.streams()))


@pytest.mark.parametrize("place", [system("fabric")], indirect=True)
def test_fabric_peers_that_hide_a_batch(place, monkeypatch):
    """A block's hash does not cover which of its transactions were valid."""
    ledger, submit = place
    submit(batch.encode(FIRST, submit(batch.encode(FIRST, batch.Head(), ROWS[:8])), ROWS[8:]))
    with ledger.pinned() as basis:
        assert len(basis.nodes) == 2
    honest, read = blocks.transactions, []

    def hidden_by(peers):
        def transactions(block):
            if blocks.number(block) == basis.block.number:
                read.append(block)
                if len(read) <= peers:
                    return iter(())
            return honest(block)

        read.clear()
        monkeypatch.setattr(blocks, "transactions", transactions)
        with ledgers.connect(ledger.settings) as fresh:
            fresh.streams()

    with pytest.raises(SigmoteError, match="differ: they show different heads"):
        hidden_by(1)
    monkeypatch.setattr("sigmote.fabric.ledger.registry.LAG_S", 0)
    with pytest.raises(SigmoteError, match="blocks and state differ"):
        hidden_by(2)
