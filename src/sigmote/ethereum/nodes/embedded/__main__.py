"""The embedded node's process. Arguments: FOLDER PORT BLOCK_PERIOD."""

import gc
import sys
import threading
import time
from pathlib import Path

from sigmote._core.serving import serve
from sigmote.chains.process import HOST
from sigmote.errors import SigmoteError
from sigmote.ethereum.nodes.embedded.methods import Methods
from sigmote.ethereum.nodes.embedded.node import Node
from sigmote.ethereum.nodes.embedded.server import routes


def main(folder: str, port: str, block_period: str) -> None:
    # py-evm recurses for each of 1024 nested calls, which the default stack cannot hold.
    threading.stack_size(64 << 20)
    # Nearly all that outlives a request stays for good, so frequent collections find nothing.
    gc.freeze()
    gc.set_threshold(50_000)
    node = Node(Path(folder, "blocks.jsonl"), instant=not int(block_period))
    with serve(routes(Methods(node)), HOST, int(port)):
        while not node.instant:
            time.sleep(int(block_period))
            with node.lock:
                node.mine(even_empty=True)
        threading.Event().wait()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except SigmoteError as error:
        sys.exit(str(error))
