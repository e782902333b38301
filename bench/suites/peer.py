"""A real Fabric peer's time to validate a block, with and without verify/bccsp.

For a quick run: bench/run peer --rounds 1
"""

import argparse
from pathlib import Path
from statistics import fmean

import accelerated_peer
from accelerated_peer import Channel, Replay, fleet_blocks
from harness import Result, Row
from sigmote import chains
from sigmote.fabric.nodes import tools

CREATORS, BLOCKS, PER_BLOCK = 1000, 40, 250
UNIT = f"ms a block of {PER_BLOCK}"

Sides = list[list[Replay]]
"""The replays of our peer, and those of the plain one."""


def _arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run peer", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--programs", type=Path, help="the folder of your own Fabric, as it comes")
    parser.add_argument("--peer", type=Path, help="that Fabric's peer, built with the package")
    chosen = parser.parse_args(arguments)
    if chosen.rounds < 1 or (chosen.programs is None) != (chosen.peer is None):
        parser.error("give at least one round, and --programs and --peer together")
    return chosen


def run(arguments: list[str]) -> Result:
    chosen = _arguments(arguments)
    stock = tools.programs(chosen.programs)
    ours = chosen.peer.absolute() if chosen.peer else accelerated_peer.program()
    peers, agreed = (ours, stock.folder / "peer"), []

    def replays(creators: int, blocks: int, *pools: int | None) -> list[Sides]:
        with chains.start("fabric", programs=chosen.programs) as chain:
            channel = Channel(chain, fleet_blocks(chain, blocks, PER_BLOCK, creators))
            found: list[Sides] = [[[], []] for _ in pools]
            for _ in range(chosen.rounds):
                for pool, sides in zip(pools, found, strict=True):
                    for peer, side in zip(peers, sides, strict=True):
                        side.append(channel.replay(peer, pool))
        agreed.append(len({r.commit_hash for sides in found for side in sides for r in side}) == 1)
        return found

    def row(name: str, sides: Sides, blocks: int | None = None) -> Row:
        fast, plain = (min(fmean(each.blocks_ms[:blocks]) for each in side) for side in sides)
        return Row(f"peer_block_{name}", UNIT, fast, plain, f"{stock.name} as it comes")

    fleet, wide = replays(CREATORS, BLOCKS, None, 64)
    (lone,) = replays(1, 8, None)
    fast, plain = (1000 * min(each.cpu_seconds for each in side) / BLOCKS for side in fleet)
    rows = [
        row("default_pool", fleet),
        row("pool_64", wide),
        row("new_creators", fleet, CREATORS // PER_BLOCK),
        row("one_creator", lone),
        Row("peer_block_whole_cpu", f"CPU {UNIT}", fast, plain, f"{stock.name} as it comes"),
    ]
    return Result(rows, {"creators": CREATORS, "same_verdicts": all(agreed)}, passed=all(agreed))
