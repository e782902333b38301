"""Foundry's anvil, from npm."""

from contextlib import ExitStack
from pathlib import Path

from sigmote import toolchain
from sigmote.chains import CHAIN_ID, DEVELOPMENT_BALANCE, Chain, Options, probe
from sigmote.chains.process import HOST, Process, free_ports
from sigmote.errors import SigmoteError

VERSION = "1.7.1"
OPTIONS = {"block_period"}


def program() -> Path:
    def install(folder: Path) -> None:
        npm = toolchain.require("npm", "install Node.js, whose npm fetches anvil")
        flags = ("--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts")
        toolchain.run([npm, "install", *flags, "--prefix", folder, f"@foundry-rs/anvil@{VERSION}"])
        # The package's own entry point is a Node.js wrapper around this.
        found = list(folder.glob("node_modules/@foundry-rs/anvil-*/bin/anvil"))
        if not found:
            raise SigmoteError("npm has no anvil for this system; use --node embedded or geth")
        found[0].chmod(0o755)
        (folder / "anvil").symlink_to(found[0].relative_to(folder))

    return toolchain.cached(f"anvil-{VERSION}", install) / "anvil"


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
    return Chain(probe.url(port), [process])
