"""The registry contract on Ethereum, Besu and GoQuorum."""

from sigmote.ledgers.ethereum.registry import Ethereum

__all__ = ["Ethereum"]
