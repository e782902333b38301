"""Our verdicts against the flags of a real peer, on a network of this file's own."""

import json
import random

import pytest

from fabric_ledger import outcome, transaction, writes
from fabric_traffic import Traffic
from sigmote.fabric.verify import sources
from sigmote.fabric.verify.native import code_name
from sigmote.protobuf import Message, encode
from support import fabric, ledger, ledger_cases

pytestmark = pytest.mark.system


def flags(blocks):
    return [code_name(f) for block in blocks for f in Message(block).message(3).repeated(1)[2]]


def mutants(network, count):
    """Well-signed transactions, each with one bit of its results or its event flipped."""
    chance, peers = random.Random(7), [network.enrol(name, "peer") for name in ("org1", "org2")]
    results = writes("sigmote", {"first": b"1", "second": b"2"})
    event = encode((1, "sigmote"), (3, "event"))
    # A read conflict keeps them from being applied, since a write without a value stops a peer.
    read = encode((1, encode((1, "key"), (2, encode((1, 999))))))
    stale = encode((2, encode((1, "other"), (2, read))))
    for _ in range(count):
        both = bytearray(results + event)
        place = chance.randrange(len(both))
        both[place] ^= 1 << chance.randrange(8)
        if both[place] & 7 == 3:
            continue  # A group. Fabric 2.1 lets any tag end one; today's decoder and ours do not.
        answer = outcome("sigmote", stale + bytes(both[: len(results)]))
        answer += encode((2, bytes(both[len(results) :])))
        yield transaction(network.creator, peers, answer=answer)


def test_verdicts_equal_the_peers_flags(cli, tmp_path):
    raft = fabric.start(consensus="raft", data=tmp_path / "network")  # BFT refuses many cases.
    with raft as chain, Traffic(chain) as network:
        # So that a transaction and its repeat share a block.
        network.configure("Orderer/BatchSize", encode((1, 20), (2, 1 << 24), (3, 1 << 24)))
        network.configure("Orderer/BatchTimeout", encode((1, "1s")))
        endorsed = network.order(network.endorse(20))
        mutated = network.order(list(mutants(network, 400)))
        expected, crafted = ledger_cases.run(network)
        everything = list(sources.blocks(network.block_file))

        def run(*arguments, status=1):
            return json.loads(cli("verify", "block", *arguments, "--json", status=status).stdout)

        from_files = run(network.block_file.parent)
        early = run("--peer", chain.url, "--state", "state.json", "--to", 4, status=0)
        assert early["last_block"] == 4
        assert run("--peer", chain.url, "--state", "state.json") == from_files

    # Without the flags, so that they cannot help.
    report = ledger.check(ledger.with_flags(block, b"") for block in everything)
    assert (report.invalid_blocks, report.unchecked) == (0, [])
    ours = [code for block in everything for code in ledger.verdicts(report, block)]
    names = [name for name, _ in expected]
    assert list(zip(names, flags(crafted), strict=True)) == expected
    assert ours[1:] == flags(everything[1:])
    assert set(flags(endorsed)) == {"VALID"}
    assert len(set(flags(mutated))) >= 4
    assert len(from_files["invalid"]) == len(report.invalid)
    assert from_files["unchecked"] == from_files["never_checked"] == []
    assert all(each["code"] == each["peer"] for each in from_files["invalid"])
