"""The official SDK and cbor2, in a process of their own. It answers pickled calls."""

import hashlib
import pickle
import sys

from sigmote.sawtooth import official

official.activate()

import cbor2  # noqa: E402
from sawtooth_sdk.protobuf.batch_pb2 import Batch, BatchHeader, BatchList  # noqa: E402
from sawtooth_sdk.protobuf.transaction_pb2 import Transaction, TransactionHeader  # noqa: E402
from sawtooth_signing import CryptoFactory, create_context, secp256k1  # noqa: E402


def signer(secret):
    key = secp256k1.Secp256k1PrivateKey.from_bytes(secret)
    return CryptoFactory(create_context("secp256k1")).new_signer(key)


def transaction(fields, key, batcher):
    header = TransactionHeader(
        batcher_public_key=batcher.get_public_key().as_hex(),
        signer_public_key=key.get_public_key().as_hex(),
        family_name=fields["family"],
        family_version=fields["version"],
        payload_sha512=hashlib.sha512(fields["payload"]).hexdigest(),
        **{name: fields[name] for name in ("inputs", "outputs", "dependencies", "nonce")},
    ).SerializeToString()
    return Transaction(header=header, header_signature=key.sign(header), payload=fields["payload"])


def batch(items, secret):
    batcher = signer(secret)
    transactions = [transaction(fields, signer(key), batcher) for fields, key in items]
    header = BatchHeader(
        signer_public_key=batcher.get_public_key().as_hex(),
        transaction_ids=[each.header_signature for each in transactions],
    ).SerializeToString()
    made = Batch(header=header, header_signature=batcher.sign(header), transactions=transactions)
    return BatchList(batches=[made]).SerializeToString()


CALLS = {
    "batch": batch,
    "cbor": cbor2.dumps,
    "short_cbor": lambda v: cbor2.dumps(v, canonical=True),
}

if __name__ == "__main__":
    while sys.stdin.buffer.peek(1):
        name, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(CALLS[name](*arguments), sys.stdout.buffer)
        sys.stdout.flush()
