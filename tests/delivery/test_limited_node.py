"""Delivery through a node that takes fewer calls than one look has."""

import time

import pytest

import sigmote
from support.node_proxy import proxy
from support.registry import make_rows


def calls_of(request):
    return request if isinstance(request, list) else [request]


def forbidding(request, forward):
    return (403, b"") if len(calls_of(request)) > 2 else forward(request)


def limiting(rate, whole):
    """To `rate` calls in any second. It refuses a batch as a `whole`, or else its surplus."""
    times = []

    def answer(request, forward):
        now, calls = time.monotonic(), calls_of(request)
        room = rate - sum(each > now - 1 for each in times)
        if whole and len(calls) > room:
            return 429, b""
        times.extend([now] * min(room, len(calls)))
        error = {"error": {"code": -32005, "message": "rate limit exceeded"}}
        replies = [forward(c) if n < room else {"id": c["id"]} | error for n, c in enumerate(calls)]
        return replies if isinstance(request, list) else replies[0]

    return answer


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(forbidding, id="403"),
        pytest.param(limiting(4, True), id="429", marks=pytest.mark.system),
        pytest.param(limiting(5, False), id="surplus", marks=pytest.mark.system),
    ],
)
def test_rows_are_delivered_and_proven(site, tmp_path, answer):
    key, rows = site.device("a").key, make_rows(3)
    place = {"contract": site.settings.contract, "chain_id": site.chain.chain_id}
    with proxy(site.chain, answer) as node:
        with sigmote.connect(rpc=node.url, key=key, outbox=tmp_path / "o", **place) as session:
            assert session.send(rows).committed == 3
        with sigmote.connect(
            rpc=node.url if answer is forbidding else site.chain.url, **place
        ) as s:
            assert s.audit(rows)
