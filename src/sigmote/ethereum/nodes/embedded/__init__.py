"""The default node: py-evm behind a JSON-RPC server, in a process of its own.

server -> methods -> node (pool, journal) -> blocks -> evm
"""

import sys
from contextlib import ExitStack

from sigmote.chains import Chain, Options, probe
from sigmote.chains.process import Process, free_ports

OPTIONS = {"block_period"}


def start(options: Options, stack: ExitStack) -> Chain:
    (port,) = free_ports(1, options.port)
    process = Process(
        "the embedded node",
        [sys.executable, "-P", "-m", __name__, options.folder, port, options.block_period or 0],
        options.folder / "node.log",
        ready=lambda: probe.call(port, "eth_chainId"),
    )
    stack.enter_context(process).wait()
    return Chain(probe.url(port), [process])
