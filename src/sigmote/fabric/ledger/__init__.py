"""The readings chaincode on Hyperledger Fabric."""

from sigmote.fabric.ledger.registry import Fabric

__all__ = ["Fabric"]
