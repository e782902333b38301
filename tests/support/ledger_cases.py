"""Transactions of every kind, each with the flag that a peer gives it. They run against a real
peer, and against `fabric_ledger.Ledger` where there is none."""

import base64
from dataclasses import replace

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.utils import (
    decode_dss_signature,
    encode_dss_signature,
)
from cryptography.hazmat.primitives.serialization import Encoding

from fabric_ledger import (
    call,
    channel_policy,
    definition,
    implicit_policy,
    outcome,
    seal,
    transaction,
    writes,
)
from fabric_traffic import ENDORSER_TRANSACTION, ORDER, POLICIES, Member
from sigmote.fabric.authority import Authority, new_key
from sigmote.fabric.der import tagged
from sigmote.protobuf import Message, encode
from support import ledger
from support.ledger import issue

VALID, CREATOR, POLICY = "VALID", "BAD_CREATOR_SIGNATURE", "ENDORSEMENT_POLICY_FAILURE"
ONE, TWO = "Org1MSP.peer", "Org2MSP.peer"


def negated(der):
    r, s = decode_dss_signature(der)
    return encode_dss_signature(r, ORDER - s)


def resigned(message, change):
    """An envelope or an endorsement, with its signature changed."""
    return encode((1, Message(message).blob(1)), (2, change(Message(message).blob(2))))


def twin(member):
    """The same certificate with a high s, which anybody can make."""
    own = x509.load_pem_x509_certificate(member.certificate)
    signed = own.public_bytes(Encoding.DER)[4 : -len(own.signature) - 3]
    der = tagged(0x30, signed + tagged(3, b"\0" + negated(own.signature)))
    pem = b"-----BEGIN CERTIFICATE-----\n%s-----END CERTIFICATE-----\n" % base64.encodebytes(der)
    return Member(member.msp_id, pem, member.key)


class Cases:
    """Each method gives groups of (name, envelope, flag). A group is committed before the next."""

    def __init__(self, network):
        self.network, self.creator = network, network.creator
        self.one, self.two = self.both = [network.enrol(name, "peer") for name in ("org1", "org2")]

    def all(self):
        # Else an orderer would keep bad creators out of its blocks.
        self.network.configure("Writers", channel_policy((0,)), POLICIES)
        for kind in (self.signatures, self.certificates, self.shapes, self.policies, self.changes):
            yield from kind()

    def by(self, creator):
        return transaction(creator, self.both)

    def endorsed(self, endorsers, *arguments, **named):
        return transaction(self.creator, endorsers, *arguments, **named)

    def second_endorsement(self, change):
        made = call(self.creator, self.both)
        first, second = made.endorsements
        return seal(self.creator, made, endorsements=(first, resigned(second, change)))

    def signatures(self):
        def longer(der):
            return tagged(0x30, der[2:] + b"\x02\x01\x01")

        changes = {
            "a wrong": (lambda _: self.creator.sign(b"something else"), False),
            "a high s in the": (negated, False),
            "a cut": (lambda der: der[:-1], False),
            "a padded": (lambda der: b"\x30\x81" + der[1:], False),
            "a zero": (lambda _: encode_dss_signature(0, 0), False),
            "a byte after the": (lambda der: der + b"\0", True),
            "a third number in the": (longer, True),
        }
        good = self.by(self.creator)
        group = [("a good one", good, VALID), ("the same again", good, "DUPLICATE_TXID")]
        for name, (change, holds) in changes.items():
            group += [
                (
                    f"{name} signature",
                    resigned(self.by(self.creator), change),
                    VALID if holds else CREATOR,
                ),
                (
                    f"{name} endorsement",
                    self.second_endorsement(change),
                    VALID if holds else POLICY,
                ),
            ]
        forger = replace(self.two, key=new_key())
        yield [
            *group,
            ("too few endorsements", self.endorsed([self.one]), POLICY),
            ("none", self.endorsed([]), POLICY),
            ("one of them twice", self.endorsed([self.one, self.one]), POLICY),
            ("a bad one to spare", self.endorsed([forger, *self.both]), VALID),
        ]

    def certificates(self):
        own, stranger = self.network.authority("org1"), Authority.create("stranger")
        impostor = Authority(new_key(), own.certificate)
        for_clients = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])
        unknown = x509.UnrecognizedExtension(x509.ObjectIdentifier("1.2.3"), b"\x05\x00")
        creators = {
            "an unknown CA": (issue(stranger, "Org1MSP"), CREATOR),
            "a CA's name alone": (issue(impostor, "Org1MSP"), CREATOR),
            "another MSP's CA": (issue(own, "Org2MSP"), CREATOR),
            "an unknown MSP": (issue(own, "Org9MSP"), CREATOR),
            "no certificate": (replace(self.creator, certificate=b"junk"), CREATOR),
            "no role": (issue(own, "Org1MSP", units=("sales",)), CREATOR),
            "two roles": (issue(own, "Org1MSP", units=("client", "peer")), CREATOR),
            "a CA as creator": (issue(own, "Org1MSP", is_ca=True), CREATOR),
            "not yet in force": (issue(own, "Org1MSP", days=(5, 6)), VALID),
            "older than its CA": (issue(own, "Org1MSP", days=(-9, 9)), CREATOR),
            "for TLS clients only": (issue(own, "Org1MSP", extensions=[for_clients]), CREATOR),
            "an unknown extension": (issue(own, "Org1MSP", extensions=[unknown]), CREATOR),
            "a high s in its certificate": (twin(self.creator), VALID),
        }
        outsider, client = (
            issue(stranger, "Org2MSP", ("peer",)),
            self.network.enrol("org2", "client"),
        )
        expired = issue(own, "Org1MSP", ("peer",), days=(-0.5, -0.25))
        yield [
            ("an expired endorser", self.endorsed([expired, self.two]), VALID),
            *((name, self.by(creator), flag) for name, (creator, flag) in creators.items()),
            ("an endorser of an unknown CA", self.endorsed([self.one, outsider]), POLICY),
            ("an endorser that is no peer", self.endorsed([self.one, client]), POLICY),
        ]

    def shapes(self):
        creator, structure = self.creator, "INVALID_ENDORSER_TRANSACTION"

        def headed(*fields):
            header = Message(creator.header(ENDORSER_TRANSACTION, "sigmote"))
            changed = encode((1, header.blob(1) + encode(*fields)), (2, header.blob(2)))
            return self.endorsed(self.both, header=changed)

        def answered(answer):
            return self.endorsed(self.both, answer=answer)

        made, other, third = (call(creator, self.both) for _ in range(3))
        good, twice = outcome("sigmote"), 2 * writes("sigmote", {"a": b"1"})
        yield [
            ("an id of its own choice", headed((5, "0" * 64)), "BAD_PROPOSAL_TXID"),
            ("an epoch", headed((6, 1)), "BAD_COMMON_HEADER"),
            ("a bad extension", headed((7, b"\x12\x05")), "BAD_HEADER_EXTENSION"),
            ("another proposal", seal(creator, made, proposal=b"other"), structure),
            ("two actions", creator.seal(other.header, 2 * other.data()), structure),
            ("a group", creator.seal(third.header, third.data() + b"\x4b\x08\x01\x4c"), VALID),
            ("a message in two parts", answered(good + encode((4, encode((3, "2"))))), VALID),
            ("bad results", answered(outcome("sigmote", b"\x12\x05")), "BAD_RWSET"),
            (
                "a key that is no text",
                answered(outcome("sigmote", writes("sigmote", {b"\xff": b"1"}))),
                "BAD_RWSET",
            ),
            ("a chaincode twice", answered(outcome("sigmote", twice)), "ILLEGAL_WRITESET"),
            ("another's answer", answered(outcome("other")), "INVALID_CHAINCODE"),
            (
                "another's event",
                answered(good + encode((2, encode((1, "x"))))),
                "INVALID_OTHER_REASON",
            ),
            ("no such chaincode", self.endorsed(self.both, "absent"), "INVALID_CHAINCODE"),
        ]
        # Alone, since a peer of 2.1 waits for ever if a good transaction follows it in its block.
        yield [("a cut answer", answered(good[:-1]), "BAD_RESPONSE_PAYLOAD")]

    def define(self, *arguments, endorsers=None, **named):
        return self.endorsed(endorsers or self.both, "_lifecycle", definition(*arguments, **named))

    def policies(self):
        one, two, second = self.one, self.two, self.network.enrol("org1", "peer")
        collections = {"own": (1, TWO), "plain": None}
        yield [
            ("define", self.define("either", (1, ONE, TWO), collections=collections), VALID),
            ("define", self.define("pair", (2, ONE, ONE)), VALID),
            ("define", self.define("greedy", (2, "Org1MSP.member", ONE)), VALID),
            ("define", self.define("nested", (2, (1, ONE, TWO), TWO)), VALID),
            ("define", self.define("named", (1, encode((1, 2), (2, one.identity)))), VALID),
            ("define alone", self.define("lonely", (1, ONE), endorsers=[one]), POLICY),
        ]

        def private(endorser, name):
            return self.endorsed([endorser], "either", writes("either", collection=name))

        across = writes("either", {"a": b"1"}) + writes("pair", {"a": b"1"})
        yield [
            ("one of two", self.endorsed([two], "either"), VALID),
            ("two of one MSP", self.endorsed([one, second], "pair"), VALID),
            ("one certificate in two forms", self.endorsed([one, twin(one)], "pair"), POLICY),
            ("the lucky order", self.endorsed([self.creator, one], "greedy"), VALID),
            ("the unlucky order", self.endorsed([one, self.creator], "greedy"), POLICY),
            ("a rule that takes too many", self.endorsed(self.both, "nested"), POLICY),
            ("the named one", self.endorsed([one], "named"), VALID),
            ("not the named one", self.endorsed([second], "named"), POLICY),
            ("a refused definition", self.endorsed([one], "lonely"), "INVALID_CHAINCODE"),
            ("only reads", self.endorsed([one], "pair", b""), POLICY),
            ("writes across chaincodes", self.endorsed([one], "either", across), POLICY),
            ("a collection's policy", private(two, "own"), VALID),
            ("not a collection's policy", private(one, "own"), POLICY),
            ("a collection without a policy", private(one, "plain"), VALID),
            ("an implicit collection", private(two, "_implicit_org_Org2MSP"), VALID),
            ("another's implicit collection", private(one, "_implicit_org_Org2MSP"), POLICY),
        ]
        yield [("upgrade", self.define("either", (1, ONE), 2, collections), VALID)]
        yield [
            ("the old policy", self.endorsed([two], "either"), POLICY),
            ("the new policy", self.endorsed([one], "either"), VALID),
        ]

    def changes(self):
        network, root = self.network, self.network.authority("org2")
        middle = issue(root, "Org2MSP", units=(), is_ca=True, days=(-0.9, 99))
        issuer = Authority(middle.key, x509.load_pem_x509_certificate(middle.certificate))
        below = issue(issuer, "Org2MSP", ("peer",), days=(-0.5, 9))
        client, spared = (network.enrol("org1", "client") for _ in range(2))
        yield [
            ("before its revocation", self.by(client), VALID),
            ("before its CA is added", self.by(below), CREATOR),
        ]
        own = network.authority("org1")
        lists = ledger.crl(own, client, self.one), ledger.crl(own, spared, signer=new_key())
        ledger.extend_msp(network, "org1", *((5, each) for each in lists))
        yield [
            ("revoked", transaction(client, []), CREATOR),
            ("a revoked endorser", self.by(self.creator), POLICY),
            (
                "in a forged CRL",
                transaction(spared, [network.enrol("org1", "peer"), self.two]),
                VALID,
            ),
        ]
        network.configure(
            "Application/Endorsement", implicit_policy("ANY", "Endorsement"), POLICIES
        )
        yield [("the channel's new policy", self.endorsed([self.two]), VALID)]
        ledger.extend_msp(network, "org2", (3, middle.certificate))
        yield [
            ("of an intermediate CA", transaction(below, [below]), VALID),
            ("of the root above it", self.endorsed([self.two]), POLICY),
        ]


def run(network):
    """Commits every case, and gives (name, flag) of each, and the blocks that hold them."""
    expected, blocks = [], []
    for group in Cases(network).all():
        expected += [(name, flag) for name, _, flag in group]
        blocks += network.order([envelope for _, envelope, _ in group])
    return expected, blocks
