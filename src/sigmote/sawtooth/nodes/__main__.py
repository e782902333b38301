"""The stand-in's process. Arguments: FOLDER PORT COMPONENT_ENDPOINT BLOCK_PERIOD."""

import sys
from pathlib import Path

from sigmote._core.serving import serve
from sigmote.chains import probe
from sigmote.chains.process import HOST
from sigmote.errors import SigmoteError
from sigmote.sawtooth import official


def main(folder: str, port: str, endpoint: str, block_period: str) -> None:
    official.activate()
    from sigmote.sawtooth.nodes.processors import Processors
    from sigmote.sawtooth.nodes.rest import service
    from sigmote.sawtooth.nodes.store import Store
    from sigmote.sawtooth.nodes.validator import Validator

    validator = Validator(Store(Path(folder, "blocks.jsonl")), Processors(endpoint))
    with serve(service(validator, probe.url(int(port))), HOST, int(port)):
        validator.run(int(block_period))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except SigmoteError as error:
        sys.exit(str(error))
