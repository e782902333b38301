"""`submitSigned` and `verifyRow`, with eth-account's signatures and no relay."""

from dataclasses import replace

import eth_abi
from eth_utils import keccak

from sigmote import batch, merkle
from sigmote.ethereum.ledger import signatures
from support.registry import make_rows
from support.relay import as_root, signature, submit_signed, unfunded

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
ROW_PROOF = "(bytes16,uint64,uint32,bytes,uint64,bytes,bytes32[])"


def entry(sender, data, **domain):
    return data + signature(sender, data, **domain)


def heads(site):
    return {stream.device: stream.head.next for stream in site.ledger.streams()}


def test_bad_entries_do_not_sink_the_good(site):
    good, other, revoked = unfunded(site, "good", "other", "revoked")
    site.ledger.revoke(site.chain.admin, [revoked.id])
    one = batch.encode(good.stream, batch.Head(), make_rows(2))
    two = batch.encode(good.stream, batch.head_after(one), make_rows(3))
    valid = entry(other, one)
    high_s = (ORDER - int.from_bytes(valid[-33:-1])).to_bytes(32) + bytes([55 - valid[-1]])
    bad = [
        b"",
        entry(other, b"\1short"),
        entry(other, two),
        entry(other, one, chainId=1),
        entry(other, one, verifyingContract="0x" + "11" * 20),
        entry(other, b"".join(as_root(one))),
        entry(revoked, one),
        valid[:-33] + high_s,
        one[:-1] + b"\x7e" + valid[-65:],
    ]
    assert submit_signed(site, bad)["status"] == "0x0"
    entries = [entry(good, one), *bad, entry(good, one), entry(good, two)]
    assert submit_signed(site, entries)["status"] == "0x1"
    assert heads(site) == {good.id: 5}
    assert submit_signed(site, entries)["status"] == "0x0"
    (stream,) = site.ledger.streams()
    history = [(each.batch, each.signer) for each in site.ledger.history(stream)]
    assert history == [(one, good.key.public_key), (two, good.key.public_key)]


def test_the_audit_believes_only_the_signature(site):
    (sender,) = unfunded(site, "a")
    data = batch.encode(sender.stream, batch.Head(), make_rows(1))
    address, contract = (bytes.fromhex(a[2:]) for a in (sender.key.address, site.settings.contract))

    def signer(call, claimed=address, chain_id=site.chain.chain_id):
        return signatures.signer(data, b"\xff" + call, claimed, chain_id, contract)

    assert signer(entry(sender, data)) == sender.key.public_key
    assert signer(entry(sender, data), claimed=bytes(20)) is None
    assert signer(entry(sender, data), chain_id=1) is None
    assert signer(data) is signer(data + bytes(64) + b"\x1b") is None


def verify_row(site, device, argument):
    call = keccak(text=f"verifyRow(bytes16,{ROW_PROOF})")[:4]
    call += eth_abi.encode(["bytes16", ROW_PROOF], [device, argument])
    reply = site.client.eth_call(
        {"to": site.settings.contract, "data": f"0x{call.hex()}"}, "latest"
    )
    return bool(int(reply, 16))


def test_the_contract_checks_each_rows_proof(site):
    sender, other = unfunded(site, "a", "b")
    head = batch.Head()
    for count in (1, 6, 7):
        root_batch, body = as_root(batch.encode(sender.stream, head, make_rows(count)))
        tree = merkle.Tree(batch.read_header(root_batch), body)
        proofs = [tree.proof(head.next + index) for index in range(count)]
        assert not verify_row(site, sender.id, proofs[0].argument(root_batch))
        submit_signed(site, [entry(sender, root_batch)])
        assert all(verify_row(site, sender.id, each.argument(root_batch)) for each in proofs)
        head = batch.head_after(root_batch)

    first = proofs[0]
    assert not verify_row(site, other.id, first.argument(root_batch))
    for change in (
        {"row": proofs[1].row},
        {"sequence": first.sequence + 1},
        {"sequence": first.sequence + 8},
        {"sequence": 0},
        {"names": b"\2\0"},
        {"path": first.path[:-1]},
        {"path": (*first.path, bytes(32))},
    ):
        assert not verify_row(site, sender.id, replace(first, **change).argument(root_batch))


def test_a_root_counts_only_where_it_was_committed(site):
    (sender,) = unfunded(site, "a")
    claimed, body = as_root(batch.encode(sender.stream, batch.Head(100), make_rows(1)))
    header = batch.read_header(claimed)
    misplaced = replace(header, previous=batch.Head()).encode() + claimed[batch.HEADER_SIZE :]
    assert submit_signed(site, [entry(sender, misplaced)])["status"] == "0x1"
    assert not verify_row(site, sender.id, merkle.Tree(header, body).proof(100).argument(claimed))
