"""JSON-RPC to Ethereum nodes, within their limits on request batches and log queries."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers.base import Settings
from sigmote.ledgers.nodes import Nodes
from sigmote.transport.web import (
    MAX_REPLY,
    Busy,
    Forbidden,
    Limited,
    Node,
    TimedOut,
    TooMuch,
    Unreachable,
)

Request = tuple[str, Sequence[object]]

_BATCH_SIZE = 100
_FIRST_SPAN = 1000  # Blocks in a log query. Besu allows 5,000, and providers often fewer.
_PAGE_BYTES = 4 << 20
_PATIENCE = 8  # Good pages after a refusal, before a wider one is tried again.
_QUORUM_ON_1 = (
    "GoQuorum takes a transaction that is signed for chain id 1 for a private one, and anyone "
    "could replay it on Ethereum; give the network another chain id"
)
_RATE_LIMIT = re.compile(
    r"\brate[ _-]?limit|too many requests|request (rate|limit|count)|per second|/sec|"
    r"compute units|throughput",
    re.IGNORECASE,
)
# Nodes say these of a range that is too wide as well, and of a transaction that they will not take.
_LATER = re.compile(
    r"^limit exceeded$|throttl|slow down|quota|capacity|credits|\bbusy|overloaded|try again|retry",
    re.IGNORECASE,
)
_LIMIT_EXCEEDED = -32005


class Refused(SigmoteError):
    """The node answered with an error."""

    def __init__(self, method: str, error: object) -> None:
        details = error if isinstance(error, dict) else {"message": error}
        self.reason = str(details.get("message"))[:500]
        self.data = details.get("data")
        super().__init__(f"the node refused {method}: {self.reason}; try `doctor.checks()`")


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
                raise _refusal(node, requests, reply["error"])
        results = {reply["id"]: reply["result"] for reply in replies}
        return [results[index] for index in range(len(calls))]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        # A node may cut a batch short, or leave its refusal to a proxy.
        raise (TooMuch if len(calls) > 1 else Unreachable)(
            f"{node.name} does not answer in JSON-RPC (HTTP {status}); check `rpc=` and `ledger=`"
        ) from None


def _refusal(node: Node, requests: Sequence[Request], error: Any) -> SigmoteError:
    method, parameters = requests[0]
    refusal = Refused(method, error)
    words, code = refusal.reason, error.get("code") if isinstance(error, dict) else None
    query: Any = parameters[0] if method == "eth_getLogs" else {}
    if method in ("eth_sendRawTransaction", "eth_estimateGas"):
        vague = words.lower() == "limit exceeded"
    else:
        is_narrow = query.get("fromBlock") == query.get("toBlock")
        vague = is_narrow and (code == _LIMIT_EXCEEDED or bool(_LATER.search(words)))
    if (code == 429 or vague or _RATE_LIMIT.search(words)) and "batch" not in words.lower():
        asked = re.search(r"backoff_seconds': (\d{1,9})", str(refusal.data))  # Infura's
        return Limited(node.name, words[:100], int(asked[1]) if asked else 0)
    return refusal


def _is_goquorum(node: Node) -> bool:
    """It names itself, unless its operator has closed that call, and has calls of its own."""
    with suppress(Refused, Unreachable):
        return "quorum" in str(post(node, [("web3_clientVersion", [])])[0]).lower()
    try:
        return post(node, [("eth_getQuorumPayload", ["0x"])]) == ["0x"]
    except (Refused, Unreachable) as error:
        return bool(re.search("TransactionManager|Quorum (payload )?hash", str(error)))


class Rpc:
    def __init__(self, settings: Settings) -> None:
        self.nodes = Nodes(settings)
        self._chain_id = settings.chain_id
        self._on_chain: set[Node] = set()
        self._batch_size = self._most = _BATCH_SIZE
        self._widest = 1 << 64
        self._said_quorum = settings.ledger == "quorum"
        if self._said_quorum and self._chain_id == 1:
            raise InputError(_QUORUM_ON_1)

    @property
    def chain_id(self) -> int:
        """The configured one; without that, the one that the first node gave."""
        return number(self.call("eth_chainId")) if self._chain_id is None else self._chain_id

    def try_batches_of(self, size: int) -> None:
        """For small calls. A node that takes fewer gets fewer."""
        self._batch_size = self._most = size

    def admit(self, node: Node) -> None:
        """No node is believed before it has named the right chain."""
        if node in self._on_chain:
            return
        with well_formed():
            found = number(post(node, [("eth_chainId", [])])[0])
        if self._chain_id not in (None, found):
            raise Unreachable(
                f"{node.name} is on chain {found}, not {self._chain_id}; correct `rpc=` or "
                "`chain_id=`"
            )
        if found == 1 and (self._said_quorum or _is_goquorum(node)):
            raise InputError(_QUORUM_ON_1)
        self._chain_id = found
        self._on_chain.add(node)

    def _post(self, requests: Sequence[Request], node: Node, limit: int = MAX_REPLY) -> list[Any]:
        self.admit(node)
        return post(node, requests, limit)

    def call(self, method: str, *parameters: object) -> Any:
        return self.nodes.ask(partial(self._post, [(method, parameters)]))[0]

    def optional(self, method: str, *parameters: object) -> Any:
        """None if the node, or a proxy before it, will not answer this."""

        def question(node: Node) -> Any:
            self.admit(node)
            try:
                return post(node, [(method, parameters)])[0]
            except (Busy, TimedOut):
                raise
            except (Refused, Unreachable):
                return None

        return self.nodes.ask(question)

    def each(self, method: str, parameters: Sequence[Sequence[object]]) -> list[Any]:
        """One call for each list of parameters, in batches as large as the node takes."""
        results: list[Any] = []
        limited = False

        def question(node: Node) -> list[Any]:
            nonlocal limited
            some = parameters[len(results) : len(results) + self._batch_size]
            try:
                found, limited = self._post([(method, each) for each in some], node), False
                return found
            except Busy:
                if limited:  # One batch may be more than the node allows at once.
                    self._batch_size = max(len(some) // 4, 1)
                limited = True
                raise
            except (Forbidden, Refused, TooMuch) as failure:
                if len(some) == 1:
                    if isinstance(failure, Forbidden):  # So the size was not the cause.
                        self._batch_size = self._most
                    raise
                self._batch_size = len(some) // 2
                return []

        while len(results) < len(parameters):
            results += self.nodes.ask(question)
        return results

    def height(self) -> int:
        return number(self.call("eth_blockNumber"))

    def logs(
        self, query: dict[str, object], first: int, last: int
    ) -> Iterator[list[dict[str, Any]]]:
        """Pages of logs from block `first` to `last`.

        No two nodes word their limits alike, so any refusal narrows the range, down to one block.
        """
        span, wait = _FIRST_SPAN, 0
        while first <= last:
            span = min(span, self._widest, last - first + 1)
            try:
                page = self.nodes.ask(partial(self._page, query, first, span))
            except (Refused, TooMuch):
                if span == 1:
                    raise
                span, wait = span // 2, _PATIENCE
                continue
            first += span
            span, wait = (span, wait - 1) if wait else (span * 2, 0)
            if page := [log for log in page if not log.get("removed")]:
                yield page

    def _page(self, query: dict[str, object], first: int, span: int, node: Node) -> Any:
        ranged = query | {"fromBlock": hex(first), "toBlock": hex(first + span - 1)}
        limit = _PAGE_BYTES if span > 1 else MAX_REPLY
        self.admit(node)
        try:
            return post(node, [("eth_getLogs", [ranged])], limit)[0]
        except (Busy, TimedOut) as failure:
            if span == 1 or isinstance(failure, Limited):
                raise
            if isinstance(failure, TimedOut):  # Each try costs a wait, so there are few.
                self._widest = max(span // 4, 1)
            raise TooMuch(str(failure)) from None
