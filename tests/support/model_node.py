"""A model of an Ethereum node with one device's stream, whose blocks cost nothing to make."""

import json
import secrets
from contextlib import contextmanager
from dataclasses import dataclass, field

from sigmote.keystore import Key
from support.eth_link import link_to
from support.node_proxy import Error, each_call
from support.servers import Echo, serve

REGISTRY = "0x" + "11" * 20


@dataclass
class Block:
    rows: int = 0
    nonce: int = 0
    hash: str = field(default_factory=lambda: "0x" + secrets.token_hex(32))


class ModelNode:
    def __init__(self):
        self.blocks = [Block()]
        self.states = 128
        self.final_lag = 64
        self.no_final = None  # An `Error` for the tag "finalized"
        self.header = {"timestamp": "0x65000000", "mixHash": "0x" + "00" * 32}
        self.device = b"sensor"
        self.fixed = {
            "eth_chainId": hex(1337),
            "eth_gasPrice": "0x9",
            "eth_maxPriorityFeePerGas": "0x2",
            "eth_feeHistory": {"baseFeePerGas": ["0x7", "0x7"]},
        }
        """By method: a result, an `Error`, or a function of the parameters."""
        self.gateway = lambda request, forward: (200, forward(request), {})
        self.requests = []

    def mine(self, count=1, rows=0):
        """`rows` land in the first of the new blocks."""
        last = self.blocks[-1]
        self.blocks += [Block(last.rows + rows, last.nonce + (rows > 0)) for _ in range(count)]

    def _height(self, tag):
        newest = len(self.blocks) - 1
        if isinstance(tag, dict):
            return [block.hash for block in self.blocks].index(tag["blockHash"])
        if tag == "finalized":
            if self.no_final:
                raise self.no_final
            return max(newest - self.final_lag, 0)
        return newest if tag in ("latest", "pending") else int(tag, 16)

    def _call(self, method, params, _):
        if method in self.fixed:
            if isinstance(answer := self.fixed[method], Error):
                raise answer
            return answer(*params) if callable(answer) else answer
        if method == "eth_blockNumber":
            return hex(len(self.blocks) - 1)
        if method == "eth_getBlockByNumber":
            height = self._height(params[0])
            return self.header | {"number": hex(height), "hash": self.blocks[height].hash}
        height = self._height(params[1])
        if height + self.states < len(self.blocks):
            raise Error("missing trie node")
        block = self.blocks[height]
        if method == "eth_getTransactionCount":
            return hex(block.nonce)
        standing = self.device.ljust(32, b"\0") + bool(self.device).to_bytes(32)
        return "0x" + (standing + block.rows.to_bytes(32) + bytes(32)).hex()

    @contextmanager
    def served(self):
        node = self

        class Handler(Echo):
            def answer(self):
                node.requests.append(request := json.loads(self.body))
                code, reply, headers = node.gateway(
                    request, lambda asked: each_call(node._call)(asked, None)
                )
                self.reply(json.dumps(reply).encode() if reply else b"", code, **headers)

        with serve(Handler) as server:
            yield server.url

    @contextmanager
    def linked(self, contract=REGISTRY, **settings):
        with self.served() as url, link_to(url, Key.generate(), contract, **settings) as link:
            yield link
