"""Large files go to IPFS, and a row with each one's address goes to the ledger."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from sigmote import ipfs, transport
from sigmote.errors import InputError
from sigmote.rows import ATTACHMENT_CHANNEL, Row


def store(
    url: str,
    files: Sequence[Path],
    timeout: float = 30,
    progress: ipfs.Progress = lambda done: None,
    options: transport.Options | None = None,
) -> list[Row]:
    """Put the files on a node first, so that no row ever names content that was not stored.

    Each row has its file's time of change and its size. An unchanged file gives the same row.
    """
    for file in files:
        if not file.is_file():
            raise InputError(f"{file} is not a file; `attach=` takes one saved file at a time")
    rows, before = [], 0
    with ipfs.Node(url, options, timeout) as node:
        for file in files:
            facts = file.stat()
            address = node.add(file, progress=lambda done: progress(before + done))  # noqa: B023
            before += facts.st_size
            rows.append(
                Row(facts.st_mtime_ns, {ATTACHMENT_CHANNEL: Decimal(facts.st_size)}, address.binary)
            )
    return rows
