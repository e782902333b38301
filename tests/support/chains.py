"""Fixtures for local Ethereum chains, and a client that owes nothing to sigmote.

`embedded`, `anvil`, `geth`, `quorum` (four QBFT validators) and `kubo` run once a session, so
a test makes its own keys and contracts, and does not stop them. All but `embedded` belong in tests
marked `system`. `ethereum_chain` is each of the first three in turn, already marked.
"""

import ipaddress
import json
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from sigmote import chains


def _session_chain(node):
    @pytest.fixture(scope="session")
    def fixture():
        with chains.start(node=node) as chain:
            yield chain

    return fixture


embedded = _session_chain("embedded")
anvil = _session_chain("anvil")
geth = _session_chain("geth")
quorum = _session_chain("goquorum")
kubo = _session_chain("kubo")


def system(value):
    return pytest.param(value, marks=pytest.mark.system)


@pytest.fixture(params=["embedded", system("anvil"), system("geth")])
def ethereum_chain(request):
    return request.getfixturevalue(request.param)


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]
        self.data = error.get("data")


def eventually(condition, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return value


def listening_hosts(chain):
    """The addresses on which a chain's own processes take TCP connections or UDP, by /proc."""
    hosts = set()
    for process in chain.processes:
        folder = Path("/proc", str(process.pid))
        if not folder.exists():
            pytest.skip("there is no /proc")
        own = set()
        for descriptor in (folder / "fd").iterdir():
            with suppress(FileNotFoundError):
                own.add(str(descriptor.readlink()))
        for table in (folder / "net").glob("[tu][cd]p*"):
            for row in map(str.split, table.read_text().splitlines()[1:]):
                if row[3] in ("0A", "07") and f"socket:[{row[9]}]" in own:
                    host = bytes.fromhex(row[1].partition(":")[0])[::-1]
                    hosts.add(str(ipaddress.ip_address(host)))
    return hosts


class Client:
    """JSON-RPC through urllib, signed by eth-account. `client.eth_chainId()` makes that call."""

    def __init__(self, chain, url=None):
        self.chain = chain
        self.url = url or chain.url

    def __getattr__(self, method):
        def call(*params):
            reply = self.post({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
            if "error" in reply:
                raise RpcError(reply["error"])
            return reply["result"]

        return call

    def post(self, body):
        request = urllib.request.Request(
            self.url, json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=120) as response:
            return json.load(response)

    def sign(self, key=None, **fields):
        """A raw transaction from `key` (the admin), with eth-account's field names."""
        from eth_account import Account

        key = key or self.chain.admin
        if "nonce" not in fields:
            fields["nonce"] = int(self.eth_getTransactionCount(key.address, "pending"), 16)
        if "maxFeePerGas" not in fields and "gasPrice" not in fields:
            # Not a multiple of the price: anvil advises the last tip, so that would compound.
            base = self.eth_getBlockByNumber("latest", False).get("baseFeePerGas") or "0x0"
            fields["gasPrice"] = int(self.eth_gasPrice(), 16) + int(base, 16)
        fields = {"chainId": self.chain.chain_id, "gas": 3_000_000} | fields
        return Account.sign_transaction(fields, key.secret).raw_transaction.to_0x_hex()

    def receipt(self, transaction_hash):
        def ask():
            try:
                return self.eth_getTransactionReceipt(transaction_hash)
            except RpcError as error:
                if "indexing is in progress" not in str(error):
                    raise

        return eventually(ask)

    def transact(self, key=None, **fields):
        """Send, and return the receipt."""
        key = key or self.chain.admin
        if "nonce" not in fields:
            # geth's pool lags its chain by a moment.
            counts = (self.eth_getTransactionCount(key.address, at) for at in ("pending", "latest"))
            fields["nonce"] = max(int(count, 16) for count in counts)
        return self.receipt(self.eth_sendRawTransaction(self.sign(key, **fields)))

    def fund(self, key, wei=10**19):
        self.transact(to=key.address, value=wei)
        return key
