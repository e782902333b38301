"""Foundry's anvil, from npm."""

import time
from contextlib import ExitStack
from pathlib import Path

from sigmote._core import toolchain
from sigmote.chains import CHAIN_ID, DEVELOPMENT_BALANCE, Chain, Options, probe
from sigmote.chains.process import HOST, Process, free_ports
from sigmote.errors import SigmoteError
from sigmote.ethereum.nodes import finaliser

VERSION = "1.7.1"
OPTIONS = {"block_period"}
SNAPSHOT_S = 60
"""So long a snapshot keeps the blocks after it from being finalised."""


def program() -> Path:
    def install(folder: Path) -> None:
        npm = toolchain.require("npm", "install Node.js, whose npm fetches anvil")
        flags = ("--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts")
        toolchain.run([npm, "install", *flags, "--prefix", folder, f"@foundry-rs/anvil@{VERSION}"])
        # The package's own entry point is a Node.js wrapper around this.
        found = list(folder.glob("node_modules/@foundry-rs/anvil-*/bin/anvil"))
        if not found:
            raise SigmoteError("npm has no anvil for this system; use `node=embedded` or geth")
        found[0].chmod(0o755)
        (folder / "anvil").symlink_to(found[0].relative_to(folder))

    return toolchain.cached(f"anvil-{VERSION}", install) / "anvil"


class Miner:
    lag = 64

    def __init__(self, port: int) -> None:
        self._port = port
        self._snapshots: dict[str, float] = {}

    def finalise(self, height: int, newest: int) -> None:
        if not probe.call(self._port, "anvil_getAutomine"):
            return
        now, taken = time.monotonic(), probe.call(self._port, "anvil_metadata")["snapshots"]
        self._snapshots = {name: self._snapshots.get(name, now) for name in taken}
        fresh = (name for name, seen in self._snapshots.items() if now - seen < SNAPSHOT_S)
        if all(taken[name][0] >= height for name in fresh):
            probe.call(self._port, "anvil_mine", hex(height + self.lag - newest))


def start(options: Options, stack: ExitStack) -> Chain:
    anvil = program()
    (port,) = free_ports(1, options.port)
    # anvil's first account is the development key.
    command: list[str | int | Path] = [
        anvil,
        *("--host", HOST, "--port", port, "--chain-id", CHAIN_ID, "--no-cors", "--quiet"),
        *("--accounts", 1, "--balance", DEVELOPMENT_BALANCE // 10**18),
        *("--state", options.folder / "state.json", "--cache-path", options.folder / "cache"),
        *(("--block-time", options.block_period) if options.block_period else ()),
    ]
    process = Process(
        "anvil", command, options.folder / "node.log", ready=lambda: probe.call(port, "eth_chainId")
    )
    stack.enter_context(process).wait()
    if not options.block_period:
        stack.enter_context(finaliser.running(port, Miner(port)))
    return Chain(probe.url(port), [process])
