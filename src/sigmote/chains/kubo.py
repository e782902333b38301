"""An IPFS node that talks to nobody else: kubo, from conda-forge."""

import json
from contextlib import ExitStack
from pathlib import Path

from sigmote._core import conda, toolchain
from sigmote._core.outputs import drafted
from sigmote.chains import Chain, Options, probe
from sigmote.chains.process import HOST, Process, free_ports, listening

VERSION = "0.40.1"
OPTIONS: set[str] = set()


def program() -> Path:
    folder = toolchain.cached(f"kubo-{VERSION}", lambda to: conda.install(to, f"kubo =={VERSION}"))
    return folder / "bin" / "ipfs"


def environment(folder: Path) -> dict[str, str]:
    """What `ipfs` needs in order to act on the node in that data folder."""
    return {"IPFS_PATH": str(folder / "repository"), "IPFS_TELEMETRY": "off"}


def start(options: Options, stack: ExitStack) -> Chain:
    ipfs, env = program(), environment(options.folder)
    port, gateway_port = free_ports(2, options.port)
    config = Path(env["IPFS_PATH"], "config")
    if not config.exists():
        toolchain.run([ipfs, "init", "--profile", "test,autoconf-off"], env=env)
    _configure(config, port, gateway_port)
    process = Process(
        "kubo",
        [ipfs, "daemon", "--offline"],
        options.folder / "node.log",
        ready=lambda: listening(port) and listening(gateway_port),
        env=env,
    )
    stack.enter_context(process).wait()
    urls = [probe.url(port), probe.url(gateway_port)]
    return Chain(
        urls[0], [process], chain_id=None, admin=None, urls=urls, settings={"ipfs": urls[0]}
    )


def _configure(file: Path, port: int, gateway_port: int) -> None:
    config = json.loads(file.read_text())
    config["Addresses"] |= {
        "API": f"/ip4/{HOST}/tcp/{port}",
        "Gateway": f"/ip4/{HOST}/tcp/{gateway_port}",
        "Swarm": [],
    }
    config["AutoTLS"] = config["AutoConf"] = {"Enabled": False}
    config["Plugins"] = {"Plugins": {"telemetry": {"Config": {"Mode": "off"}}}}
    with drafted(file, 0o600) as draft:  # It holds the node's key.
        json.dump(config, draft, indent=2)
