"""The nodes that the settings name, for Python's own requests and for the SDK's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from sigmote.errors import InputError
from sigmote.ledgers.base import Settings
from sigmote.transport import Connection
from sigmote.transport.web import Node, ask

_NO_NODE = "no node is set; give `rpc=URL`, or run `chains.start()` and `Ledger.deploy()` here"

T = TypeVar("T")


class Nodes:
    """One serves until it fails."""

    def __init__(self, settings: Settings) -> None:
        if not (settings.rpc or settings.relay):  # A sender needs only its relay.
            raise InputError(_NO_NODE)
        self.all = [Node(url, settings.transport) for url in settings.rpc]

    def ask(self, question: Callable[[Node], T]) -> T:
        if not self.all:
            raise InputError(_NO_NODE)
        return ask(self.all, question)

    def close(self) -> None:
        for node in self.all:
            node.close()


@contextmanager
def connections(settings: Settings, urls: Sequence[str]) -> Iterator[list[Connection]]:
    """For a link: one a URL, with the settings' TLS files and authorization. None is open yet."""
    if not urls:
        raise InputError(_NO_NODE)
    with ExitStack() as stack:
        yield [stack.enter_context(Connection(url, settings.transport)) for url in urls]
