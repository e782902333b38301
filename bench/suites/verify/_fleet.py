"""A ledger on which many devices take turns, as our own chaincode would leave it."""

import os
from pathlib import Path

from fabric_ledger import Ledger, outcome, stored, transaction
from sigmote._core import toolchain
from sigmote.protobuf import encode

PER_BLOCK = 250
BATCH_BYTES = 300


def _space(name: str, *operations: tuple[int, bytes]) -> bytes:
    return encode((2, encode((1, name), (2, encode(*operations)))))


def _read(key: str, version: tuple[int, int] | None) -> tuple[int, bytes]:
    return 1, encode(
        (1, key), *([(2, encode((1, version[0]), (2, version[1])))] if version else [])
    )


def _answer(device: int, latest: tuple[int, int] | None) -> bytes:
    """It reads the chaincode's definition, the device's key and its head, and writes the head."""
    key, head = f"key/{device:080x}", f"head/{device:0104x}"
    write = 3, encode((1, head), (3, os.urandom(60)))
    results = _space("_lifecycle", _read("namespaces/fields/sigmote/Sequence", (1, 0)))
    results += _space("sigmote", _read(head, latest), _read(key, None), write)
    event = encode((1, "sigmote"), (3, "Committed"), (4, os.urandom(64)))
    return outcome("sigmote", results) + encode((2, event))


def ledger(creators: int, each: int) -> Path:
    """A block file, made once. Each transaction has two endorsers."""

    def build(folder: Path) -> None:
        made = Ledger()
        fleet = [made.enrol("org1", "client") for _ in range(creators)]
        heads: dict[int, tuple[int, int]] = {}
        with (folder / "blockfile_000000").open("wb") as file:
            for first in range(0, creators * each, PER_BLOCK):
                envelopes = []
                for place in range(PER_BLOCK):
                    device = (first + place) % creators
                    answer, args = _answer(device, heads.get(device)), [os.urandom(BATCH_BYTES)]
                    envelopes.append(
                        transaction(fleet[device], made.peers, answer=answer, args=args)
                    )
                    heads[device] = len(made.hashes), place
                made.order(envelopes, flags=bytes(PER_BLOCK))
                file.writelines(map(stored, made.blocks))
                made.blocks.clear()

    return toolchain.cached(f"fabric-fleet-{creators}-{each}", build) / "blockfile_000000"
