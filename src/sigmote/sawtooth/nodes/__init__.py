"""A stand-in for a Sawtooth validator and its REST API, for development: no package registry has
the real ones. It has no network, consensus, permissions or Merkle tree. The processors are real.

rest -> validator (queue, blocks) -> admission, store, processors
"""

import sys
from contextlib import ExitStack
from typing import Any

from sigmote.chains import Chain, Options, probe
from sigmote.chains.process import HOST, Process, free_ports
from sigmote.sawtooth import family, official

OPTIONS = {"block_period"}


def status(port: int) -> Any:
    return probe.fetch(port, "data", "/status")


def start(options: Options, stack: ExitStack) -> Chain:
    official.install()
    port, component_port = free_ports(2, options.port)
    python, endpoint = [sys.executable, "-P", "-m"], f"tcp://{HOST}:{component_port}"
    node = Process(
        "the Sawtooth stand-in",
        [*python, __name__, options.folder, port, endpoint, options.block_period or 0],
        options.folder / "node.log",
        ready=lambda: status(port),
    )
    processor = Process(
        "the readings processor",
        [*python, "sigmote.sawtooth.processor", endpoint],
        options.folder / "processor.log",
        ready=lambda: [family.NAME, family.VERSION] in status(port)["families"],
    )
    for process in [stack.enter_context(each) for each in (node, processor)]:
        process.wait()
    return Chain(probe.url(port), [node, processor], chain_id=None)
