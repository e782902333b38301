"""The registry's storage, worked out from its events.

A contract cannot list a mapping's keys. For a registry that keeps no census, no call shows that a
device or a stream was left out, but the root of its storage trie does.
"""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress

from eth_hash.auto import keccak

from sigmote import batch, rlp  # A fault in our RLP could only miss the root.
from sigmote.ethereum.ledger import contract
from sigmote.ethereum.ledger.patricia import Trie
from sigmote.ethereum.ledger.rpc import Rpc, data, number
from sigmote.ledgers.base import DeviceKey, Stream
from sigmote.transport.web import MAX_REPLY

# The slots of such a registry. The first two hold the admins and `startBlock`.
_PLAIN = (0, 1)
_KEY_OF, _KEYS, _HEADS, _ROOTS = 2, 3, 4, 5
_ACTIVE, _RETIRED = 1, 2


def root_place(device: bytes, root_batch: bytes) -> bytes:
    return keccak(device + root_batch[2:30] + root_batch[batch.HEADER_SIZE :])


class Storage:
    def __init__(self, root: bytes, plain: Sequence[int]) -> None:
        self._root = root
        self._slots = {n.to_bytes(32): v for n, v in zip(_PLAIN, plain, strict=True) if v}

    @classmethod
    def of(cls, rpc: Rpc, address: str, block_hash: str) -> "Storage | None":
        """None if the node has no such root to give, or the contract is another build."""
        slots = [f"0x{slot:064x}" for slot in _PLAIN]
        reply = rpc.optional("eth_getProof", address, slots, {"blockHash": block_hash})
        try:
            root, proofs = data(reply["storageHash"]), reply["storageProof"]
            is_ours = data(reply["codeHash"]).hex() == contract.HASH_WITHOUT_CENSUS
            # Some chains keep their state in another kind of tree.
            if is_ours and keccak(data(proofs[0]["proof"][0])) == root:
                return cls(root, [number(each["value"]) for each in proofs])
        except (LookupError, TypeError, ValueError, AttributeError):
            pass
        return None

    def add_key(self, key: DeviceKey) -> None:
        """Oldest first."""
        address, state = keccak(key.public_key[1:])[12:], _RETIRED if key.retired else _ACTIVE
        self._map(_KEY_OF, key.device + bytes(16), address)
        self._map(_KEYS, bytes(12) + address, bytes([state]) + key.device)

    def add_stream(self, stream: Stream) -> None:
        head = stream.head
        self._map(_HEADS, stream.device + stream.id, head.hash + head.next.to_bytes(8))

    def add_root(self, place: bytes) -> None:
        self._map(_ROOTS, place, b"\1")

    def add_blanks(self, rpc: Rpc, address: str) -> None:
        """anvil, unlike any other node, keeps in its trie each empty slot that was ever used."""
        if dump := rpc.optional("anvil_dumpState"):
            with suppress(zlib.error):
                state = json.loads(zlib.decompressobj(wbits=31).decompress(data(dump), MAX_REPLY))
                for slot, value in state["accounts"][address.lower()]["storage"].items():
                    if not number(value):
                        self._slots.setdefault(number(slot).to_bytes(32), 0)

    def _map(self, mapping: int, key: bytes, value: bytes) -> None:
        self._slots[keccak(key + mapping.to_bytes(32))] = int.from_bytes(value)

    def is_whole(self) -> bool:
        """Whether what was added is all that the contract holds."""
        entries = {keccak(slot): rlp.encode(value) for slot, value in self._slots.items()}
        return bool(entries) and Trie(entries).root == self._root
