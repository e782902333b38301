"""Our verdicts against the flags in real peers' ledgers, and what follows when those are forged."""

import random

import pytest

from sigmote.errors import InputError
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.verify import Channel, Checker, runs, sources, world
from sigmote.fabric.verify.native import code_name
from support import kept_ledgers
from support.ledger import check, verdicts, with_flags


@pytest.fixture(scope="module", params=kept_ledgers.NAMES)
def blocks(request, tmp_path_factory):
    return list(sources.blocks(kept_ledgers.unpack(request.param, tmp_path_factory.mktemp("kept"))))


def flags(block):
    return pb.Block.FromString(block).metadata.metadata[2] or b"\0"


def is_config(block):
    envelope = pb.Envelope.FromString(pb.Block.FromString(block).data.data[0])
    header = pb.Payload.FromString(envelope.payload).header.channel_header
    return pb.ChannelHeader.FromString(header).type == 1


@pytest.mark.parametrize("cache", [world.CACHE_BYTES, 0], ids=["in memory", "on disk"])
def test_every_verdict_equals_the_peers_flag(blocks, cache, monkeypatch):
    monkeypatch.setattr(world, "CACHE_BYTES", cache)
    report = check(with_flags(block, b"") for block in blocks)
    for number, block in enumerate(blocks):
        assert verdicts(report, block) == list(map(code_name, flags(block))), number
    assert (report.invalid_blocks, report.unchecked, report.never_checked) == (0, [], [])
    flagged = check(blocks)
    assert (flagged.valid, flagged.wrong_flags) == (report.valid, 0)


def test_each_forged_flag_is_found_and_changes_no_other_verdict(blocks):
    chance, forged, changed = random.Random(3), set(), []
    for number, block in enumerate(blocks):
        own = bytearray(flags(block))
        for index in range(len(own)):
            if chance.random() < 0.5:
                own[index] = chance.choice(sorted({0, 4, 9, 10, 11, 12, 24, 254} - {own[index]}))
                forged.add((number, index))
        changed.append(with_flags(block, own))
    report = check(changed)
    assert {(f.block, f.transaction) for f in report.invalid if f.code != f.peer} == forged
    assert (report.wrong_flags, report.unchecked) == (len(forged), [])


def test_resuming_after_every_block_changes_nothing(blocks, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "RUN_BYTES", 1)
    for first in range(0, len(blocks), 3):
        with Checker(threads=1, state=tmp_path / "state") as checker:
            some = blocks[first : first + 3]
            report = checker.check(sources.Block(each, False, "test") for each in some)
            checker.save()
    assert report == check(blocks)


def test_a_partial_ledger_proves_no_call_valid_and_accuses_none_wrongly(blocks):
    configs = [number for number, block in enumerate(blocks) if number and is_config(block)]
    for first in configs:
        report = check(blocks[first:])
        assert report.valid == sum(number >= first for number in configs)
        assert report.never_checked and not (report.wrong_flags or report.invalid_blocks)
        assert "VALID" not in {each.peer for each in report.invalid}


def test_single_blocks_against_a_configuration(blocks):
    channel = Channel(blocks[0])
    for block in blocks[1:]:
        bare = pb.Block.FromString(block)
        assert channel.block_fault(block) is None
        bare.data.data.append(b"more")
        assert channel.block_fault(bare.SerializeToString())
        bare.ClearField("data")
        assert channel.block_fault(bare.SerializeToString()) is None
        bare.header.number += 1
        assert "signature is wrong" in channel.block_fault(bare.SerializeToString())
        if is_config(block):
            with channel:
                channel = channel.after(block)
            with pytest.raises(InputError, match="not proven to follow"):
                channel.after(block)
    with channel:
        assert channel.creator(b"junk").refusal
