"""The rows behind Merkle roots, as a relay serves them and an auditor fetches them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from http import HTTPStatus

from sigmote import batch, merkle
from sigmote._core import nesting
from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers.base import Held, Settings
from sigmote.merkle import Proof
from sigmote.transport.web import Node, TooMuch, Unreachable, ask

VERSION = 1
PAGE_ROWS = 1000
MAX_PAGE = 8 << 20
_PAGE_ROW_BYTES = MAX_PAGE // 4  # They go in hex, beside their paths.
_DEPTH = 4
FALSE = Held([], "the relay's rows do not match the root that the device signed")


def is_root(data: bytes) -> bool:
    return len(data) == merkle.SIZE and data[1] == merkle.KIND


def held_of(root_batch: bytes, served: tuple[bytes, ...]) -> Held:
    """From `Held.served`, which this does not check."""
    header, (start, *leaves) = batch.read_header(root_batch), served
    rows = [merkle.row_of(start, *each) for each in enumerate(leaves, header.first)]
    return Held(rows or [merkle.rows_of(header, start)], served=served)


def proves(held: Held, root_batch: bytes) -> bool:
    """Whether these are all the rows behind the root."""
    header, (start, *leaves) = batch.read_header(root_batch), held.served
    if leaves:
        whole = merkle.Excerpt(start, dict(enumerate(leaves, header.first)), ())
        return len(leaves) == header.count and whole.proves(root_batch)
    with suppress(InputError):
        return merkle.Tree(header, start).root == root_batch[batch.HEADER_SIZE :]
    return False


def write_page(tree: merkle.Tree, start: int, count: int) -> bytes:
    """Up to `count` rows from the sequence number `start`, which is in the batch."""
    end = min(start + min(count, PAGE_ROWS), tree.header.first + tree.header.count)
    proofs, size = [], 0
    for sequence in range(start, end):
        proofs.append(tree.proof(sequence))
        if (size := size + len(proofs[-1].row)) > _PAGE_ROW_BYTES:
            break
    rows = [
        {"sequence": each.sequence, "row": each.row.hex(), "path": [h.hex() for h in each.path]}
        for each in proofs
    ]
    return json.dumps({"version": VERSION, "names": proofs[0].names.hex(), "rows": rows}).encode()


def read_page(raw: bytes) -> list[Proof]:
    """Nothing in it is believed yet. A page that makes no sense has no rows."""
    try:
        if (page := nesting.loads(raw.decode(), _DEPTH))["version"] != VERSION:
            return []
        names = bytes.fromhex(page["names"])
        return [
            Proof(
                names,
                int(each["sequence"]),
                bytes.fromhex(each["row"]),
                tuple(map(bytes.fromhex, each["path"])),
            )
            for each in page["rows"]
        ]
    except (ValueError, LookupError, TypeError, OverflowError):
        return []


class Relays:
    """Those of `--relay`, as keepers of rows."""

    def __init__(self, settings: Settings) -> None:
        options = replace(settings.transport, authorization=None)  # That is the node's secret.
        self._nodes = [Node(url, options, "relay") for url in settings.relay]

    def close(self) -> None:
        for node in self._nodes:
            node.close()

    def held(self, root_batch: bytes) -> Held | None:
        """From the first relay that proves the rows. None if none has them.

        If none proves them and some relay could not be asked, that is an error and no verdict.
        """
        found, failure = None, None
        for node in self._nodes:
            try:
                found = _fetch(node, root_batch) or found
            except (Unreachable, TooMuch) as error:
                failure = error.cause
            if found and not found.fault:
                return found
        if failure:
            raise SigmoteError(f"{failure}; check `relay=`, and that the relay runs")
        return found


def _fetch(node: Node, root_batch: bytes) -> Held | None:
    name = batch.head_after(root_batch).hash.hex()
    status, body = ask([node], partial(Node.request, path=f"/body/{name}", limit=MAX_PAGE))
    if status != HTTPStatus.OK:
        return _by_pages(node, root_batch, name)
    return held_of(root_batch, (body,)) if proves(Held([], None, (body,)), root_batch) else FALSE


def _by_pages(node: Node, root_batch: bytes, name: str) -> Held | None:
    """A relay need not serve whole bodies."""
    header, served = batch.read_header(root_batch), list[bytes]()
    page: Iterator[Proof] = iter(())
    for sequence in range(header.first, header.first + header.count):
        if (proof := next(page, None)) is None:
            get = partial(Node.request, path=f"/rows/{name}?from={sequence}", limit=MAX_PAGE)
            status, raw = ask([node], get)
            if status == HTTPStatus.NOT_FOUND:
                return None
            proof = next(page := iter(read_page(raw)), None)
        if proof is None or proof.sequence != sequence or not proof.proves(root_batch):
            return FALSE
        served += [proof.row] if served else [proof.names, proof.row]
    return held_of(root_batch, tuple(served))
