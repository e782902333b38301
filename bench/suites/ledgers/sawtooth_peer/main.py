"""The same work as sawtooth_ours.c, on the official SDK. The argument is protobuf's mode.

As shipped, the SDK's generated code loads only in the mode "python". For "upb", protobuf's native
code, its message classes are made again from the descriptors within that code.
"""

import ast
import hashlib
import sys
import time
from importlib import import_module
from typing import Any

from sigmote.sawtooth import official

MODULES = {"transaction": ("TransactionHeader",), "batch": ("BatchHeader", "BatchList")}


def shipped_classes() -> list[Any]:
    return [
        getattr(import_module(f"sawtooth_sdk.protobuf.{module}_pb2"), name)
        for module, names in MODULES.items()
        for name in names
    ]


def native_classes() -> list[Any]:
    pool = import_module("google.protobuf.descriptor_pool").DescriptorPool()
    factory = import_module("google.protobuf.message_factory")
    classes = []
    for module, names in MODULES.items():
        source = official.install() / "sawtooth_sdk" / "protobuf" / f"{module}_pb2.py"
        for node in ast.walk(ast.parse(source.read_text())):
            match node:
                case ast.keyword("serialized_pb", ast.Call(args=[ast.Constant(str(text))])):
                    pool.AddSerializedFile(text.encode("latin1"))
        classes += [factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in names]
    return classes


def main(mode: str) -> None:
    official.activate(mode)
    import cbor2
    from sawtooth_signing import CryptoFactory, create_context
    from sawtooth_signing.secp256k1 import Secp256k1PrivateKey

    tx_header, batch_header, batch_list = native_classes() if mode == "upb" else shipped_classes()
    key = Secp256k1PrivateKey.from_bytes(b"\1".ljust(32, b"\0"))
    signer = CryptoFactory(create_context("secp256k1")).new_signer(key)
    public_key = signer.get_public_key().as_hex()

    def build(number: int) -> Any:
        name = f"n{number}"
        payload = cbor2.dumps({"Verb": "set", "Name": name, "Value": number})
        addresses = ["1cf126" + hashlib.sha512(name.encode()).hexdigest()[64:]]
        header = tx_header(
            batcher_public_key=public_key,
            family_name="intkey",
            family_version="1.0",
            inputs=addresses,
            nonce=name,
            outputs=addresses,
            payload_sha512=hashlib.sha512(payload).hexdigest(),
            signer_public_key=public_key,
        ).SerializeToString()
        signature = signer.sign(header)
        batches = batch_list()
        batch = batches.batches.add()
        batch.transactions.add(header=header, header_signature=signature, payload=payload)
        batch.header = header = batch_header(
            signer_public_key=public_key, transaction_ids=[signature]
        ).SerializeToString()
        batch.header_signature = signer.sign(header)
        return batches.SerializeToString()

    for line in sys.stdin:
        start = time.process_time_ns()
        for number in range(int(line)):
            last = build(number)
        print(time.process_time_ns() - start, last.hex(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
