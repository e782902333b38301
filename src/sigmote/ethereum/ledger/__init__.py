"""The registry contract on Ethereum, Besu and GoQuorum."""

from sigmote.ethereum.ledger.registry import Ethereum

__all__ = ["Ethereum"]
