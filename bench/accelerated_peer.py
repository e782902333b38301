"""A real Fabric peer with verify/bccsp inside, by the steps of docs/operate/verification.md,
and its replay of a channel's blocks."""

import hashlib
import re
import shutil
import statistics
from dataclasses import dataclass, replace
from pathlib import Path

import builds
from fabric_traffic import Traffic
from harness import ROOT
from sigmote import chains
from sigmote._core import toolchain
from sigmote.chains.process import Process
from sigmote.errors import SigmoteError
from sigmote.fabric.nodes import tools
from sigmote.protobuf import Message

_FABRIC = "github.com/hyperledger/fabric"
_EDITS = {
    "import (": 'import (\n\tsigmote "sigmote/bccsp"',
    "&ecdsaPublicKeyKeyVerifier{})": (
        "sigmote.Wrap[bccsp.Key, bccsp.SignerOpts](&ecdsaPublicKeyKeyVerifier{}))"
    ),
}


def program() -> Path:
    package, stock = ROOT / "verify/bccsp", tools.nodes()
    library = builds.release("sigmote_verify", "verify/libsigmote_verify.a")
    parts = [library, *sorted(package.glob("*.go"))]
    digest = hashlib.sha256(b"".join(part.read_bytes() for part in parts)).hexdigest()[:12]

    def copy(folder: Path) -> None:
        source = toolchain.run(["go", "list", "-m", "-f", "{{.Dir}}", _FABRIC], stock).strip()
        fabric = Path(shutil.copytree(source, folder / "fabric"))
        toolchain.run(["chmod", "-R", "u+w", fabric])
        # Fabric 2.1 has no go.mod, and so no generics.
        (fabric / "go.mod").write_text(f"module {_FABRIC}\n\ngo 1.21\n")
        text = (fabric / "bccsp/sw/new.go").read_text()
        for old, new in _EDITS.items():
            if text.count(old) != 1:
                raise SigmoteError(f"Fabric's bccsp/sw/new.go lacks {old}; mend the edit")
            text = text.replace(old, new)
        (fabric / "bccsp/sw/new.go").write_text(text)

    fabric = toolchain.cached(f"fabric-{tools.VERSION}-with-bccsp", copy) / "fabric"

    def build(folder: Path) -> None:
        for name in ("go.mod", "go.sum"):
            shutil.copy(stock / name, folder)
        local = [f"-replace={_FABRIC}={fabric}", f"-replace=sigmote/bccsp={package}"]
        toolchain.run(["go", "mod", "edit", "-require=sigmote/bccsp@v0.0.0", *local], folder)
        toolchain.run(["go", "build", "-mod=mod", "-o", "peer", f"{_FABRIC}/cmd/peer"], folder)

    return toolchain.cached(f"fabric-peer-{digest}", build) / "peer"


@dataclass(frozen=True)
class Replay:
    block_ms: float
    """The median time to validate a block, by the peer's own log."""
    commit_hash: str
    """Covers every transaction's verdict."""
    refused: int


class Channel:
    """A running network's first peer, stopped, with blocks waiting at the orderer."""

    def __init__(self, chain: chains.Chain, blocks: int, per_block: int) -> None:
        with Traffic(chain) as traffic:
            traffic.set_block_size(per_block)
            calls = list(traffic.calls(blocks * per_block))
            envelopes = [traffic.creator.seal(call.header, call.data()) for call in calls]
            # One transaction borrows another's endorsements, whose signatures are then wrong.
            forged = replace(calls[0], endorsements=calls[1].endorsements)
            envelopes[0] = traffic.creator.seal(forged.header, forged.data())
            ordered = traffic.order(envelopes)
            self._folder = traffic.folder / "org1"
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
            return re.findall(last, log.read_text())

        with Process("the peer", [peer, "node", "start"], log, finished, env) as process:
            process.wait()
        times = dict(re.findall(r"Validated block \[(\d+)\] in (\d+)ms", log.read_text()))
        median = statistics.median(int(times[str(number)]) for number in self._numbers)
        refused = log.read_text().count("Dispatch for transaction txId")
        return Replay(median, finished()[0], refused)
