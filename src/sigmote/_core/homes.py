"""The one table of ledgers. Each is loaded by name, so nothing imports a ledger it does not use."""

from collections.abc import Mapping
from typing import NamedTuple


class Home(NamedTuple):
    ledger: str | None
    """The class that follows `ledgers.Ledger`, as "MODULE:CLASS". It is called with `Settings`."""
    nodes: Mapping[str, str]
    """The nodes that `chains.start` can run, the default first, and the module of each."""


_ETHEREUM = "sigmote.ethereum.ledger:Ethereum"

HOMES = {
    "ethereum": Home(
        _ETHEREUM,
        {node: f"sigmote.ethereum.nodes.{node}" for node in ("embedded", "anvil", "geth")},
    ),
    "besu": Home(_ETHEREUM, {}),
    "quorum": Home(_ETHEREUM, {"goquorum": "sigmote.ethereum.nodes.goquorum"}),
    "ipfs": Home(None, {"kubo": "sigmote.chains.kubo"}),  # It keeps attachments, not readings.
    "fabric": Home("sigmote.fabric.ledger:Fabric", {"fabric": "sigmote.fabric.nodes"}),
    "sawtooth": Home("sigmote.sawtooth.ledger:Sawtooth", {"stand-in": "sigmote.sawtooth.nodes"}),
}
