"""Blocks, and the state after each. The file has a line for each block, with its changes."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from sawtooth_sdk.protobuf.block_pb2 import Block, BlockHeader
from sawtooth_signing import CryptoFactory, create_context
from sawtooth_signing.secp256k1 import Secp256k1PrivateKey

from sigmote.chains import DEVELOPMENT_KEY
from sigmote.errors import SigmoteError

VERSION = 1
NO_BLOCK = "0" * 16

Changes = dict[str, bytes]
"""By address. No bytes stand for a deletion."""


class Store:
    def __init__(self, path: Path) -> None:
        self.blocks: list[Any] = []
        self.numbers: dict[str, int] = {}
        self.batches: dict[str, tuple[int, Any]] = {}
        self.transactions: dict[str, tuple[int, Any]] = {}
        self._values: dict[str, list[tuple[int, bytes]]] = {}
        key = Secp256k1PrivateKey.from_bytes(DEVELOPMENT_KEY.secret)
        self._signer = CryptoFactory(create_context("secp256k1")).new_signer(key)
        self._file = path.open("a+b")
        self._load(path)
        if not self.blocks:
            self.publish([], {})

    @property
    def head(self) -> int:
        return len(self.blocks) - 1

    def get(self, address: str, head: int) -> bytes:
        values = reversed(self._values.get(address, []))
        return next((value for number, value in values if number <= head), b"")

    def addresses(self, prefix: str, head: int) -> list[str]:
        return sorted(a for a in self._values if a.startswith(prefix) and self.get(a, head))

    def publish(self, batches: Sequence[Any], changes: Changes) -> None:
        written = {address: value.hex() for address, value in changes.items()}
        previous = self.blocks[-1].header_signature if self.blocks else NO_BLOCK
        header = BlockHeader(
            block_num=len(self.blocks),
            previous_block_id=previous,
            signer_public_key=self._signer.get_public_key().as_hex(),
            batch_ids=[batch.header_signature for batch in batches],
            consensus=b"stand-in",
            state_root_hash=hashlib.sha256(json.dumps([previous, written]).encode()).hexdigest(),
        ).SerializeToString()
        block = Block(header=header, header_signature=self._signer.sign(header), batches=batches)
        line = {"version": VERSION, "block": block.SerializeToString().hex(), "changes": written}
        self._file.write(json.dumps(line).encode() + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())
        self._add(block, changes)

    def _load(self, path: Path) -> None:
        self._file.seek(0)
        whole, newline, _ = self._file.read().rpartition(b"\n")
        self._file.truncate(len(whole + newline))  # A torn line was never reported as committed.
        try:
            for line in map(json.loads, whole.splitlines()):
                if line["version"] != VERSION:
                    raise ValueError
                changes = {name: bytes.fromhex(value) for name, value in line["changes"].items()}
                self._add(Block.FromString(bytes.fromhex(line["block"])), changes)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, DecodeError):
            raise SigmoteError(
                f"{path} is damaged or from another sigmote; give `data=` a new folder"
            ) from None

    def _add(self, block: Any, changes: Changes) -> None:
        number = self.numbers[block.header_signature] = len(self.blocks)
        self.blocks.append(block)
        for batch in block.batches:
            self.batches[batch.header_signature] = number, batch
            for transaction in batch.transactions:
                self.transactions[transaction.header_signature] = number, transaction
        for address, value in changes.items():
            self._values.setdefault(address, []).append((number, value))
