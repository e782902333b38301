"""The traffic behind tests/fabric/ledgers. With FABRIC_KEEP=1, the ledger that it makes is kept."""

import os

import pytest

from fabric_traffic import Traffic
from sigmote.fabric import blocks
from sigmote.fabric.verify import sources
from sigmote.fabric.verify.native import code_name
from sigmote.protobuf import Message
from support import fabric, kept_ledgers, ledger_cases, state_cases


def flags(some):
    """(block, index, flag) of each transaction."""
    return [
        (blocks.number(block), index, code_name(flag))
        for block in some
        for index, flag in enumerate(Message(block).message(3).repeated(1)[2])
    ]


@pytest.mark.system
def test_a_real_peer_flags_each_case_as_it_says():
    with fabric.start(block_period=1 if fabric.CONSENSUS == "bft" else None) as chain:
        with Traffic(chain) as network:
            network.set_block_size(500, "1s")
            # BFT's orderers refuse much of the second kind.
            kinds = [state_cases] + [ledger_cases] * (network.consensus == "raft")
            runs = [kind.run(network) for kind in kinds]
        expected = [case for cases, _ in runs for case in cases]
        found = flags(block for _, made in runs for block in made)
        listed = [(*own, name) for own, (name, _) in zip(found, expected, strict=True)]
        assert [(name, flag) for *_, flag, name in listed] == expected
        if os.environ.get("FABRIC_KEEP"):
            kept_ledgers.keep(f"{network.series}-{network.consensus}", network.block_file, listed)


@pytest.mark.parametrize("name", kept_ledgers.NAMES)
def test_a_kept_ledger_holds_its_cases_and_the_audit_reads_it(name, tmp_path):
    kept = list(sources.blocks(kept_ledgers.unpack(name, tmp_path)))
    listed = {tuple(case[:3]) for case in kept_ledgers.cases(name)}
    assert listed < set(flags(kept))
    assert {state_cases.CONFLICT, state_cases.PHANTOM, state_cases.POLICY} < {c[2] for c in listed}
    assert list(map(blocks.previous_digest, kept[1:])) == list(map(blocks.digest, kept[:-1]))
    calls = [each for block in kept for each in blocks.transactions(block)]
    deployed = [each for each in calls if each.args == [b"deploy"]]
    assert len(deployed) == 2 and all(each.signer() for each in deployed)
