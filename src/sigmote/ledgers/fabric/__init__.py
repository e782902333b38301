"""The readings chaincode on Hyperledger Fabric."""

from sigmote.ledgers.fabric.registry import Fabric

__all__ = ["Fabric"]
