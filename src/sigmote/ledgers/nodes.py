"""The nodes that the settings name, for ledgers that are asked over HTTP."""

from collections.abc import Callable
from typing import TypeVar

from sigmote.errors import InputError
from sigmote.ledgers.base import Settings
from sigmote.transport.web import Node, ask

NO_NODE = "no node is set; give `rpc=URL`, or run `chains.start()` and `Ledger.deploy()` here"

T = TypeVar("T")


class Nodes:
    """One serves until it fails."""

    def __init__(self, settings: Settings) -> None:
        if not settings.rpc:
            raise InputError(NO_NODE)
        self.all = [Node(url, settings.transport) for url in settings.rpc]

    def ask(self, question: Callable[[Node], T]) -> T:
        return ask(self.all, question)

    def close(self) -> None:
        for node in self.all:
            node.close()
