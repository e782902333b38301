"""From a URL and its settings to a native stream that the C clients can use.

with Connection("https://node.example", Options(ca_file=path)) as node:
    lib.sigmote_http_init(http, buffer, len(buffer), node.endpoint)
    ...
    while lib.sigmote_http_poll(http) == lib.SIGMOTE_PENDING:
        wait([node], http.deadline_ms)
"""

from sigmote.transport.native import NEVER, Connection, Http, Reply, ticks_ms, wait
from sigmote.transport.options import Options

__all__ = ["NEVER", "Connection", "Http", "Options", "Reply", "ticks_ms", "wait"]
