"""The readings family on Hyperledger Sawtooth, through a validator's REST API."""

from sigmote.sawtooth.ledger.registry import Sawtooth

__all__ = ["Sawtooth"]
