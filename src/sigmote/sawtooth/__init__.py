"""Hyperledger Sawtooth through the C SDK: transactions and batches of any family, and the REST API.

batch = sawtooth.batch([sawtooth.intkey("set", "door", 1)], key)
with sawtooth.Client("http://127.0.0.1:8008") as client:
    client.submit(batch)
    print(client.status(batch.id, wait=30))
"""

from sigmote.sawtooth.batches import Signed, Transaction, address, batch, intkey, sign
from sigmote.sawtooth.client import Client, Status

__all__ = ["Client", "Signed", "Status", "Transaction", "address", "batch", "intkey", "sign"]
