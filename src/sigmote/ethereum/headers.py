"""Block headers and receipts as a chain hashes them, and QBFT's signatures. RLP is pyrlp's."""

from collections.abc import Iterator
from typing import Any

import rlp  # type: ignore[import-untyped]
from eth_hash.auto import keccak

from sigmote.ethereum.ledger import signatures
from sigmote.ethereum.ledger.finality import BFT_MIX_HASH
from sigmote.ethereum.ledger.rpc import data, number
from sigmote.ledgers.ties import require

RECEIPTS_ROOT, NUMBER, TIME = 5, 8, 11

_EXTRA, _MIX = 12, 13
_FIRST_FIELDS = 15
_FIELDS = {
    "parentHash": data,
    "sha3Uncles": data,
    "miner": data,
    "stateRoot": data,
    "transactionsRoot": data,
    "receiptsRoot": data,
    "logsBloom": data,
    "difficulty": number,
    "number": number,
    "gasLimit": number,
    "gasUsed": number,
    "timestamp": number,
    "extraData": data,
    "mixHash": data,
    "nonce": data,
    "baseFeePerGas": number,
    "withdrawalsRoot": data,
    "blobGasUsed": number,
    "excessBlobGas": number,
    "parentBeaconBlockRoot": data,
    "requestsHash": data,
    "blockAccessListHash": data,
    "slotNumber": number,
}


def spellings(shown: dict[str, Any]) -> Iterator[bytes]:
    """The headers that a node's JSON may stand for. Some nodes show fields of later forks."""
    fields = [read(shown[name]) for name, read in _FIELDS.items() if shown.get(name) is not None]
    return (rlp.encode(fields[:count]) for count in range(len(fields), _FIRST_FIELDS - 1, -1))


def fields_of(header: bytes) -> list[bytes]:
    fields = rlp.decode(header)
    is_flat = isinstance(fields, list) and all(isinstance(each, bytes) for each in fields)
    require(is_flat and len(fields) >= _FIRST_FIELDS, "a block's header is malformed")
    return list(fields)


def _qbft(fields: list[bytes]) -> list[Any] | None:
    """Its vanity, validators, vote, round and seals."""
    try:
        extra = rlp.decode(fields[_EXTRA]) if fields[_MIX] == BFT_MIX_HASH else None
    except rlp.RLPException:
        return None
    return extra if isinstance(extra, list) and len(extra) == 5 else None


def _unsealed(fields: list[bytes], extra: list[Any], round_: bytes) -> bytes:
    without = rlp.encode([*extra[:3], round_, []])
    return keccak(rlp.encode([*fields[:_EXTRA], without, *fields[_EXTRA + 1 :]]))


def hash_of(header: bytes) -> bytes:
    fields = fields_of(header)
    return _unsealed(fields, extra, b"") if (extra := _qbft(fields)) else keccak(header)


def validators(header: bytes) -> list[bytes]:
    """The addresses that signed a QBFT block, which must be a quorum of those that it lists."""
    fields = fields_of(header)
    if not (extra := _qbft(fields)):
        return []
    _, listed, _, round_, seals = extra
    digest = _unsealed(fields, extra, round_)
    keys = [signatures.recover(seal, digest) if len(seal) == 65 else None for seal in seals]
    signers = {keccak(key[1:])[12:] for key in keys if key}
    # A network whose validators are in a contract lists none.
    known = len(signers) == len(seals) > 0 and (not listed or signers <= set(listed))
    require(known and 3 * len(signers) >= 2 * len(listed), "a block lacks its validators' seals")
    return sorted(signers)


def receipt(shown: dict[str, Any]) -> bytes:
    logs = [
        [data(log["address"]), [*map(data, log["topics"])], data(log["data"])]
        for log in shown["logs"]
    ]
    outcome = number(shown["status"]) if shown.get("status") else data(shown["root"])
    fields = [outcome, number(shown["cumulativeGasUsed"]), data(shown["logsBloom"]), logs]
    kind = number(shown.get("type") or "0x0")
    return bytes([kind] if kind else []) + bytes(rlp.encode(fields))


def logs_of(receipt: bytes) -> list[tuple[bytes, list[bytes], bytes]]:
    """A transaction that failed has none."""
    *_, logs = rlp.decode(receipt[1:] if receipt[0] < 0x80 else receipt)
    return [(address, topics, content) for address, topics, content in logs]
