"""A real Fabric peer's time to validate a block, with and without verify/bccsp."""

import accelerated_peer
from harness import Result, Row
from sigmote import chains
from sigmote.fabric.nodes import tools

BLOCKS, PER_BLOCK, ROUNDS = 8, 250, 3
POOLS = {"default_pool": None, "pool_64": 64}


def run(arguments: list[str]) -> Result:
    programs = {"ours": accelerated_peer.program(), "stock": tools.nodes() / "peer"}
    times: dict[tuple[str, str], list[float]] = {}
    hashes = set()
    with chains.start("fabric") as chain:
        channel = accelerated_peer.Channel(chain, BLOCKS, PER_BLOCK)
        for _ in range(ROUNDS):
            for name, pool in POOLS.items():
                for side, program in programs.items():
                    replay = channel.replay(program, pool)
                    times.setdefault((name, side), []).append(replay.block_ms)
                    hashes.add(replay.commit_hash)
    rows = [
        Row(
            f"peer_block_{name}",
            f"ms a block of {PER_BLOCK}",
            min(times[name, "ours"]),
            min(times[name, "stock"]),
            f"Fabric {tools.VERSION} as it comes",
        )
        for name in POOLS
    ]
    return Result(rows, {"same_verdicts": len(hashes) == 1}, passed=len(hashes) == 1)
