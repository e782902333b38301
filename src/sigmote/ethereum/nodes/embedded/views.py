"""Blocks, transactions, receipts and logs as geth writes them in JSON."""

from typing import Any

from eth._utils.address import generate_contract_address

from sigmote.ethereum.nodes.embedded import evm
from sigmote.ethereum.nodes.embedded.blocks import Block, Entry
from sigmote.ethereum.nodes.embedded.wire import to_hex

Json = dict[str, Any]


def _encoded(fields: Json) -> Json:
    return {name: _value(value) for name, value in fields.items()}


def _value(value: object) -> object:
    if isinstance(value, bytes):
        return to_hex(value)
    return hex(value) if type(value) is int else value


def _word(value: int) -> str:
    return f"0x{value:064x}"


def gas_price(entry: Entry) -> int:
    message, base_fee = entry.transaction.message, int(entry.block.header.base_fee_per_gas)
    return min(message.max_fee_per_gas, base_fee + message.max_priority_fee_per_gas)


def _place(entry: Entry | None) -> Json:
    return {
        "blockHash": entry and entry.block.header.hash,
        "blockNumber": entry and entry.block.header.block_number,
        "transactionIndex": entry and entry.index,
    }


def block(of: Block, full: bool) -> Json:
    header = of.header
    return _encoded(
        {
            "number": header.block_number,
            "hash": header.hash,
            "parentHash": header.parent_hash,
            "sha3Uncles": header.uncles_hash,
            "miner": header.coinbase,
            "stateRoot": header.state_root,
            "transactionsRoot": header.transaction_root,
            "receiptsRoot": header.receipt_root,
            "logsBloom": header.bloom.to_bytes(256),
            "difficulty": 0,
            "gasLimit": header.gas_limit,
            "gasUsed": header.gas_used,
            "timestamp": header.timestamp,
            "extraData": header.extra_data,
            "mixHash": header.mix_hash,
            "nonce": header.nonce,
            "baseFeePerGas": header.base_fee_per_gas,
            "withdrawalsRoot": header.withdrawals_root,
            "blobGasUsed": 0,
            "excessBlobGas": 0,
            "parentBeaconBlockRoot": header.parent_beacon_block_root,
            "requestsHash": header.requests_hash,
            "uncles": [],
            "withdrawals": [],
            "transactions": [
                transaction(entry.transaction, entry) if full else to_hex(entry.transaction.hash)
                for entry in of.entries
            ],
        }
    )


def transaction(of: evm.Transaction, entry: Entry | None) -> Json:
    message, signed = of.message, of.signed
    fields = _place(entry) | {
        "hash": of.hash,
        "type": message.type_id,
        "chainId": signed.chain_id,
        "from": message.sender,
        "to": message.to or None,
        "nonce": message.nonce,
        "gas": message.gas,
        "gasPrice": gas_price(entry) if entry else message.max_fee_per_gas,
        "value": message.value,
        "input": message.data,
        "v": signed.y_parity if message.type_id else signed.v,
        "r": signed.r,
        "s": signed.s,
    }
    if message.type_id >= 1:
        fields["yParity"] = signed.y_parity
        fields["accessList"] = [
            {"address": to_hex(address), "storageKeys": [_word(slot) for slot in slots]}
            for address, slots in message.access_list
        ]
    if message.type_id >= 2:
        fields["maxFeePerGas"] = message.max_fee_per_gas
        fields["maxPriorityFeePerGas"] = message.max_priority_fee_per_gas
    if message.type_id == 4:
        names = ("chainId", "address", "nonce", "yParity", "r", "s")
        fields["authorizationList"] = [
            _encoded(dict(zip(names, each, strict=True))) for each in message.authorization_list
        ]
    return _encoded(fields)


def receipt(entry: Entry) -> Json:
    message: Any = entry.transaction.message
    created = None if message.to else generate_contract_address(message.sender, message.nonce)
    return _encoded(
        _place(entry)
        | {
            "transactionHash": entry.transaction.hash,
            "type": message.type_id,
            "from": message.sender,
            "to": message.to or None,
            "contractAddress": created,
            "status": 0 if entry.outcome.error else 1,
            "gasUsed": entry.outcome.gas_used,
            "cumulativeGasUsed": entry.receipt.gas_used,
            "effectiveGasPrice": gas_price(entry),
            "logsBloom": entry.receipt.bloom.to_bytes(256),
            "logs": [log(entry, index) for index in range(len(entry.outcome.logs))],
        }
    )


def log(entry: Entry, index: int) -> Json:
    address, topics, data = entry.outcome.logs[index]
    return _encoded(
        _place(entry)
        | {
            "address": address,
            "topics": [_word(topic) for topic in topics],
            "data": data,
            "transactionHash": entry.transaction.hash,
            "blockTimestamp": entry.block.header.timestamp,
            "logIndex": entry.first_log + index,
            "removed": False,
        }
    )
