"""Local networks for development and tests, all on loopback.

A node is a module in its ledger's folder, named in `_core.homes`, with `OPTIONS` (the optional
fields of `Options` that it honours) and `start(options, stack) -> Chain`. Whatever it enters on
`stack` ends with the chain.
"""

import fcntl
import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from sigmote._core.homes import HOMES
from sigmote.chains.process import Process
from sigmote.errors import InputError
from sigmote.keystore import Key

NODES = {name: home.nodes for name, home in HOMES.items() if home.nodes}

CHAIN_ID = 1337
FOLDER_VERSION = 1

# The first account of Hardhat and anvil. Everyone knows it: it must never hold anything of value.
DEVELOPMENT_KEY = Key(
    "secp256k1", bytes.fromhex("ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80")
)
DEVELOPMENT_BALANCE = 10**27


@dataclass(frozen=True)
class Options:
    folder: Path
    """For the node's data and logs. It may hold a chain from an earlier run."""
    port: int | None = None
    nodes: int | None = None
    block_period: int | None = None
    consensus: str | None = None
    programs: Path | None = None
    """The user's own build of the node."""


@dataclass
class Chain:
    url: str
    processes: list[Process]
    """One for each node. Each can be stopped, killed and started again, on the same port."""
    chain_id: int | None = CHAIN_ID
    admin: Key | None = DEVELOPMENT_KEY
    """A funded key, which may deploy."""
    urls: list[str] = field(default_factory=list)
    """Each node's own URL, the first being `url`."""
    settings: dict[str, str] = field(default_factory=dict)
    """Whatever else a client needs, by the names of sigmote.toml."""
    ledger: str = ""
    node: str = ""
    folder: Path = Path()

    def __post_init__(self) -> None:
        self.urls = self.urls or [self.url]


@contextmanager
def start(
    ledger: str | None = None,
    node: str | None = None,
    *,
    port: int | None = None,
    nodes: int | None = None,
    block_period: int | None = None,
    consensus: str | None = None,
    programs: str | Path | None = None,
    data: str | Path | None = None,
) -> Iterator[Chain]:
    """Run a chain until the block ends, building its node first if need be.

    The ledger is the node's, or else Ethereum. `block_period` is in seconds; without it a block
    follows each transaction, where the node can do that. Without `data`, the chain is thrown away.
    `programs` is the folder of your own Fabric's programs, which then need not be built.
    """
    ledger, node = _choose(ledger, node)
    module = import_module(NODES[ledger][node])
    if nodes == 1 and "nodes" not in module.OPTIONS:
        nodes = None
    asked = {"nodes": nodes, "block_period": block_period, "consensus": consensus}
    for name, value in (asked | {"programs": programs}).items():
        if value is not None and name not in module.OPTIONS:
            raise InputError(f"the {node} node has no `{name}=`; leave it out")
    with ExitStack() as stack:
        if data is None:
            data = stack.enter_context(tempfile.TemporaryDirectory(prefix=f"sigmote-{node}-"))
        folder = stack.enter_context(_claim(Path(data).absolute(), node))
        own = None if programs is None else Path(programs)
        options = Options(folder, port, nodes, block_period, consensus, own)
        chain: Chain = module.start(options, stack)
        chain.ledger, chain.node, chain.folder = ledger, node, folder
        yield chain


def _choose(ledger: str | None, node: str | None) -> tuple[str, str]:
    ledger = ledger or next((name for name in NODES if node in NODES[name]), "ethereum")
    if ledger == "besu":
        raise InputError(
            "sigmote cannot start Besu, which no package registry carries; start it yourself, and "
            "give ``ledger=besu, rpc=URL`` to deploy, send, read and audit"
        )
    if ledger not in NODES:
        raise InputError(f"there is no ledger {ledger!r}; choose from {', '.join(NODES)}")
    node = node or next(iter(NODES[ledger]))
    if node not in NODES[ledger]:
        raise InputError(f"{ledger} has no node {node!r}; choose from {', '.join(NODES[ledger])}")
    return ledger, node


@contextmanager
def _claim(folder: Path, node: str) -> Iterator[Path]:
    """Hold a data folder, which must be empty or this node's own."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker = folder / "sigmote-chain.json"
    if not marker.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} holds other files; give `data=` a new or empty folder")
    wanted = json.dumps({"version": FOLDER_VERSION, "node": node})
    with marker.open("a+", errors="replace") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"a chain is running in {folder}; stop it first") from None
        file.seek(0)
        if not (found := file.read(200).strip()):
            print(wanted, file=file, flush=True)
        elif found != wanted:
            raise InputError(f"{folder} was made for {found}, not {node}; choose another folder")
        yield folder
