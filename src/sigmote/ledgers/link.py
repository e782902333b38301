"""What a ledger hands the client: its `sigmote_link`, and the connections under it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from sigmote._core.native import CData
from sigmote.errors import InputError
from sigmote.ledgers.base import Settings
from sigmote.ledgers.nodes import NO_NODE
from sigmote.transport import Connection

HTTP_BUFFER_SIZE = 16 << 10


@dataclass(frozen=True)
class NativeLink:
    pointer: CData
    """A `sigmote_link *`."""
    connections: Sequence[Connection]
    """All that it may wait on. Those of its nodes come first, in their order."""
    keep: object
    """Whatever `pointer` points into, so that it stays alive."""
    max_transaction: int = 32 << 10
    wrapper: CData | None = None
    """A `sigmote_wrapper *` that this ledger needs around each batch of rows."""
    failed: Callable[[], int] | None = None
    """Which of `connections` failed last, where one operation uses several."""


@contextmanager
def connections(settings: Settings, urls: Sequence[str]) -> Iterator[list[Connection]]:
    """One for each URL, with the settings' TLS files and authorization. None is open yet."""
    if not urls:
        raise InputError(NO_NODE)
    with ExitStack() as stack:
        full = (url if "://" in url else f"http://{url}" for url in urls)
        yield [stack.enter_context(Connection(url, settings.transport)) for url in full]
