"""Transactions whose flags depend on what came before them, each with the flag that a peer gives.

They run against a real network that cuts a block only after a second, so that a group is one block.
"""

import hashlib

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from fabric_ledger import channel_policy, definition, implicit_policy, signature_policy, transaction
from fabric_traffic import ENDORSER_TRANSACTION, POLICIES, Member
from sigmote.fabric.authority import _draft, _name, certificate_pem, new_key
from sigmote.protobuf import Message, encode
from support import ledger
from support.ledger_cases import CREATOR, ONE, POLICY, TWO, VALID, resigned

CONFLICT, PHANTOM, REPEAT = "MVCC_READ_CONFLICT", "PHANTOM_READ_CONFLICT", "DUPLICATE_TXID"
CHAINCODE = "state"
STALE = (1, 99)


def sha256(data):
    return hashlib.sha256(data).digest()


def _read(key, version):
    """As Go writes it, since a summary of reads is a hash of these bytes."""
    numbers = [(field, number) for field, number in enumerate(version or (), 1) if number]
    return encode((1, key), *([(2, encode(*numbers))] if version else []))


def read(key, version=None):
    return (1, _read(key, version))


def put(key, value=b"value"):
    return (3, encode((1, key), (3, value)))


def delete(key):
    return (3, encode((1, key), (2, 1)))


def guard(key, rule):
    """Sets the key's own policy, or with None takes it away."""
    policy = rule and signature_policy(rule)
    entries = [(2, encode((1, "VALIDATION_PARAMETER"), (2, policy)))] if rule else []
    return (4, encode((1, key), *entries))


def scan(start, end, found, exhausted=True, degree=None):
    """A range query. With a degree, its results are summed up in a tree of hashes."""
    reads = [(1, _read(*each)) for each in found]
    results = (5, _summary(reads, degree)) if degree else (4, encode(*reads))
    return (2, encode((1, start), (2, end), (3, int(exhausted)), results))


def _summary(reads, degree):
    """Each node covers `degree + 1` below it, and the top level is the last with a full node."""
    size = degree + 1

    def groups(items):
        return [items[at : at + size] for at in range(0, len(items), size)]

    level, hashes = 1, [sha256(encode(*group)) for group in groups(reads)]
    while len(hashes) > degree:
        level, hashes = level + 1, [sha256(b"".join(g)) if g[1:] else g[0] for g in groups(hashes)]
    return encode((1, degree), (2, level), *((3, each) for each in hashes))


def private(collection, *operations):
    """The same operations in a collection, where a block holds only hashes of keys and values."""
    fields = []
    for kind, body in operations:
        parts = Message(body)
        key = encode((1, sha256(parts.blob(1))))
        rest = body[len(encode((1, parts.blob(1)))) :]
        if value := kind == 3 and parts.blob(3):
            rest = encode((3, sha256(value)))
        fields.append(({1: 1, 3: 2, 4: 3}[kind], key + rest))
    written = [(3, bytes(32))] if any(kind == 3 for kind, _ in operations) else []
    return ("private", encode((1, collection), (2, encode(*fields)), *written))


def results(*operations, namespace=CHAINCODE):
    public = [each for each in operations if each[0] != "private"]
    hashed = [(3, body) for kind, body in operations if kind == "private"]
    return encode((2, encode((1, namespace), (2, encode(*public)), *hashed)))


class Cases:
    """Each method gives groups of (name, envelope, flag). `at` has the place of each name."""

    def __init__(self, network):
        self.network, self.creator, self.at = network, network.creator, {}
        self.one, self.two = self.both = [network.enrol(name, "peer") for name in ("org1", "org2")]
        self.is_bft = network.consensus == "bft"

    def all(self):
        collections = {"plain": None, "own": (1, TWO), "brief": None}
        defined = definition(CHAINCODE, (1, ONE, TWO), 1, collections, lifetimes={"brief": 1})
        yield [
            ("define", transaction(self.creator, self.both, "_lifecycle", defined), VALID),
            *(("endorsed by the peers themselves", e, VALID) for e in self.network.endorse(2)),
        ]
        for kind in (self.conflicts, self.ranges, self.guards, self.secrets, self.settings):
            yield from kind()
        if not self.is_bft:  # Its orderers refuse an id that they have seen.
            yield from self.repeats()
        if self.network.series == "3":
            yield from self.edwards()

    def do(self, *operations, by=None, creator=None, **named):
        endorsers = [self.one] if by is None else by
        made = results(*operations)
        return transaction(creator or self.creator, endorsers, CHAINCODE, made, **named)

    def conflicts(self):
        do = self.do
        yield [("five keys", do(*map(put, "abcde")), VALID)]
        first = self.at["five keys"]
        across = results(put("x")) + results(read("absent", STALE), namespace="sigmote")
        yield [
            ("the first of two writers", do(read("a", first), put("a")), VALID),
            ("the second of two writers", do(read("a", first), put("a"), put("b")), CONFLICT),
            ("after a write that conflicted", do(read("b", first)), VALID),
            ("a write that is not endorsed", do(put("b"), by=[]), POLICY),
            ("after a write that is not endorsed", do(read("b", first)), VALID),
            ("a blind write", do(put("a")), VALID),
            ("a version from its own block", do(read("a", (first[0] + 1, 5))), CONFLICT),
            ("a version that never was", do(read("b", STALE)), CONFLICT),
            ("a stale read that is not endorsed", do(read("b", STALE), by=[]), POLICY),
            ("the first to create a key", do(read("new"), put("new")), VALID),
            ("the second to create a key", do(read("new"), put("new")), CONFLICT),
            ("a key taken for absent", do(read("b")), CONFLICT),
            ("an absent key with a version", do(read("absent", first)), CONFLICT),
            ("a deletion", do(delete("c"), delete("never")), VALID),
            ("a key deleted in its block", do(read("c", first)), CONFLICT),
            ("absent, but deleted in its block", do(read("never")), CONFLICT),
            ("a policy alone", do(guard("d", (1, ONE)), guard("nothing", (1, TWO))), VALID),
            (
                "a stale read of another chaincode",
                transaction(self.creator, self.both, CHAINCODE, across),
                CONFLICT,
            ),
        ]
        yield [
            ("overwritten in an earlier block", do(read("a", first)), CONFLICT),
            ("the last write of a block", do(read("a", self.at["a blind write"])), VALID),
            ("an earlier one", do(read("a", self.at["the first of two writers"])), CONFLICT),
            ("deleted in an earlier block", do(read("c", first)), CONFLICT),
            ("known to be deleted", do(read("c"), read("never")), VALID),
            ("from before its policy", do(read("d", first)), CONFLICT),
            ("from its policy", do(read("d", self.at["a policy alone"])), VALID),
            ("a policy makes no key", do(read("nothing"), put("nothing")), VALID),
        ]
        if self.network.series != "2.1":  # Whose peer stops at such a write
            yield [("an empty value", do(put("e", b"")), VALID)]
            yield [("an empty value deletes", do(read("e")), VALID)]

    def ranges(self):
        do, many = self.do, [f"m{number:03}" for number in range(120)]
        yield [("keys to scan", do(*map(put, ["r1", "r3", "r5", "s1", "z1", *many])), VALID)]
        first = self.at["keys to scan"]

        def seen(*keys):
            return [(key, first) for key in keys]

        def summed(count, degree, keys=many):
            return do(scan("m", f"m{count:03}", seen(*keys[:count]), degree=degree))

        whole, partly = seen("r1", "r3", "r5"), seen("r1", "r3")
        yield [
            ("a whole range", do(scan("r", "s", whole)), VALID),
            ("without its end", do(scan("r1", "r5", partly)), VALID),
            ("read up to a key", do(scan("r", "r3", partly, exhausted=False)), VALID),
            ("read up to a key left out", do(scan("r", "r5", partly, exhausted=False)), PHANTOM),
            ("a range without an end", do(scan("s", "", seen("s1", "z1"))), VALID),
            ("an empty range", do(scan("t", "u", [])), VALID),
            ("a range taken for empty", do(scan("r", "s", [])), PHANTOM),
            ("a result too few", do(scan("r", "s", partly)), PHANTOM),
            ("a result too many", do(scan("r", "s", [*whole, *seen("r7")])), PHANTOM),
            ("a stale result", do(scan("r", "s", [*partly, ("r5", STALE)])), PHANTOM),
            ("a stale read beside a phantom", do(read("r1"), scan("r", "s", [])), CONFLICT),
            ("summed up as a peer does", summed(120, 50), VALID),
            *((f"{n} summed up in a deep tree", summed(n, 2), VALID) for n in (3, 7, 10, 31, 120)),
            ("summed up with a key left out", summed(120, 50, many[1:]), PHANTOM),
            ("an insertion that conflicts", do(read("r1"), put("r2")), CONFLICT),
            ("after an insertion that conflicts", do(scan("r", "s", whole)), VALID),
            ("an insertion", do(put("r4"), put("t1"), delete("s1"), put("m077")), VALID),
            ("a phantom from its block", do(scan("r", "s", whole), put("lost")), PHANTOM),
            ("a phantom in an empty range", do(scan("t", "u", [])), PHANTOM),
            ("a phantom past what was read", do(scan("r", "r3", partly, exhausted=False)), VALID),
            ("a result deleted in its block", do(scan("s", "t", seen("s1"))), PHANTOM),
            ("a range emptied in its block", do(scan("s", "t", [])), VALID),
            ("summed up, and changed in its block", summed(120, 50), PHANTOM),
        ]
        now = [*partly, ("r4", self.at["an insertion"]), *seen("r5")]
        yield [
            ("a phantom from an earlier block", do(scan("r", "s", whole)), PHANTOM),
            ("a range with the new key", do(scan("r", "s", now), read("lost")), VALID),
            ("summed up, and changed earlier", summed(120, 50), PHANTOM),
            ("summed up before the change", summed(77, 50), VALID),
        ]

    def guards(self):
        do, two, both = self.do, [self.two], self.both
        keys = ("kept", "moved", "freed", "gone", "tried", "raced")
        guarded = [*map(put, keys), *(guard(key, (1, TWO)) for key in keys)]
        yield [
            (
                "keys with policies",
                do(*guarded, put("joint"), guard("joint", (2, ONE, TWO))),
                VALID,
            ),
            ("in the block that sets its policy", do(put("kept"), by=both), POLICY),
            ("a key for a client", do(put("c1"), guard("c1", (1, "Org1MSP.client"))), VALID),
        ]
        yield [
            ("a key's policy met", do(put("kept"), by=two), VALID),
            ("a key's policy unmet", do(put("kept")), POLICY),
            ("a guarded key only read", do(read("joint", self.at["keys with policies"])), VALID),
            ("both that a key names", do(put("joint"), by=both), VALID),
            ("one of the two that a key names", do(put("joint"), by=two), POLICY),
            ("a key's policy for the chaincode's", do(put("c1"), by=[self.creator]), VALID),
            ("and a key without one", do(put("c1"), put("a"), by=[self.creator]), POLICY),
            ("two keys, one unmet", do(put("kept"), put("c1"), by=two), POLICY),
            ("a change of policy, unmet", do(guard("tried", (1, ONE))), POLICY),
            ("after a change that is unmet", do(put("tried"), by=two), VALID),
            ("before a change in its block", do(put("moved"), by=two), VALID),
            ("a change of policy", do(guard("moved", (1, ONE)), by=two), VALID),
            ("the old policy, in that block", do(put("moved"), by=two), POLICY),
            ("both policies, in that block", do(put("moved"), by=both), POLICY),
            ("a change that conflicts", do(read("a"), guard("raced", (1, ONE)), by=two), CONFLICT),
            ("after a change that conflicts", do(put("raced"), by=both), POLICY),
            ("a policy taken away", do(guard("freed", None), by=two), VALID),
            ("a deletion, unmet", do(delete("gone")), POLICY),
            ("a deletion, met", do(delete("gone"), by=two), VALID),
            ("deleted in its block, and unmet", do(put("gone")), POLICY),
        ]
        yield [
            ("a write keeps the policy", do(put("kept")), POLICY),
            ("the old policy", do(put("moved"), by=two), POLICY),
            ("the new policy", do(put("moved")), VALID),
            ("a policy that conflicted", do(put("raced")), POLICY),
            ("the policy before it", do(put("raced"), by=two), VALID),
            ("without its policy", do(put("freed")), VALID),
            ("a deletion ends the policy", do(put("gone")), VALID),
        ]

    def secrets(self):
        def do(*operations, name="plain", by=None):
            return self.do(private(name, *operations), by=by)

        two = [self.two]
        yield [
            ("private keys", do(put("p"), put("q"), put("g"), guard("g", (1, TWO))), VALID),
            ("a collection's policy met", do(put("p"), name="own", by=two), VALID),
            ("a collection's policy unmet", do(put("p"), name="own"), POLICY),
            ("a key's over it", do(put("g"), guard("g", (1, ONE)), name="own", by=two), VALID),
            ("a key that lives for a block", do(put("p"), name="brief"), VALID),
        ]
        first, brief = self.at["private keys"], self.at["a key that lives for a block"]
        yield [
            ("the first of two private writers", do(read("p", first), put("p")), VALID),
            ("the second of two private writers", do(read("p", first), put("p")), CONFLICT),
            ("another collection's version", do(read("p", first), name="own"), CONFLICT),
            ("a private key is not public", self.do(read("q")), VALID),
            ("a private deletion", do(delete("q")), VALID),
            ("a private key's policy met", do(put("g"), by=two), VALID),
            ("a private key's policy unmet", do(put("g")), POLICY),
            ("a key's policy for the collection's", do(put("g"), name="own"), VALID),
            ("a collection's policy for a key's", do(put("g"), name="own", by=two), POLICY),
            ("within its life", do(read("p", brief), name="brief"), VALID),
        ]
        yield [
            ("a stale private read", do(read("p", first)), CONFLICT),
            ("known to be deleted in private", do(read("q")), VALID),
            ("a change of a private key's policy", do(guard("g", (1, ONE)), by=two), VALID),
            ("a private key, in that block", do(put("g"), by=self.both), POLICY),
            ("in the block that purges it", do(read("p", brief), name="brief"), VALID),
        ]
        yield [
            ("after its life", do(read("p", brief), name="brief"), CONFLICT),
            ("known to have expired", do(read("p"), name="brief"), VALID),
        ]

    def settings(self):
        def rule(path, quantity):
            policy = implicit_policy(quantity, path.partition("/")[2])
            self.network.configure(path, policy, POLICIES)

        def alone():
            return transaction(self.creator, [self.one])

        yield [("one endorser of all", alone(), POLICY)]
        rule("Application/Admins", "ALL")  # So that the next changes need two signatures
        rule("Application/Endorsement", "ANY")
        yield [("one endorser of any", alone(), VALID)]
        rule("Application/Endorsement", "ALL")
        yield [("one endorser of all again", alone(), POLICY)]

    def repeats(self):
        do = self.do
        one, two, three, four, five = (
            self.creator.header(ENDORSER_TRANSACTION, CHAINCODE) for _ in range(5)
        )
        good = do(put("once"), header=one)
        squatter = encode(
            (1, Message(five).blob(1)), (2, Message(four).blob(2) + encode((2, b"n")))
        )
        yield [
            ("a first copy", good, VALID),
            ("a copy in its block", good, REPEAT),
            ("its id, with other writes", do(put("twice"), header=one), REPEAT),
            ("its id, not endorsed", do(put("twice"), header=one, by=[]), POLICY),
            ("a first try, not endorsed", do(put("a"), header=two, by=[]), POLICY),
            ("a second try in its block", do(put("a"), header=two), VALID),
            ("a first try that conflicts", do(read("a"), header=three), CONFLICT),
            ("a second try after the conflict", do(put("a"), header=three), REPEAT),
            ("an only try, not endorsed", do(put("a"), header=four, by=[]), POLICY),
            ("another's id", do(put("a"), header=squatter), "BAD_PROPOSAL_TXID"),
        ]
        yield [
            ("a copy in a later block", good, REPEAT),
            ("its id later, not endorsed", do(put("a"), header=one, by=[]), REPEAT),
            ("a second try in a later block", do(put("a"), header=four), REPEAT),
            ("an id that another has used", do(put("a"), header=five), REPEAT),
            (
                "copies write nothing",
                do(read("once", self.at["a first copy"]), read("twice")),
                VALID,
            ),
        ]

    def edwards(self):
        def do(**named):
            return self.do(put("edwards"), **named)

        network, key = self.network, Ed25519PrivateKey.generate()
        client, peer = (
            network.enrol("org1", role, Ed25519PrivateKey.generate()) for role in ("client", "peer")
        )
        name = _name("an Ed25519 CA")
        root = _draft(name, name, key.public_key(), True).sign(key, None)

        def issued(role, own, signer=key):
            draft = _draft(_name(role, role), name, own.public_key(), False)
            return Member("Org1MSP", certificate_pem(draft.sign(signer, None)), own)

        below = issued("peer", Ed25519PrivateKey.generate())
        forged = Member(peer.msp_id, peer.certificate, Ed25519PrivateKey.generate())
        yield [
            ("an Ed25519 creator", do(creator=client), VALID),
            ("an Ed25519 endorser", do(by=[peer]), VALID),
            ("both kinds of key", transaction(client, [peer, self.two]), VALID),
            ("a wrong Ed25519 endorsement", do(by=[forged]), POLICY),
            ("before its Ed25519 CA is added", do(by=[below]), POLICY),
        ]
        ledger.extend_msp(network, "org1", (2, certificate_pem(root)))
        unsigned = issued("peer", new_key(), Ed25519PrivateKey.generate())
        yield [
            ("of an Ed25519 CA", do(by=[below]), VALID),
            ("a P-256 key of an Ed25519 CA", do(creator=issued("client", new_key())), VALID),
            ("an Ed25519 CA's name alone", do(by=[unsigned]), POLICY),
        ]
        # Else an orderer would keep bad creators out of its blocks.
        network.configure("Writers", channel_policy((0,)), POLICIES)
        wrong = resigned(do(creator=client), lambda _: client.sign(b"something else"))
        cut = resigned(do(creator=client), lambda signature: signature[:-1])
        yield [("a wrong Ed25519 signature", wrong, CREATOR), ("a cut one", cut, CREATOR)]


def run(network):
    """Commits every case, and gives (name, flag) of each, and the blocks that hold them."""
    cases, expected, blocks = Cases(network), [], []
    for group in cases.all():
        (block,) = network.order([envelope for _, envelope, _ in group])
        number = Message(block).message(1).integer(1)
        cases.at |= {name: (number, index) for index, (name, _, _) in enumerate(group)}
        expected += [(name, flag) for name, _, flag in group]
        blocks.append(block)
    return expected, blocks
