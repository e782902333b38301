"""A network of GoQuorum validators at gas price 0, under QBFT or Raft."""

import json
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sigmote import rlp
from sigmote._core import toolchain
from sigmote.chains import CHAIN_ID, DEVELOPMENT_BALANCE, DEVELOPMENT_KEY, Chain, Options, probe
from sigmote.chains.process import HOST, Process, free_ports
from sigmote.errors import InputError
from sigmote.ethereum.ledger.finality import BFT_MIX_HASH
from sigmote.keystore import Key

VERSION = "22.7.4"
OPTIONS = {"nodes", "block_period", "consensus"}
CONSENSUS = ("qbft", "raft")
GAS_LIMIT = 700_000_000
MAX_TRANSACTION_KB = 64

_MODULE = "github.com/ethereum/go-ethereum"
_FORKS = "homestead eip150 eip155 eip158 byzantium constantinople petersburg istanbul berlin"


@dataclass(frozen=True)
class _Validator:
    folder: Path
    key: Key
    rpc_port: int
    peer_port: int
    raft_port: int

    @property
    def enode(self) -> str:
        place = f"{HOST}:{self.peer_port}?discport=0&raftport={self.raft_port}"
        return f"enode://{self.key.public_key[1:].hex()}@{place}"


def program() -> Path:
    return toolchain.cached(f"goquorum-{VERSION}", _build) / "geth"


def _build(folder: Path) -> None:
    go = toolchain.require("go", "install Go 1.23 or later, which builds GoQuorum")
    shutil.copy(Path(__file__).with_name("goquorum.mod"), folder / "go.mod")
    module = json.loads(toolchain.run([go, "mod", "download", "-json", _MODULE], folder))
    source = folder / "source"
    shutil.copytree(module["Dir"], source, copy_function=shutil.copyfile)
    for inner in source.glob("**/"):
        inner.chmod(0o755)  # Go's module cache is read-only
    # Raft listens on every interface, and no setting changes that.
    handler = source / "raft" / "handler.go"
    handler.write_text(handler.read_text().replace("//0.0.0.0:", f"//{HOST}:"))
    toolchain.run([go, "mod", "edit", f"-replace={_MODULE}=./source"], folder)
    flags = ("-mod=mod", "-ldflags=-checklinkname=0", "-o", "geth")
    toolchain.run([go, "build", *flags, f"{_MODULE}/cmd/geth"], folder)
    shutil.rmtree(source)


def start(options: Options, stack: ExitStack) -> Chain:
    if options.consensus not in (None, *CONSENSUS):
        raise InputError(f"GoQuorum has no consensus {options.consensus!r}; choose qbft or raft")
    geth = program()
    consensus, validators = _network(geth, options)
    processes = [_process(geth, each, consensus, options.block_period) for each in validators]
    # One at a time: two nodes that dial each other at once both hang up, and then wait 35 s.
    for process in processes:
        stack.enter_context(process).wait()
    for process, validator in zip(processes, validators, strict=True):
        process.wait(partial(_agreeing, validator, consensus, len(validators)))
    urls = [probe.url(validator.rpc_port) for validator in validators]
    return Chain(urls[0], processes, urls=urls)


def _agreeing(validator: _Validator, consensus: str, count: int) -> bool:
    if int(probe.call(validator.rpc_port, "net_peerCount"), 16) < count - 1:
        return False
    if consensus == "raft":
        return bool(probe.call(validator.rpc_port, "raft_leader"))
    return int(probe.call(validator.rpc_port, "eth_blockNumber"), 16) > 0


def _network(geth: Path, options: Options) -> tuple[str, list[_Validator]]:
    """Make the network, or read it from an earlier run. Raft's log holds ports, so those stay."""
    record = options.folder / "network.json"
    if not record.exists():
        record.write_text(json.dumps(_create(geth, options)))
    try:
        saved = json.loads(record.read_text())
        ports = saved["ports"]
        fixed = {"nodes": len(ports), "consensus": saved["consensus"]}
        if saved["consensus"] == "qbft":
            fixed["block_period"] = saved["block_period"]
        rpc_ports = free_ports(len(ports), options.port)
        validators = [
            _Validator(folder, _node_key(folder), rpc_ports[index], *ports[index])
            for index in range(len(ports))
            for folder in [options.folder / f"node{index}"]
        ]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError):
        raise InputError(f"the network in {options.folder} is damaged; use a new folder") from None
    for name, value in fixed.items():
        if getattr(options, name) not in (None, value):
            flag = f"`{name}={value}`"
            raise InputError(
                f"{options.folder} holds a network of {flag}; use that or a new folder"
            )
    return saved["consensus"], validators


def _node_key(folder: Path) -> Key:
    return Key.parse((folder / "geth" / "nodekey").read_text())


def _create(geth: Path, options: Options) -> dict[str, object]:
    count, consensus = options.nodes or 4, options.consensus or "qbft"
    period = options.block_period or 1
    ports = free_ports(1 + 2 * count, options.port)[1:]
    validators = [
        _Validator(options.folder / f"node{index}", Key.generate(), 0, *ports[index::count])
        for index in range(count)
    ]
    genesis = options.folder / "genesis.json"
    genesis.write_text(json.dumps(_genesis(validators, consensus, period), indent=2))
    for validator in validators:
        _configure(validator, [each.enode for each in validators])
        init = ("--datadir", validator.folder, "init", genesis)
        toolchain.run([geth, *init], env={"PRIVATE_CONFIG": "ignore"})
    return {
        "consensus": consensus,
        "block_period": period,
        "ports": [[each.peer_port, each.raft_port] for each in validators],
    }


def _genesis(validators: list[_Validator], consensus: str, period: int) -> dict[str, object]:
    config: dict[str, object] = {f"{fork}Block": 0 for fork in _FORKS.split()}
    config |= {"chainId": CHAIN_ID, "isQuorum": True, "txnSizeLimit": MAX_TRANSACTION_KB}
    genesis: dict[str, object] = {
        "config": config,
        "alloc": {DEVELOPMENT_KEY.address: {"balance": str(DEVELOPMENT_BALANCE)}},
        "gasLimit": hex(GAS_LIMIT),
        "difficulty": "0x1",
    }
    if consensus == "qbft":
        config["qbft"] = {
            "blockperiodseconds": period,
            "requesttimeoutseconds": period + 3,
            "epochlength": 30000,
            "policy": 0,
            "ceil2Nby3Block": 0,
        }
        addresses = sorted(bytes.fromhex(each.key.address[2:]) for each in validators)
        genesis["extraData"] = "0x" + rlp.encode([bytes(32), addresses, [], b"", []]).hex()
        genesis["mixHash"] = "0x" + BFT_MIX_HASH.hex()
    return genesis


def _configure(validator: _Validator, enodes: list[str]) -> None:
    shutil.rmtree(validator.folder, ignore_errors=True)
    (validator.folder / "geth").mkdir(mode=0o700, parents=True)
    (validator.folder / "geth" / "nodekey").write_text(validator.key.secret.hex())
    for name in ("static-nodes.json", "permissioned-nodes.json"):
        (validator.folder / name).write_text(json.dumps(enodes, indent=2))
    # --port would listen on every interface.
    (validator.folder / "config.toml").write_text(
        f'[Node.P2P]\nListenAddr = "{HOST}:{validator.peer_port}"\n'
        "NoDiscovery = true\nBootstrapNodes = []\nBootstrapNodesV5 = []\n"
    )


def _process(geth: Path, validator: _Validator, consensus: str, period: int | None) -> Process:
    command: list[str | int | Path] = [
        geth,
        *("--datadir", validator.folder, "--config", validator.folder / "config.toml"),
        *("--networkid", CHAIN_ID, "--permissioned", "--syncmode", "full", "--cache", 64),
        *("--nodiscover", "--bootnodes", "", "--discovery.dns", "", "--nat", "none"),
        *("--netrestrict", "127.0.0.0/8", "--ipcdisable", "--miner.gasprice", 0),
        *("--http", "--http.addr", HOST, "--http.port", validator.rpc_port),
    ]
    if consensus == "qbft":
        command += ["--mine", "--miner.threads", 1, "--http.api", "eth,net,web3,txpool,istanbul"]
    else:
        command += ["--raft", "--raftport", validator.raft_port]
        command += ["--raftblocktime", 1000 * period if period else 50]
        command += ["--http.api", "eth,net,web3,txpool,raft"]
    return Process(
        f"GoQuorum {validator.folder.name}",
        command,
        validator.folder / "node.log",
        ready=lambda: probe.call(validator.rpc_port, "eth_chainId"),
        env={"PRIVATE_CONFIG": "ignore"},
    )
