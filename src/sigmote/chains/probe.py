"""Asking a node that we started how it is doing."""

import json
from contextlib import closing
from typing import Any

from sigmote.chains.process import HOST
from sigmote.errors import SigmoteError
from sigmote.transport import Options
from sigmote.transport.web import Node


def url(port: int) -> str:
    return f"http://{HOST}:{port}"


def fetch(port: int, field: str, path: str = "", body: bytes | None = None) -> Any:
    """A field of the JSON reply. Raises SigmoteError while the node is not up."""
    with closing(Node(url(port), Options(), timeout_s=10)) as node:
        try:
            return json.loads(node.request(path, body)[1])[field]
        except (ValueError, KeyError) as error:
            raise SigmoteError(f"{node.name} gave no {field}") from error


def call(port: int, method: str, *params: object) -> Any:
    """One JSON-RPC call."""
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return fetch(port, "result", body=json.dumps(request).encode())
