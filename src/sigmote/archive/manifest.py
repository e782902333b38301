"""The one record from which all else in an archive is reached, by hashes.

Its digest shows damage. Its seal, under a secret that is not in the file, shows that this user's
sigmote wrote it, and so that each batch that it leads to has been checked.
"""

import hashlib
import hmac
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sigmote._core import nesting
from sigmote.archive.outline import SIZE, Outline
from sigmote.archive.store import Damage, Store
from sigmote.batch import Head
from sigmote.ledgers import LEDGERS
from sigmote.ledgers.base import Block, Deployment, DeviceKey, Moment, Stream
from sigmote.ledgers.reader import Place, Snapshot

_DEPTH = 8


class Page(NamedTuple):
    """Of the index: a run of a stream's batches."""

    outline: Outline
    size: int
    digest: bytes
    """A running hash of their entries."""


@dataclass
class Shelf:
    """What the archive has of one stream."""

    pages: list[Page] = field(default_factory=list)
    head: Head = field(default_factory=Head)
    last: Moment | None = None
    """Of its newest batch."""
    sound: int = 0
    """Up to this sequence number it is signed by its device and hashed into a ledger's head."""
    start: int = 0
    """The batch at `sound` is in no earlier block."""
    doubted: bool = False
    """Something after `sound` is not proven. That may be a node's fault, so it is fetched again."""


@dataclass
class Manifest:
    deployment: Deployment
    curve: str
    block: Block | None = None
    snapshot: Snapshot = field(default_factory=lambda: Snapshot([], []))
    """As of `block`. The shelves may lack some of it, or be further on."""
    settled: bool = False
    """Whether the heads in `snapshot` are those of `block`."""
    vouched: bool = True
    final: Block | None = None
    tail: list[Block] = field(default_factory=list)
    """The last blocks that were read after `final`, oldest first."""
    shelves: dict[Place, Shelf] = field(default_factory=dict)
    changes: dict[tuple[int, int], bytes] = field(default_factory=dict)
    """The digest of each transaction that changed a key, by its block and index."""


def _seal(secret: bytes, digest: bytes) -> bytes:
    """The first half says whose it is."""
    return hmac.digest(secret, b"owner", "sha256") + hmac.digest(secret, digest, "sha256")


def save(store: Store, manifest: Manifest, secret: bytes) -> None:
    """With it, all that was written since the last one counts."""
    body = json.dumps(_encode(manifest), separators=(",", ":")).encode()
    digest = hashlib.sha256(body).digest()
    store.write("REPLACE INTO manifest VALUES (1, ?, ?, ?)", body, digest, _seal(secret, digest))
    store.commit()


def load(store: Store, secret: bytes) -> tuple[Manifest | None, bool]:
    """None if the file is new, and whether the seal is ours."""
    if store.is_empty():
        return None, True
    body, digest, seal = store.one([bytes] * 3, "SELECT body, digest, seal FROM manifest")
    if hashlib.sha256(body).digest() != digest:
        raise Damage("its manifest does not match its digest")
    ours = _seal(secret, digest)
    if seal[:32] == ours[:32] and not hmac.compare_digest(seal, ours):
        raise Damage("its manifest was changed after it was sealed")
    try:
        return _decode(nesting.loads(body.decode(), _DEPTH)), hmac.compare_digest(seal, ours)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Damage("its manifest makes no sense") from None


def _flat(value: Any) -> list[Any] | None:
    return value and [*vars(value).values()]


def _head(head: Head) -> list[object]:
    return [head.next, head.hash.hex()]


def _encode(manifest: Manifest) -> dict[str, object]:
    snapshot = manifest.snapshot
    return {
        "deployment": vars(manifest.deployment),
        "curve": manifest.curve,
        "block": _flat(manifest.block),
        "final": _flat(manifest.final),
        "tail": [_flat(block) for block in manifest.tail],
        "settled": manifest.settled,
        "vouched": manifest.vouched,
        "complete": snapshot.complete,
        "keys": [
            [k.device.hex(), k.public_key.hex(), k.state, _flat(k.added), _flat(k.retired)]
            for k in snapshot.keys
        ],
        "streams": [[s.device.hex(), s.id.hex(), _head(s.head), s.start] for s in snapshot.streams],
        "marks": [[block, mark.hex()] for block, mark in snapshot.marks],
        "changes": [[*place, digest.hex()] for place, digest in manifest.changes.items()],
        "shelves": [
            [
                *(device.hex(), stream.hex()),
                [[page.outline.pack().hex(), page.size, page.digest.hex()] for page in shelf.pages],
                *(_head(shelf.head), _flat(shelf.last), shelf.sound, shelf.start, shelf.doubted),
            ]
            for (device, stream), shelf in manifest.shelves.items()
        ],
    }


def _count(value: object, bits: int = 63) -> int:
    if type(value) is not int or not 0 <= value < 1 << bits:
        raise ValueError(value)
    return value


def _bytes(text: str, size: int) -> bytes:
    if len(found := bytes.fromhex(text)) != size:
        raise ValueError(text)
    return found


def _time(value: object) -> int | None:
    return None if value is None else _count(value)


def _block(flat: Any) -> Block:
    bytes.fromhex(flat[1].removeprefix("0x"))
    return Block(_count(flat[0]), flat[1], _time(flat[2]))


def _moment(flat: Any) -> Moment | None:
    if flat is None:
        return None
    return Moment(_count(flat[0], 128), _time(flat[1]), *map(_count, flat[2:]))


def _read_head(flat: Any) -> Head:
    return Head(_count(flat[0]), _bytes(flat[1], len(Head().hash)))


def _shelf(pages: Any, head: Any, last: Any, sound: Any, start: Any, doubted: Any) -> Shelf:
    read = [Page(Outline.unpack(_bytes(o, SIZE)), _count(n), _bytes(d, 32)) for o, n, d in pages]
    return Shelf(read, _read_head(head), _moment(last), _count(sound), _count(start), bool(doubted))


def _decode(flat: dict[str, Any]) -> Manifest:
    states: dict[str, Any] = {state: state for state in ("active", "replaced", "revoked")}
    keys = [
        DeviceKey(_bytes(device, 16), _bytes(key, 65), states[state], *map(_moment, moments))
        for device, key, state, *moments in flat["keys"]
    ]
    streams = [
        Stream(_bytes(device, 16), _bytes(name, 16), _read_head(head), _count(start))
        for device, name, head, start in flat["streams"]
    ]
    marks = [(_count(block), bytes.fromhex(mark)) for block, mark in flat["marks"]]
    deployment = Deployment(**flat["deployment"])
    bytes.fromhex(deployment.contract.removeprefix("0x") + deployment.origin.removeprefix("0x"))
    if deployment.chain_id is not None:
        _count(deployment.chain_id, 256)
    if deployment.ledger not in LEDGERS:
        raise ValueError(deployment.ledger)
    return Manifest(
        deployment,
        str(flat["curve"]),
        None if flat["block"] is None else _block(flat["block"]),
        Snapshot(keys, streams, bool(flat["complete"]), None, marks),
        bool(flat["settled"]),
        bool(flat["vouched"]),
        None if flat["final"] is None else _block(flat["final"]),
        [_block(each) for each in flat["tail"]],
        {(_bytes(d, 16), _bytes(s, 16)): _shelf(*rest) for d, s, *rest in flat["shelves"]},
        {(_count(block), _count(at)): _bytes(d, 32) for block, at, d in flat["changes"]},
    )
