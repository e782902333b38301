"""JSON-RPC 2.0 over HTTP/1.1 on loopback, with geth's limits and checks."""

import inspect
import ipaddress
import json
import logging
from functools import cache
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from sigmote._core import nesting
from sigmote._core.serving import Reply, Request, Service
from sigmote.ethereum.nodes.embedded import wire
from sigmote.ethereum.nodes.embedded.methods import Methods
from sigmote.ethereum.nodes.embedded.wire import Refusal

MAX_BODY = 5 * 1024 * 1024
MAX_BATCH = 1000
MAX_DEPTH = 32
IDLE_SECONDS = 120

_signature = cache(inspect.signature)


def answer(methods: Methods, body: bytes) -> object:
    """The reply to one HTTP request's body; None if it held only notifications."""
    try:
        request = nesting.loads(body.decode(), MAX_DEPTH)
    except ValueError:
        return _failure(None, Refusal("parse error", wire.NOT_JSON))
    if request == []:
        return _failure(None, Refusal("empty batch", wire.INVALID_REQUEST))
    if isinstance(request, list) and len(request) > MAX_BATCH:
        return [_failure(None, Refusal("batch too large", wire.INVALID_REQUEST))]
    with methods.node.lock:
        if isinstance(request, list):
            reply: object = [each for call in request if (each := _call(methods, call))] or None
        else:
            reply = _call(methods, request)
        methods.node.settle()
    return reply


def _call(methods: Methods, call: Any) -> dict[str, object] | None:
    if not isinstance(call, dict) or not isinstance(call.get("method"), str):
        return _failure(None, Refusal("invalid request", wire.INVALID_REQUEST))
    identifier = call.get("id")
    try:
        if call.get("jsonrpc") != "2.0":
            raise Refusal("invalid request", wire.INVALID_REQUEST)
        result = _invoke(methods, call["method"], call.get("params"))
        reply = {"jsonrpc": "2.0", "id": identifier, "result": result}
    except Refusal as refusal:
        reply = _failure(identifier, refusal)
    except Exception:
        logging.getLogger(__name__).exception("%s crashed.", call["method"])
        reply = _failure(identifier, Refusal("method handler crashed", wire.INTERNAL))
    return reply if "id" in call else None


def _invoke(methods: Methods, name: str, params: object) -> object:
    method = methods.find(name)
    if not isinstance(params, list | None):
        raise Refusal("non-array args", wire.INVALID_PARAMS)
    try:
        _signature(method).bind(*(params or ()))
    except TypeError as error:
        raise Refusal(str(error), wire.INVALID_PARAMS) from None
    return method(*(params or ()))


def _failure(identifier: object, refusal: Refusal) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": identifier, "error": refusal.to_json()}


def _host_allowed(header: str) -> bool:
    """A web page can point a name of its own at loopback, so the only name is localhost."""
    try:
        name = urlsplit(f"//{header}").hostname or ""
        return name == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False


def routes(methods: Methods) -> Service:
    def respond(request: Request) -> Reply:
        kind = request.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if request.method == "GET":
            return Reply(HTTPStatus.OK)  # a health check
        if not _host_allowed(request.headers.get("Host", "localhost")):
            return Reply(HTTPStatus.FORBIDDEN, b"invalid host specified\n", "text/plain", True)
        if kind != "application/json":
            why = b"invalid content type, only application/json is supported\n"
            return Reply(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, why, "text/plain", True)
        reply = answer(methods, request.body)
        text = "" if reply is None else json.dumps(reply, separators=(",", ":"))
        return Reply(HTTPStatus.OK, text.encode(), kind)

    return Service(respond, MAX_BODY, IDLE_SECONDS)
