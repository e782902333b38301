"""Sessions on a site's archive, and nodes that count or lack things."""

import json
from collections import Counter
from contextlib import contextmanager

import sigmote
from support.node_proxy import each_call, proxy


def connect(site, **settings):
    return sigmote.connect(**{"rpc": site.chain.url, "contract": site.settings.contract} | settings)


def read(site, **settings):
    with connect(site, **settings) as session:
        return session.read()


def read_offline(path, **settings):
    with sigmote.connect(archive=path, offline=True, **settings) as session:
        return session.read()


@contextmanager
def counting(chain, check=lambda method, params: None):
    """Its `calls` and `sizes` are by method."""

    def answer(method, params, forward):
        node.calls[method] += 1
        check(method, params)
        node.sizes[method] += len(json.dumps(result := forward()))
        return result

    with proxy(chain, each_call(answer)) as node:
        node.calls, node.sizes = Counter(), Counter()
        yield node


def pruned(chain, last):
    """As reth does, it passes over the logs up to block `last` without a word."""

    def answer(method, params, forward):
        found = forward()
        if method == "eth_getLogs":
            return [log for log in found if int(log["blockNumber"], 16) > last]
        return (
            None
            if method.startswith("eth_getTransaction") and is_old(found["blockNumber"])
            else found
        )

    def is_old(number):
        return int(number, 16) <= last

    return proxy(chain, each_call(answer))
