"""Run the readings family's transaction processor beside a validator, until Ctrl-C.

Example: python -m sigmote.sawtooth.processor tcp://127.0.0.1:4004
"""

import argparse
import logging
import re
import sys
from typing import Any

from sigmote.errors import SigmoteError
from sigmote.sawtooth import family, official, rules


class Handler:
    """As the official SDK's `TransactionHandler` describes one."""

    family_name = family.NAME
    family_versions = (family.VERSION,)
    namespaces = (family.NAMESPACE,)

    def apply(self, request: Any, context: Any) -> None:
        from sawtooth_sdk.processor.exceptions import InvalidTransaction

        def read(address: str) -> bytes | None:
            return next((entry.data for entry in context.get_state([address])), None)

        try:
            signer = bytes.fromhex(request.header.signer_public_key)
            changes = rules.apply(request.payload, signer, read)
        except (rules.Refused, SigmoteError, ValueError) as refusal:
            raise InvalidTransaction(str(refusal)) from None
        if changes:
            context.set_state(changes)


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m sigmote.sawtooth.processor",
        description=__doc__,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("endpoint", help="the validator's component endpoint")
    endpoint = parser.parse_args().endpoint
    if not re.fullmatch(r"tcp://[\w.-]+:\d{1,5}", endpoint):
        parser.error("write the endpoint like tcp://127.0.0.1:4004")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    try:
        processor = official.transaction_processor(endpoint)
    except SigmoteError as error:
        sys.exit(str(error))
    processor.add_handler(Handler())
    logging.info("Offering the family %s %s to %s", family.NAME, family.VERSION, endpoint)
    try:
        processor.start()
    finally:
        processor.stop()


if __name__ == "__main__":
    main()
