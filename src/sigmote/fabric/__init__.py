"""Hyperledger Fabric from Python: profiles, identities, the SDK's client, and blocks."""
