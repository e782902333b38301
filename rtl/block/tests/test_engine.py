"""`sigmote verify block --engine rtl`, which must say what the software says."""

import json

from fabric_ledger import Ledger, transaction
from sigmote.hw import design
from sigmote.hw.block.engine import RtlEngine
from sigmote.hw.block.machine import Machine
from support import ledger_cases
from support.ledger import check, verdicts

RTL = "--engine", "rtl", "--engines", 2


def test_a_real_peers_blocks(cli, shared):
    file = shared / "vectors/fabric/blockfile_000000"
    software = json.loads(cli("verify", "block", file, "--json").stdout)
    hardware = json.loads(cli("verify", "block", file, *RTL, "--json").stdout)
    engine = hardware.pop("engine")
    assert hardware == software
    assert engine["signatures"] == software["signatures"] and engine["cycles"] > 0


def test_a_bad_endorsement_is_named(cli, tmp_path):
    ledger = Ledger()
    good, bad = ledger.transaction(), ledger_cases.Cases(ledger)
    ledger.order([good, bad.endorsed([bad.one])])
    ledger.write(tmp_path / "blocks")
    said = cli("verify", "block", "blocks", *RTL, "--generic", status=1).stdout
    assert "transaction 1" in said and "transaction 0" not in said
    assert "refused 1" in " ".join(said.split())


def test_crafted_transactions_get_the_softwares_verdicts():
    ledger = Ledger()
    ledger_cases.run(ledger)
    crowd = [ledger.enrol(name, "peer") for name in ["org1"] * 13 + ["org2"]]
    ledger.order([transaction(ledger.creator, crowd)])
    with Machine(design.load("block", Engines=2)) as machine:
        engine = RtlEngine(machine)
        hardware, software = check(ledger.blocks, engine=engine), check(ledger.blocks)
    for block in ledger.blocks:
        assert verdicts(hardware, block) == verdicts(software, block)
    assert hardware.signatures == software.signatures
    assert engine.accepted > 10 and engine.refused > 10
