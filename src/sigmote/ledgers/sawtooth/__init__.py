"""The readings family on Hyperledger Sawtooth, through a validator's REST API."""

from sigmote.ledgers.sawtooth.registry import Sawtooth

__all__ = ["Sawtooth"]
