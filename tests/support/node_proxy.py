"""An Ethereum node behind a proxy that changes what it says."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from support.chains import Client
from support.servers import serve


@contextmanager
def proxy(chain, answer, tls=None):
    """A node that `answer(request, forward)` speaks for. It may return (status, bytes,
    and any headers as pairs)."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.authorization = self.headers["Authorization"]
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = answer(request, Client(chain).post)
            whole = reply if isinstance(reply, tuple) else (200, json.dumps(reply).encode())
            status, body, *headers = whole
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with serve(Handler, tls) as server:
        yield server


def rewriting(method, change):
    def answer(request, forward):
        reply = forward(request)
        pairs = zip(request, reply, strict=True) if isinstance(reply, list) else [(request, reply)]
        for asked, told in pairs:
            if asked["method"] == method:
                told["result"] = change(told["result"])
        return reply

    return answer


def each_call(answer):
    """For `proxy`: `answer(method, params, forward)` gives one call's result, or raises `Error`."""

    def one(call, post):
        def forward(*params):
            reply = post(call | {"params": list(params or call["params"])})
            if "error" in reply:
                raise Error(reply["error"]["message"], reply["error"]["code"])
            return reply["result"]

        try:
            return {"id": call["id"], "result": answer(call["method"], call["params"], forward)}
        except Error as error:
            return {"id": call["id"], "error": {"code": error.code, "message": str(error)}}

    return lambda asked, post: (
        [one(call, post) for call in asked] if isinstance(asked, list) else one(asked, post)
    )


class Error(Exception):
    def __init__(self, message, code=-32000):
        super().__init__(message)
        self.code = code
