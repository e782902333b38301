"""`sigmote chain` leaves a record in its working folder, so that other commands there find it."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from sigmote._core import nesting
from sigmote.chains import DEVELOPMENT_KEY, Chain
from sigmote.errors import InputError

FILE = Path(".sigmote-chain.json")
VERSION = 1
MAX_BYTES = 64 * 1024


def describe(chain: Chain) -> dict[str, Any]:
    return {
        "version": VERSION,
        "ledger": chain.ledger,
        "node": chain.node,
        "url": chain.url,
        "urls": chain.urls,
        "chain_id": chain.chain_id,
        "admin": chain.admin and chain.admin.address,
        "development_key": chain.admin == DEVELOPMENT_KEY,
        "data": str(chain.folder),
        "pids": [process.pid for process in chain.processes],
        "settings": chain.settings,
    }


@contextmanager
def publish(chain: Chain) -> Iterator[bool]:
    """Yields False if the folder is read-only, or another running chain has its record here."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(FILE.open("a"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            stack.callback(FILE.absolute().unlink, missing_ok=True)
            file.truncate(0)
            print(json.dumps(describe(chain)), file=file, flush=True)
            published = True
        except OSError:
            published = False
        yield published


def running() -> dict[str, Any] | None:
    """What `describe` said of the chain that is running from this folder, if one is."""
    try:
        with FILE.open(errors="replace") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                text = file.read(MAX_BYTES)
            else:
                return None  # nobody holds it, so its chain was killed
    except FileNotFoundError:
        return None
    with suppress(ValueError):
        record = nesting.loads(text, 2)
        if isinstance(record, dict) and record.get("version") == VERSION:
            return record
    raise InputError(f"{FILE} is damaged or from another sigmote; start `chains.start()` again")
