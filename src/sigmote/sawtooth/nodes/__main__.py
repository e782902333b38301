"""The stand-in's process. Arguments: FOLDER PORT COMPONENT_ENDPOINT BLOCK_PERIOD."""

import sys
import threading
from pathlib import Path

from sigmote.errors import SigmoteError
from sigmote.sawtooth import official


def main(folder: str, port: str, endpoint: str, block_period: str) -> None:
    official.activate()
    from sigmote.sawtooth.nodes.processors import Processors
    from sigmote.sawtooth.nodes.rest import Server
    from sigmote.sawtooth.nodes.store import Store
    from sigmote.sawtooth.nodes.validator import Validator

    validator = Validator(Store(Path(folder, "blocks.jsonl")), Processors(endpoint))
    threading.Thread(target=Server(int(port), validator).serve_forever, daemon=True).start()
    validator.run(int(block_period))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except SigmoteError as error:
        sys.exit(str(error))
