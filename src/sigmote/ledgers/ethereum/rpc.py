"""JSON-RPC to Ethereum nodes, within their limits on request batches and log queries."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers.base import Settings
from sigmote.ledgers.http import MAX_REPLY, Node, Nodes, TooMuch, Unreachable

Request = tuple[str, Sequence[object]]

_FIRST_SPAN = 1000  # Blocks in a log query. Besu allows 5,000, and providers often fewer.
_PAGE_BYTES = 4 << 20
_PATIENCE = 8  # Good pages after a refusal, before a wider one is tried again.


class Refused(SigmoteError):
    """The node answered with an error."""

    def __init__(self, method: str, error: object) -> None:
        details = error if isinstance(error, dict) else {"message": error}
        self.reason = str(details.get("message"))[:500]
        self.data = details.get("data")
        super().__init__(f"the node refused {method}: {self.reason}; try `sigmote doctor`")


def number(quantity: str) -> int:
    return int(quantity, 16)


def data(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def block_time_ns(timestamp: str) -> int:
    """GoQuorum's Raft counts in nanoseconds, and every other chain in seconds."""
    value = number(timestamp)
    return value if value > 10**14 else value * 10**9


@contextmanager
def well_formed(passing: tuple[type[Exception], ...] = (InputError,)) -> Iterator[None]:
    """Turns a stumble over a reply's shape into an error that blames the node."""
    try:
        yield
    except passing:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SigmoteError(
            f"the node's reply is malformed ({error!r:.200}); try another node"
        ) from None


def post(node: Node, requests: Sequence[Request], limit: int = MAX_REPLY) -> list[Any]:
    """The results of one exchange with one node, in the order of `requests`."""
    calls = [
        {"jsonrpc": "2.0", "id": index, "method": method, "params": parameters}
        for index, (method, parameters) in enumerate(requests)
    ]
    body = json.dumps(calls if len(calls) > 1 else calls[0]).encode()
    status, raw = node.request(body=body, limit=limit)
    try:
        parsed = json.loads(raw)
        replies = parsed if isinstance(parsed, list) else [parsed]
        for reply in replies:
            if reply.get("error") is not None:
                raise Refused(requests[0][0], reply["error"])
        results = {reply["id"]: reply["result"] for reply in replies}
        return [results[index] for index in range(len(calls))]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreachable(
            f"{node.name} does not answer in JSON-RPC (HTTP {status}); check --rpc and --ledger"
        ) from None


class Rpc:
    def __init__(self, settings: Settings) -> None:
        self.nodes = Nodes(settings)
        self._chain_id = settings.chain_id
        self._on_chain: set[Node] = set()
        self._batch_size = 100

    @property
    def chain_id(self) -> int:
        """The configured one; without that, the one that the first node gave."""
        return number(self.call("eth_chainId")) if self._chain_id is None else self._chain_id

    def admit(self, node: Node) -> None:
        """No node is believed before it has named the right chain."""
        if node in self._on_chain:
            return
        with well_formed():
            found = number(post(node, [("eth_chainId", [])])[0])
        if self._chain_id not in (None, found):
            raise Unreachable(
                f"{node.name} is on chain {found}, not {self._chain_id}; correct --rpc or "
                "--chain-id"
            )
        self._chain_id = found
        self._on_chain.add(node)

    def _ask(self, requests: Sequence[Request], limit: int = MAX_REPLY) -> list[Any]:
        def question(node: Node) -> list[Any]:
            self.admit(node)
            return post(node, requests, limit)

        return self.nodes.ask(question)

    def call(self, method: str, *parameters: object) -> Any:
        return self._ask([(method, parameters)])[0]

    def each(self, method: str, parameters: Sequence[Sequence[object]]) -> list[Any]:
        """One call for each list of parameters, in batches as large as the node takes."""
        results: list[Any] = []
        while some := parameters[len(results) : len(results) + self._batch_size]:
            try:
                results += self._ask([(method, each) for each in some])
            except (Refused, TooMuch):
                if len(some) == 1:
                    raise
                self._batch_size = len(some) // 2
        return results

    def height(self) -> int:
        return number(self.call("eth_blockNumber"))

    def logs(self, query: dict[str, object], first: int) -> Iterator[list[dict[str, Any]]]:
        """Pages of logs from block `first` to the newest.

        No two nodes word their limits alike, so any refusal narrows the range, down to one block.
        """
        last, span, wait = self.height(), _FIRST_SPAN, 0
        while first <= last:
            span = min(span, last - first + 1)
            ranged = query | {"fromBlock": hex(first), "toBlock": hex(first + span - 1)}
            try:
                limit = _PAGE_BYTES if span > 1 else MAX_REPLY
                page = self._ask([("eth_getLogs", [ranged])], limit)[0]
            except (Refused, TooMuch):
                if span == 1:
                    raise
                span, wait = span // 2, _PATIENCE
                continue
            first += span
            span, wait = (span, wait - 1) if wait else (span * 2, 0)
            if page := [log for log in page if not log.get("removed")]:
                yield page
