"""The way from a transaction to its block, whose header names its batch, whose header names it."""

from base64 import b64decode
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from sigmote._core.messages import parse
from sigmote.ledgers.base import Block, Deployment
from sigmote.ledgers.ties import Deed, Shown, Tie, Untrue, require
from sigmote.sawtooth import family
from sigmote.sawtooth import messages_pb2 as pb
from sigmote.sawtooth.ledger import signatures
from sigmote.sawtooth.ledger.api import understood
from sigmote.sawtooth.ledger.index import deeds

if TYPE_CHECKING:
    from sigmote.sawtooth.ledger import Sawtooth

SIGNERS = "validators"
NEEDS_CHANGES = True
CAVEATS = ()


@understood()
def fetch(ledger: "Sawtooth", block: Block) -> Tie:
    shown = ledger.api.get(f"/blocks/{block.hash}")["data"]
    header = shown["header"] | {
        "block_num": int(shown["header"]["block_num"]),
        "consensus": b64decode(shown["header"]["consensus"]),
    }
    paths = [
        [
            pb.BatchHeader(**batch["header"]).SerializeToString(),
            bytes.fromhex(batch["header_signature"]),
        ]
        for batch in shown["batches"]
        for _ in batch["transactions"]
    ]
    written = pb.BlockHeader(**header).SerializeToString()
    return Tie(block.number, written, dict(enumerate(paths)), [bytes.fromhex(block.hash)])


def fetch_rules(ledger: object, number: int) -> bytes:
    raise Untrue("a Sawtooth block names its own signer")


def least(deployment: Deployment, batch: bytes, key: bytes, raw: bytes) -> bytes:
    return raw


def name(signed: bytes) -> str | None:
    return str(parse(pb.Transaction, signed).header_signature)


def cut(tie: Tie, signed: Mapping[int, bytes]) -> Tie:
    return replace(tie, paths={n: path for n, path in tie.paths.items() if n in signed})


def check(
    deployment: Deployment, tie: Tie, signed: Mapping[int, bytes], rules: bytes | None
) -> Shown:
    (signature,), header = tie.signatures, parse(pb.BlockHeader, tie.header)
    validator = signatures.key_of(header.signer_public_key, signature, tie.header)
    require(validator and tie.rules is None, f"block {tie.number:,} is not signed by its validator")
    done: dict[int, list[Deed]] = {}
    for index, (batch_header, batch_id) in tie.paths.items():
        batch, transaction = (
            parse(pb.BatchHeader, batch_header),
            parse(pb.Transaction, signed[index]),
        )
        require(
            batch_id.hex() in header.batch_ids
            and signatures.key_of(batch.signer_public_key, batch_id, batch_header)
            and transaction.header_signature in batch.transaction_ids
            and signatures.signer(signed[index]),
            "a transaction's path does not lead to its block's header",
        )
        said, call = (
            parse(pb.TransactionHeader, transaction.header),
            family.Call.parse(transaction.payload),
        )
        is_ours = (said.family_name, said.family_version) == (family.NAME, family.VERSION)
        here = is_ours and call and f"0x{call.registry.hex()}" == deployment.contract
        done[index] = list(deeds(call.verb, call.args)) if call and here else []
    return Shown(Block(header.block_num, signature.hex()), done, [header.signer_public_key])
