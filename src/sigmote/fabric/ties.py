"""The way from a transaction to its block's header, and the orderers' signatures on that.

A header hashes all of its transactions in one piece, so a path is the whole block.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from sigmote._core.messages import parse
from sigmote.fabric import blocks
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.ledger.index import deeds
from sigmote.ledgers.base import Block, Deployment
from sigmote.ledgers.ties import Deed, Shown, Tie, require

if TYPE_CHECKING:
    from sigmote.fabric.ledger import Fabric
    from sigmote.fabric.verify import Channel

SIGNERS = "orderers"
NEEDS_CHANGES = True
CAVEATS = (
    "Fabric does not sign the flags that say which transactions of a block were valid. That these "
    "were accepted is the word of one peer, passed on by the proof's maker.",
)


def fetch(ledger: "Fabric", block: Block) -> Tie:
    raw = fetch_rules(ledger, block.number)
    require(blocks.digest(raw).hex() == block.hash, f"the peer no longer has {block}")
    whole = parse(pb.Block, raw)
    signed, _, flags = whole.metadata.metadata[: blocks.VALIDATION_CODES + 1]
    paths = {index: [envelope] for index, envelope in enumerate(whole.data.data)}
    return Tie(
        block.number, whole.header.SerializeToString(), paths, [signed, flags], _rules(signed)
    )


def _rules(signed: bytes) -> int:
    return int(parse(pb.Metadata, signed).value.last_config.index)


def fetch_rules(ledger: "Fabric", number: int) -> bytes:
    found = ledger.reader.blocks(number, number)
    require(found, f"the peer no longer has block {number:,}")
    return found[0]


def least(deployment: Deployment, batch: bytes, key: bytes, raw: bytes) -> bytes:
    return raw


def name(signed: bytes) -> str | None:
    found = blocks.read(signed, 0, 0)
    return found.id if found else None


def cut(tie: Tie, signed: Mapping[int, bytes]) -> Tie:
    return replace(tie, paths={n: [] if signed.get(n) else path for n, path in tie.paths.items()})


@lru_cache(maxsize=2)
def _channel(rules: bytes) -> "Channel":
    from sigmote.fabric.verify import Channel  # It is slow to import.

    return Channel(rules)


def check(
    deployment: Deployment, tie: Tie, signed: Mapping[int, bytes], rules: bytes | None
) -> Shown:
    signatures, flags = tie.signatures
    require(rules and tie.rules == _rules(signatures), "a block lacks its channel's configuration")
    channel = _channel(rules)
    require(channel.number == tie.rules, "a block comes with another configuration than its own")
    envelopes = [b"".join(tie.paths[n]) or signed[n] for n in range(len(tie.paths))]
    require(0 < len(envelopes) == len(flags), "a block lacks some of its transactions")
    whole = pb.Block(
        header=parse(pb.BlockHeader, tie.header),
        data=pb.BlockData(data=envelopes),
        metadata=pb.BlockMetadata(metadata=[signatures, b"", flags]),
    ).SerializeToString()
    fault = channel.block_fault(whole)
    require(not fault, f"block {tie.number:,} is not the orderers': {fault}")

    done: dict[int, list[Deed]] = {index: [Deed("foreign")] for index in tie.paths}
    chaincodes, registry = set(), bytes.fromhex(deployment.contract.removeprefix("0x"))
    for each in blocks.transactions(whole):
        if own := list(deeds(each, registry)):
            done[each.index] = own
            if each.index in signed:
                require(
                    envelopes[each.index] == signed[each.index], "a block has another transaction"
                )
                chaincodes.add(each.chaincode)
    return Shown(
        Block(blocks.number(whole), blocks.digest(whole).hex()),
        done,
        (),
        Block(channel.number, channel.hash.hex()),
        f"channel {channel.name}, chaincode {' and '.join(sorted(chaincodes))}",
    )
