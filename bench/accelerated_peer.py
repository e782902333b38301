"""A real Fabric peer with verify/bccsp inside, by the steps of docs/operate/verification.md,
and its replay of a channel's blocks."""

import hashlib
import itertools
import os
import re
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import builds
from fabric_traffic import Traffic
from harness import ROOT
from sigmote import chains
from sigmote._core import toolchain
from sigmote.chains.process import Process
from sigmote.fabric.nodes import tools
from sigmote.protobuf import Message

_FABRIC = "github.com/hyperledger/fabric"


def program() -> Path:
    """Of the Fabric that sigmote builds."""
    package, stock = ROOT / "verify/bccsp", tools.nodes()
    library = builds.release("sigmote_verify", "verify/libsigmote_verify.a")
    parts = [library, package / "install.py", *sorted(package.glob("*.go"))]
    digest = hashlib.sha256(b"".join(part.read_bytes() for part in parts)).hexdigest()[:12]

    def build(folder: Path) -> None:
        source = toolchain.run(["go", "list", "-m", "-f", "{{.Dir}}", _FABRIC], stock).strip()
        fabric = Path(shutil.copytree(source, folder / "fabric"))
        toolchain.run(["chmod", "-R", "u+w", fabric])
        # Fabric 2.1 has no go.mod, and so no generics.
        (fabric / "go.mod").write_text(f"module {_FABRIC}\n\ngo 1.21\n")
        toolchain.run([sys.executable, package / "install.py", fabric])
        for name in ("go.mod", "go.sum"):
            shutil.copy(stock / name, folder)
        toolchain.run(["go", "mod", "edit", f"-replace={_FABRIC}=./fabric"], folder)
        toolchain.run(["go", "build", "-mod=mod", "-o", "peer", f"{_FABRIC}/cmd/peer"], folder)
        shutil.rmtree(fabric)

    return toolchain.cached(f"fabric-peer-{digest}", build) / "peer"


@dataclass(frozen=True)
class Replay:
    blocks_ms: list[int]
    """The time to validate each block, by the peer's own log."""
    cpu_seconds: float
    """Of the whole peer, from its start until it has committed the last block."""
    commit_hash: str
    """Covers every transaction's verdict."""
    refused: int


def _children_seconds() -> float:
    used = os.times()
    return used.children_user + used.children_system


def fleet_blocks(chain: chains.Chain, blocks: int, per_block: int, creators: int) -> list[bytes]:
    """Has the creators take turns, and gives the blocks that hold their transactions."""
    with Traffic(chain) as traffic:
        traffic.set_block_size(per_block)
        fleet = [traffic.enrol("org1", "client") for _ in range(creators)]
        calls = list(traffic.calls(blocks * per_block, fleet))
        # One transaction borrows another's endorsements, whose signatures are then wrong.
        calls[0] = replace(calls[0], endorsements=calls[1].endorsements)
        turns = zip(itertools.cycle(fleet), calls)
        return traffic.order([own.seal(call.header, call.data()) for own, call in turns])


class Channel:
    """A running network's first peer, stopped, with these last blocks waiting at the orderer."""

    def __init__(self, chain: chains.Chain, ordered: list[bytes]) -> None:
        self._folder = chain.folder / "org1"
        self._numbers = [Message(block).message(1).integer(1) for block in ordered]
        for peer in chain.processes[:2]:
            peer.stop()

    def replay(self, peer: Path, pool: int | None) -> Replay:
        env = {"FABRIC_CFG_PATH": str(self._folder), "CORE_PEER_VALIDATORPOOLSIZE": str(pool or 0)}
        toolchain.run([peer, "node", "reset"], self._folder, env)
        log = self._folder / "replay.log"
        log.unlink(missing_ok=True)
        last = rf"Committed block \[{self._numbers[-1]}\].*commitHash=\[(\w+)\]"

        def finished() -> list[str]:
            return re.findall(last, log.read_text(errors="replace"))

        before = _children_seconds()
        with Process("the peer", [peer, "node", "start"], log, finished, env) as process:
            process.wait()
        cpu = _children_seconds() - before
        times = dict(
            re.findall(r"Validated block \[(\d+)\] in (\d+)ms", log.read_text(errors="replace"))
        )
        refused = log.read_text(errors="replace").count("Dispatch for transaction txId")
        return Replay([int(times[str(n)]) for n in self._numbers], cpu, finished()[0], refused)
