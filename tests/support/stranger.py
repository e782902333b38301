"""A checker of proofs, written from docs/reference/formats alone. It imports nothing of sigmote.

It does not weigh Fabric's orderers against the channel's policy, and reads no attachments.
"""

import gzip
import hashlib
import hmac
import io
import json
from decimal import Decimal

import cbor2
import eth_abi
import rlp
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from eth_account import Account
from eth_account.messages import encode_typed_data
from eth_keys import keys
from eth_utils import keccak
from google.protobuf import empty_pb2, unknown_fields
from trie import HexaryTrie

unhex = bytes.fromhex


def sha(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def fields(message, number):
    found = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return [each.data for each in found if each.field_number == number]


def field(message, *numbers):
    for number in numbers:
        (message,) = fields(message, number)
    return message


def signed_k1(point, signature, message):
    key = keys.PublicKey.from_compressed_bytes(unhex(point.decode()))
    pair = keys.NonRecoverableSignature(unhex(signature.decode()))
    assert key.verify_msg_hash(sha(message), pair)
    return key.to_bytes()


def ethereum(proof, signed, batch, block, path):
    """Each ledger's function checks a batch, and gives its signer's 64 bytes or address."""
    if signed[0] == 0xFF:
        domain = {"name": "sigmote Registry", "version": "1", "chainId": proof["chain_id"]}
        domain["verifyingContract"] = proof["contract"]
        types = {"Batch": [{"name": "batch", "type": "bytes"}]}
        message = encode_typed_data(domain, types, {"batch": batch})
        signer = Account.recover_message(message, signature=signed[-65:])
    else:
        call = keccak(b"submit(bytes)")[:4] + eth_abi.encode(["bytes"], [batch])
        assert {call, unhex(proof["contract"][2:])} <= {
            each for each in rlp.decode(signed[signed[0] < 0xC0 :]) if type(each) is bytes
        }
        signer = Account.recover_transaction(signed)
    if path:
        index, nodes = path[0], [rlp.decode(node) for node in path[1]]
        root = rlp.decode(unhex(block["header"]))[5]
        receipt = HexaryTrie.get_from_proof(root, rlp.encode(index), nodes)
        event = keccak(b"Committed(bytes16,bytes16,address,bytes)")
        topics = [event, unhex(proof["device"]) + bytes(16), batch[2:18] + bytes(16)]
        log = [
            unhex(proof["contract"][2:]),
            topics,
            eth_abi.encode(["address", "bytes"], [signer, batch]),
        ]
        assert log in rlp.decode(receipt[receipt[0] < 0x80 :])[3]
    return unhex(signer[2:])


def sawtooth(proof, signed, batch, block, path):
    header, name, payload = (field(signed, n) for n in (1, 2, 3))
    assert cbor2.loads(payload) == ["submit", unhex(proof["contract"][2:]), batch]
    assert field(header, 9).decode() == hashlib.sha512(payload).hexdigest()
    if path:
        (batch_header, batch_id), top = path[1], unhex(block["header"])
        signed_k1(field(top, 3), block["signatures"][0].encode(), top)
        signed_k1(field(batch_header, 1), batch_id.hex().encode(), batch_header)
        assert name in fields(batch_header, 2)
        assert batch_id.hex().encode() in fields(top, 4)
    return signed_k1(field(header, 10), name, header)


def fabric(proof, signed, batch, block, path):
    payload = field(signed, 1)
    key = x509.load_pem_x509_certificate(field(payload, 1, 2, 1, 2)).public_key()
    key.verify(field(signed, 2), payload, ec.ECDSA(hashes.SHA256()))
    function, registry, sent = fields(field(payload, 2, 1, 2, 1, 1, 1, 3), 1)
    assert (function, registry.decode()[-32:], sent) == (b"submit", proof["contract"][-32:], batch)
    if path:
        acts = [b for s in proof["streams"] for run in s["runs"] for b in run["batches"]]
        own = {b["index"]: b["signed"] for b in acts if b["block"] == block["number"]}
        data = "".join("".join(given) or own[index] for index, given in block["paths"])
        assert field(unhex(block["header"]), 3) == sha(unhex(data))
        assert unhex(block["signatures"][1])[path[0]] == 0
    forms = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    return key.public_bytes(*forms)[1:]


def block_hash(header):
    """Ethereum's. A QBFT block must have its seals."""
    parts = rlp.decode(header)
    if parts[13] != b"ctical byzantine fault tolerance":
        return keccak(header)
    *start, round_, seals = rlp.decode(parts[12])

    def digest(number):
        return keccak(rlp.encode([*parts[:12], rlp.encode([*start, number, []]), *parts[13:]]))

    found = (keys.Signature(s).recover_public_key_from_msg_hash(digest(round_)) for s in seals)
    signers = {key.to_canonical_address() for key in found}
    assert signers <= set(start[1])
    assert 3 * len(signers) >= 2 * len(start[1])
    return digest(0)


def unsealed(secret, batch):
    suite = b"HPKE-v1HPKE\0\x10\0\1\0\1"

    def mac(key, *parts):
        return hmac.digest(key, b"".join(parts), "sha256")

    info = mac(b"", suite, b"info_hash", b"sigmote sealed batch 1")
    context, secret = b"\0" + mac(b"", suite, b"psk_id_hash") + info, mac(secret, suite, b"secret")
    key, nonce = (
        mac(secret, size.to_bytes(2), suite, label, context, b"\1")[:size]
        for size, label in ((16, b"key"), (12, b"base_nonce"))
    )
    return AESGCM(key).decrypt(nonce, batch[124:], batch[:54])


def top(low, high, leaves, others):
    if not any(low <= n < high for n in leaves):
        return others.pop(0)
    if high - low == 1:
        return sha(b"\0", leaves[low])
    middle = low + 2 ** ((high - low - 1).bit_length() - 1)
    return sha(b"\1", top(low, middle, leaves, others), top(middle, high, leaves, others))


def decoded(body, count, names):
    """The rows' times and numbers, and the names. Words are passed over."""
    read = io.BytesIO(body).read

    def varint():
        byte = read(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * varint()

    def signed():
        return (n := varint()) >> 1 ^ -(n & 1)

    def bitmap(size):
        bits = int.from_bytes(read((size + 7) // 8), "little")
        return [n for n in range(size) if bits >> n & 1]

    width, flags = read(2)
    names = [read(read(1)[0]).decode() for _ in range(width)] if flags & 1 else names
    present, listed, last, time, step, rows = range(width), [], [(0, 0)] * width, None, 0, []
    for _ in range(count):
        tag = read(1)[0]
        if tag & 7:
            step += signed() * 1000 ** (5 - (tag & 7)) if tag & 7 > 1 else 0
            time, step = (step, 0) if time is None else (time + step, step)
        present = bitmap(width) if tag & 8 else present
        changing = bitmap(width) if tag & 16 else []
        for n in present:
            mantissa, old = last[n]
            new = int.from_bytes(read(1), signed=True) if n in changing else old
            last[n] = int(Decimal(mantissa).scaleb(old - new)) + signed(), new
        more = read(1)[0] if tag & 128 else 0
        listed = bitmap(2 * width) if more & 1 else listed
        for _ in listed if tag & 64 else ():
            if (code := read(1)[0]) >= 254:
                read(varint() * (code == 255))
        read(varint() if more & 2 else 0)
        values = {names[n]: Decimal(last[n][0]).scaleb(last[n][1]) for n in present}
        rows += [] if more & 4 else [(time if tag & 7 else None, values)]
    assert not read(1)
    return rows, names


def check(data):
    """The rows of a proof, and on Ethereum the hashes of its blocks."""
    proof, rows = json.loads(gzip.decompress(data)), []
    assert (proof["format"], proof["version"]) == ("sigmote proof", 1)
    blocks = {each["number"]: each for each in proof["blocks"]}
    points = [unhex(key["public_key"])[1:] for key in proof["keys"]]
    signers = {*points, *(keccak(point)[12:] for point in points)}
    signer_of = {"ethereum": ethereum, "fabric": fabric, "sawtooth": sawtooth}[proof["ledger"]]
    for stream in proof["streams"]:
        shown, names = [], None
        for run in stream["runs"]:
            head, names = None, run.get("names", names)
            for each in run["batches"]:
                signed, block = unhex(each["signed"]), blocks.get(each["block"], {"paths": []})
                batch = signed[each["start"] :][: each["size"]]
                paths = [(n, [*map(unhex, p)]) for n, p in block["paths"] if n == each["index"]]
                assert signer_of(proof, signed, batch, block, next(iter(paths), None)) in signers
                first, count = int.from_bytes(batch[18:26]), int.from_bytes(batch[26:30])
                assert batch[2:18].hex() == stream["id"]
                assert head in (None, (first, batch[30:54]))
                head = first + count, sha(batch)[:24]
                numbers, bodies = range(first, first + count), [(batch[54:], count)]
                if batch[1] == 2:
                    bodies = [(unsealed(unhex(each["secret"]), batch), count)]
                elif batch[1] == 3:
                    start, others = (
                        unhex(each["leaves"]["names"]),
                        [*map(unhex, each["leaves"]["hashes"])],
                    )
                    numbers = {n: unhex(leaf) for n, leaf in each["leaves"]["rows"]}
                    found = top(first, first + count, numbers, others)
                    assert (sha(b"\2", batch[2:30], found, start), others) == (batch[54:], [])
                    bodies = [
                        (start + leaf[16 if start[1] & 4 else 0 :], 1) for leaf in numbers.values()
                    ]
                shown += numbers
                for body, size in bodies if batch[1] not in (1, 4) else ():
                    some, names = decoded(body, size, names)
                    rows += some
        assert shown == [n for first, count in stream["parts"] for n in range(first, first + count)]
    since, until = int(proof.get("since_ns", -(2**63))), int(proof.get("until_ns", 2**63))
    headers = [unhex(each["header"]) for each in blocks.values() if proof["ledger"] == "ethereum"]
    return (
        [row for row in rows if row[0] is None or since <= row[0] < until],
        ["0x" + block_hash(header).hex() for header in headers],
    )
