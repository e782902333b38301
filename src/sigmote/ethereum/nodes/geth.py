"""go-ethereum in its development mode."""

import time
from contextlib import ExitStack
from pathlib import Path

from sigmote import keystore
from sigmote._core import toolchain
from sigmote.chains import DEVELOPMENT_KEY, Chain, Options, probe
from sigmote.chains.process import HOST, Process, free_ports
from sigmote.ethereum.nodes import finaliser

VERSION = "1.17.10"
OPTIONS = {"block_period"}


def program() -> Path:
    def build(folder: Path) -> None:
        go = toolchain.require("go", "install Go 1.25 or later, which builds geth")
        package = f"github.com/ethereum/go-ethereum/cmd/geth@v{VERSION}"
        toolchain.run([go, "install", package], folder, {"GOBIN": str(folder), "CGO_ENABLED": "0"})

    return toolchain.cached(f"geth-{VERSION}", build) / "geth"


class Miner:
    """geth finalises each 32nd block, and makes a block for a withdrawal, even one of nothing."""

    lag = 32

    def __init__(self, port: int) -> None:
        self._port = port
        self._rest_until = 0.0

    def finalise(self, height: int, newest: int) -> None:
        if time.monotonic() < self._rest_until:
            return
        target = -(-height // self.lag) * self.lag
        # Each block moves geth's clock on by a second, and it must not run away.
        self._rest_until = time.monotonic() + target - newest
        nothing = {"index": "0x0", "validatorIndex": "0x0", "amount": "0x0"}
        while newest < target and time.monotonic() < self._rest_until + 1:
            probe.call(self._port, "dev_addWithdrawal", nothing | {"address": "0x" + "00" * 20})
            newest = self._height_after(newest)

    def _height_after(self, height: int) -> int:
        for _ in range(100):
            if (found := int(probe.call(self._port, "eth_blockNumber"), 16)) > height:
                break
            time.sleep(0.01)
        return found


def start(options: Options, stack: ExitStack) -> Chain:
    geth = program()
    (port,) = free_ports(1, options.port)
    # geth funds the first key that it finds in its keystore.
    if not (key_file := options.folder / "keystore" / "development.json").exists():
        keystore.save(key_file, DEVELOPMENT_KEY, "")
    command: list[str | int | Path] = [
        geth,
        *("--dev", "--dev.period", options.block_period or 0, "--dev.gaslimit", 30_000_000),
        *("--datadir", options.folder, "--cache", 128, "--ipcdisable"),
        *("--nodiscover", "--maxpeers", 0, "--nat", "none"),
        *("--http", "--http.addr", HOST, "--http.port", port),
        *("--http.api", "eth,net,web3,txpool,dev"),
    ]
    process = Process(
        "geth", command, options.folder / "node.log", ready=lambda: probe.call(port, "eth_chainId")
    )
    stack.enter_context(process).wait()
    if not options.block_period:
        stack.enter_context(finaliser.running(port, Miner(port)))
    return Chain(probe.url(port), [process])
