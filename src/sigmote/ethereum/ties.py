"""The way from a receipt to its block's header. We make a path, and py-trie checks it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import rlp  # type: ignore[import-untyped]
from eth_hash.auto import keccak

from sigmote import ledgers
from sigmote.ethereum import headers
from sigmote.ethereum.ledger import contract, patricia
from sigmote.ethereum.ledger.rpc import block_time_ns, data, well_formed
from sigmote.ledgers.base import Block, Deployment
from sigmote.ledgers.ties import Deed, Shown, Tie, Untrue, require

if TYPE_CHECKING:
    from sigmote.ethereum.ledger import Ethereum

SIGNERS = "validators"
NEEDS_CHANGES = False
CAVEATS = ()

_ENTRY = b"\xff"
_SIGNATURE_SIZE = 65
_EVENTS = {data(contract.topic(name)): name for name in ("Committed", "KeyAdded", "KeyRetired")}


@well_formed()
def fetch(ledger: "Ethereum", block: Block) -> Tie:
    rpc, registry = ledger.rpc, data(ledger.settings.contract or "")
    shown = rpc.call("eth_getBlockByHash", block.hash, False)
    require(shown, f"the node no longer has {block}")
    header = next(
        (h for h in headers.spellings(shown) if headers.hash_of(h) == data(block.hash)), b""
    )
    require(header, "this chain hashes its headers in a way that sigmote does not know")
    receipts = rpc.optional("eth_getBlockReceipts", block.hash) or rpc.each(
        "eth_getTransactionReceipt", [[name] for name in shown["transactions"]]
    )
    require(receipts and all(receipts), f"the node no longer has the receipts of {block}")
    trie = patricia.Trie({rlp.encode(n): headers.receipt(each) for n, each in enumerate(receipts)})
    known = trie.root == data(shown["receiptsRoot"])
    require(known, "this chain hashes its receipts in a way that sigmote does not know")
    paths = {
        index: trie.path(rlp.encode(index))
        for index, each in enumerate(receipts)
        if any(data(log["address"]) == registry for log in each["logs"])
    }
    return Tie(block.number, header, paths)


def fetch_rules(ledger: object, number: int) -> bytes:
    raise Untrue("an Ethereum block names its own validators")


def least(deployment: Deployment, batch: bytes, key: bytes, raw: bytes) -> bytes:
    """A relayed batch has a signature of its own, so the rest of its transaction stays out."""
    at = -1
    while (at := raw.find(batch, at + 1)) >= 0:
        entry = _ENTRY + raw[at : at + len(batch) + _SIGNATURE_SIZE]
        if key in ledgers.signers(deployment, batch, entry):
            return entry
    return raw


def name(signed: bytes) -> str | None:
    return None if signed[:1] in (b"", _ENTRY) else "0x" + keccak(signed).hex()


def cut(tie: Tie, signed: Mapping[int, bytes]) -> Tie:
    return replace(tie, paths={n: path for n, path in tie.paths.items() if n in signed})


def check(
    deployment: Deployment, tie: Tie, signed: Mapping[int, bytes], rules: bytes | None
) -> Shown:
    require(not tie.signatures and tie.rules is None, "a block has parts of another ledger's")
    try:
        fields = headers.fields_of(tie.header)
        signers = ["0x" + address.hex() for address in headers.validators(tie.header)]
        deeds = {
            index: list(_deeds(deployment, _receipt(fields[headers.RECEIPTS_ROOT], index, path)))
            for index, path in tie.paths.items()
        }
    except (rlp.RLPException, RecursionError):
        raise Untrue(f"block {tie.number:,} or a receipt in it is malformed") from None
    time_ns = block_time_ns(hex(int.from_bytes(fields[headers.TIME][:9])))
    number = int.from_bytes(fields[headers.NUMBER][:9])
    return Shown(Block(number, "0x" + headers.hash_of(tie.header).hex(), time_ns), deeds, signers)


def _receipt(root: bytes, index: int, path: Any) -> bytes:
    from trie.exceptions import BadTrieProof, InvalidNode, ValidationError  # Slow to import
    from trie.hexary import HexaryTrie

    nodes = [rlp.decode(each) for each in path]
    try:
        found = HexaryTrie.get_from_proof(root, rlp.encode(index), nodes)  # type: ignore[no-untyped-call]
    except (BadTrieProof, InvalidNode, ValidationError, AssertionError):
        found = b""
    require(found, "a receipt's path does not lead to its block's header")
    return bytes(found)


def _deeds(deployment: Deployment, receipt: bytes) -> Iterator[Deed]:
    for address, topics, content in headers.logs_of(receipt):
        event = _EVENTS.get(topics[0]) if topics else None
        if event and address != data(deployment.contract):
            yield Deed("foreign")
        elif event:
            log = {"topics": ["0x" + each.hex() for each in topics], "data": "0x" + content.hex()}
            yield _deed(event, contract.fields(event, log))


def _deed(event: str, fields: dict[str, Any]) -> Deed:
    if event == "Committed":
        return Deed("committed", fields["device"], fields["batch"], fields["signer"].lower())
    if event == "KeyAdded":
        return Deed("added", fields["device"], b"\4" + fields["x"] + fields["y"])
    return Deed("revoked" if fields["revoked"] else "replaced", fields["device"])
