"""The REST API, as the operator and the auditor use it."""

import time
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from sigmote._core import nesting
from sigmote.errors import SigmoteError
from sigmote.ledgers.base import Settings
from sigmote.ledgers.nodes import Nodes
from sigmote.sawtooth import Signed
from sigmote.transport.web import Node, TooMuch, Unreachable

MAX_DEPTH = 12
COMMIT_S = 120
NO_STATE = 75
_NOT_ADMITTED = 30
_NO_HEAD = (50, 70)

Json = dict[str, Any]


class ApiError(SigmoteError):
    def __init__(self, node: Node, error: Json) -> None:
        self.code = error["code"]
        remedy = "check `rpc=`"
        if self.code == _NOT_ADMITTED:
            remedy = "check that its permissions allow this key, and the family sigmote"
        super().__init__(f"{node.name} refused: {str(error['title'])[:200]}; {remedy}")


@contextmanager
def understood() -> Iterator[None]:
    """Around code that picks a node's reply apart."""
    try:
        yield
    except SigmoteError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError):
        raise SigmoteError("a reply is not as Sawtooth's REST API gives it; check `rpc=`") from None


def ask(node: Node, path: str, body: bytes | None = None) -> Json:
    status, reply = node.request(path, body, "application/octet-stream")
    try:
        answer: Json = nesting.loads(reply.decode(), MAX_DEPTH)
        if status < 300 and isinstance(answer["link"], str):
            return answer
        error = ApiError(node, answer["error"])
    except (LookupError, TypeError, ValueError):
        raise Unreachable(
            f"{node.name} is no Sawtooth REST API (HTTP {status}); check `rpc=` and `ledger=`"
        ) from None
    if error.code in _NO_HEAD:
        raise Unreachable(f"{node.name} lacks a block that was seen before; try again")
    raise error


class Api:
    def __init__(self, settings: Settings) -> None:
        self.nodes = Nodes(settings)

    def get(self, path: str, **query: str | int) -> Json:
        target = f"{path}?{urlencode(query, safe=',')}" if query else path
        return self.nodes.ask(lambda node: ask(node, target))

    def pages(self, path: str, limit: int, **query: str) -> Iterator[Json]:
        """Each item. A link in a reply is never followed: it could lead to another host."""
        starts = set()
        while True:
            try:
                page = self.get(path, limit=limit, **query)
            except TooMuch:
                if (limit := limit // 2) == 0:
                    raise
                continue
            yield from page["data"]
            if not (start := page["paging"].get("next_position")):
                return
            if start in starts:
                raise SigmoteError("the node's pages go round in a circle; try another node")
            starts.add(start)
            query |= {"start": start, "head": page["head"]}

    def state(self, address: str) -> bytes | None:
        try:
            answer = self.get(f"/state/{address}")
        except ApiError as error:
            if error.code == NO_STATE:
                return None
            raise
        return b64decode(answer["data"], validate=True)

    def commit(self, batch: Signed) -> str | None:
        """None once it is committed; else the processor's reason."""
        deadline, verdict = time.monotonic() + COMMIT_S, "UNKNOWN"
        while time.monotonic() < deadline:
            if verdict == "UNKNOWN":
                self.nodes.ask(lambda node: ask(node, "/batches", batch.data))
            (status,) = self.get("/batch_statuses", id=batch.id, wait=10)["data"]
            if (verdict := status["status"]) == "COMMITTED":
                return None
            if verdict == "INVALID":
                return " ".join(each.get("message", "") for each in status["invalid_transactions"])
            time.sleep(0.5)
        raise SigmoteError(
            f"the batch is not committed after {COMMIT_S} s, though it may yet be; check that "
            "`python -m sigmote.sawtooth.processor` runs beside each validator"
        )
