"""go-ethereum in its development mode."""

from contextlib import ExitStack
from pathlib import Path

from sigmote import keystore, toolchain
from sigmote.chains import DEVELOPMENT_KEY, Chain, Options, probe
from sigmote.chains.process import HOST, Process, free_ports

VERSION = "1.17.10"
OPTIONS = {"block_period"}


def program() -> Path:
    def build(folder: Path) -> None:
        go = toolchain.require("go", "install Go 1.25 or later, which builds geth")
        package = f"github.com/ethereum/go-ethereum/cmd/geth@v{VERSION}"
        toolchain.run([go, "install", package], folder, {"GOBIN": str(folder), "CGO_ENABLED": "0"})

    return toolchain.cached(f"geth-{VERSION}", build) / "geth"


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
        *("--http", "--http.addr", HOST, "--http.port", port, "--http.api", "eth,net,web3,txpool"),
    ]
    process = Process(
        "geth", command, options.folder / "node.log", ready=lambda: probe.call(port, "eth_chainId")
    )
    stack.enter_context(process).wait()
    return Chain(probe.url(port), [process])
