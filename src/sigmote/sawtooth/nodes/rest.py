"""HTTP in front of the routes."""

import json
from http import HTTPStatus
from urllib.parse import parse_qsl

from sigmote._core import serving
from sigmote.sawtooth.nodes.routes import ApiError, Request
from sigmote.sawtooth.nodes.validator import Validator

MAX_BODY = 10 << 20
IDLE_S = 300


def service(validator: Validator, origin: str) -> serving.Service:
    def respond(asked: serving.Request) -> serving.Reply:
        path, _, query = asked.target.partition("?")
        kind = asked.headers.get("Content-Type", "")
        try:
            request = Request(
                validator, origin, path, dict(parse_qsl(query, keep_blank_values=True))
            )
            answer = request.get() if asked.method == "GET" else request.post(kind, asked.body)
        except ApiError as error:
            answer = error.status, error.body
        if answer is None:
            return serving.Reply(HTTPStatus.NOT_FOUND)
        body = json.dumps(answer[1], indent=2, sort_keys=True).encode()
        return serving.Reply(answer[0], body, "application/json; charset=utf-8")

    return serving.Service(respond, MAX_BODY, IDLE_S)
