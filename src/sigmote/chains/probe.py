"""Asking a node that we started how it is doing."""

import http.client
import json
from contextlib import closing
from typing import Any

from sigmote.chains.process import HOST
from sigmote.errors import SigmoteError


def url(port: int) -> str:
    return f"http://{HOST}:{port}"


def call(port: int, method: str, *params: object) -> Any:
    """One JSON-RPC call. Raises SigmoteError or OSError while the node is not up."""
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    with closing(http.client.HTTPConnection(HOST, port, timeout=10)) as connection:
        try:
            connection.request("POST", "/", body, {"Content-Type": "application/json"})
            return json.load(connection.getresponse())["result"]
        except (http.client.HTTPException, ValueError, KeyError) as error:
            raise SigmoteError(f"{url(port)} gave no result for {method}") from error
