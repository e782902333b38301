"""A Fabric ledger made without Fabric, and transactions that any network's CAs can endorse."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding
from google.protobuf.internal.encoder import _VarintBytes as varint

from fabric_traffic import CONFIG, ENDORSER_TRANSACTION, POLICIES, VALUES, Call, Member, invocation
from sigmote.fabric.authority import Authority, _draft, _name, _sign, certificate_pem, new_key
from sigmote.fabric.verify import Checker, sources
from sigmote.protobuf import Message, encode

ROLES = {"member": 0, "admin": 1, "client": 2, "peer": 3, "orderer": 4}


def principal(name):
    msp_id, kind = name.split(".")
    return encode((2, encode((1, msp_id), (2, ROLES[kind]))))


def signature_policy(rule):
    """A rule is "Org1MSP.peer", a principal's bytes, or (how many, rule, ...)."""
    principals = []

    def build(part):
        if isinstance(part, tuple):
            return encode((2, encode((1, part[0]), *((2, build(each)) for each in part[1:]))))
        principals.append(principal(part) if isinstance(part, str) else part)
        return encode((1, len(principals) - 1))

    return encode((2, build(rule))) + encode(*((3, each) for each in principals))


def channel_policy(rule):
    return encode((1, 1), (2, signature_policy(rule)))


def implicit_policy(quantity, name):
    return encode((1, 3), (2, encode((1, name), (2, ["ANY", "ALL", "MAJORITY"].index(quantity)))))


def writes(namespace, public=None, collection=None, key_policy=None):
    """A namespace's part of a transaction's results."""
    parts = [(3, encode((1, key), (3, value))) for key, value in (public or {}).items()]
    if key_policy:
        entry = encode((1, "VALIDATION_PARAMETER"), (2, signature_policy(key_policy)))
        parts += [(4, encode((1, key), (2, entry))) for key in public]
    hashed = encode((2, encode((1, bytes(32)), (3, bytes(32)))))
    private = [(3, encode((1, collection), (2, hashed), (3, bytes(32))))] if collection else []
    return encode((2, encode((1, namespace), (2, encode(*parts)), *private)))


def definition(name, rule=None, sequence=1, collections=None, plugin="vscc", lifetimes=None):
    """The writes with which `_lifecycle` commits it. `collections` maps names to rules, and
    `lifetimes` to blocks."""
    policy = encode(
        (1, signature_policy(rule)) if rule else (2, "/Channel/Application/Endorsement")
    )
    package = b""
    for label, own in (collections or {}).items():
        members = encode((1, signature_policy((1, "Org1MSP.member"))))
        endorsers = [(8, encode((1, signature_policy(own))))] if own else []
        life = [(5, lifetimes[label])] if label in (lifetimes or {}) else []
        package += encode((1, encode((1, encode((1, label), (2, members), *life, *endorsers)))))
    fields = {
        "Sequence": encode((1, sequence)),
        "EndorsementInfo": encode((2, encode((1, "1"), (3, "escc")))),
        "ValidationInfo": encode((2, encode((1, plugin), (2, policy)))),
        "Collections": encode((2, package)),
    }
    state = {f"namespaces/fields/{name}/{field}": value for field, value in fields.items()}
    metadata = encode((1, "ChaincodeDefinition"), *((2, field) for field in fields))
    return writes("_lifecycle", {f"namespaces/metadata/{name}": metadata, **state})


def outcome(chaincode, results=None):
    results = writes(chaincode, {"key": b"value"}) if results is None else results
    return encode((1, results), (3, encode((1, 200))), (4, encode((2, chaincode), (3, "1"))))


def call(creator, endorsers, chaincode="sigmote", results=None, answer=None, header=None):
    header = header or creator.header(ENDORSER_TRANSACTION, chaincode)
    proposal, parts = invocation(chaincode, b"put"), Message(header)
    digest = hashlib.sha256(parts.blob(1) + parts.blob(2) + proposal).digest()
    response = encode((1, digest), (2, outcome(chaincode, results) if answer is None else answer))
    return Call(header, proposal, response, tuple(each.endorse(response) for each in endorsers))


def seal(creator, unsealed, **changes):
    return creator.seal(unsealed.header, replace(unsealed, **changes).data())


def transaction(creator, endorsers, *arguments, **named):
    return seal(creator, call(creator, endorsers, *arguments, **named))


def issue(authority, msp_id, units=("client",), key=None, extensions=(), days=None, is_ca=False):
    """A member with a certificate of any shape. `days` are its start and end, from now."""
    key = key or new_key()
    subject = x509.Name([*(a for unit in units for a in _name("-", unit).rdns[0]), *_name("some")])
    draft = _draft(subject, authority.certificate.subject, key.public_key(), is_ca)
    if days:
        draft._not_valid_before, draft._not_valid_after = (
            (datetime.now(UTC) + timedelta(days=each)).replace(tzinfo=None) for each in days
        )
    for extension in extensions:
        draft = draft.add_extension(extension, critical=True)
    return Member(msp_id, certificate_pem(_sign(draft, authority.key)), key)


def crl(authority, *members, signer=None):
    now = datetime.now(UTC)
    named = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.key.public_key())
    draft = x509.CertificateRevocationListBuilder().issuer_name(authority.certificate.subject)
    draft = draft.last_update(now).next_update(now + timedelta(days=1)).add_extension(named, False)
    for member in members:
        serial = x509.load_pem_x509_certificate(member.certificate).serial_number
        entry = x509.RevokedCertificateBuilder().serial_number(serial).revocation_date(now)
        draft = draft.add_revoked_certificate(entry.build())
    return draft.sign(signer or authority.key, SHA256()).public_bytes(Encoding.PEM)


def extend_msp(network, organisation, *fields):
    """Adds fields to a `FabricMSPConfig`."""
    path = f"Application/{organisation.capitalize()}MSP/MSP"
    network.configure(path, encode((2, Message(network.setting(path)).blob(2) + encode(*fields))))


def header_bytes(number, previous, data_hash):
    integer = number.to_bytes(number.bit_length() // 8 + 1)
    parts = zip((2, 4, 4), (integer, previous, data_hash), strict=True)
    body = b"".join(bytes([tag, len(value)]) + value for tag, value in parts)
    return bytes([0x30, len(body)]) + body


def stored(block):
    """As in a peer's block file."""
    parts = Message(block)
    header = parts.message(1)
    body = varint(header.integer(1))
    body += b"".join(varint(len(each)) + each for each in (header.blob(3), header.blob(2)))
    for items in (parts.message(2).repeated(1), parts.message(3).repeated(1)):
        body += varint(len(items)) + b"".join(varint(len(each)) + each for each in items)
    return varint(len(body)) + body


def with_flags(block, flags):
    parts = Message(block)
    metadata = parts.message(3).repeated(1)
    metadata[2] = bytes(flags)
    return encode((1, parts.blob(1)), (2, parts.blob(2)), (3, encode(*((1, m) for m in metadata))))


def check(blocks, **options):
    with Checker(**{"threads": 1} | options) as checker:
        return checker.check(sources.Block(b, False, "test") for b in blocks)


def verdicts(report, block):
    """The code of each of its transactions, by the report."""
    number, parts = Message(block).message(1).integer(1), Message(block).message(2).repeated(1)
    listed = {(f.block, f.transaction): f.code for f in (*report.invalid, *report.unchecked)}
    return [listed.get((number, index), "VALID") for index in range(len(parts))]


def _group(settings):
    below, own = {}, b""
    for (path, kind), content in settings.items():
        name, slash, rest = path.partition("/")
        if slash:
            below.setdefault(name, {})[rest, kind] = content
        else:
            own += encode((kind, encode((1, name), (2, encode((2, content))))))
    return own + encode(*((2, encode((1, name), (2, _group(s)))) for name, s in below.items()))


def capabilities(name):
    return encode((1, encode((1, name), (2, b""))))


class Ledger:
    """Shaped like the development network, with the methods of `fabric_traffic.Traffic`."""

    def __init__(self, capability="V2_0"):
        self.authorities = {name: Authority.create(name) for name in ("orderer", "org1", "org2")}
        self.settings = {
            ("Capabilities", VALUES): capabilities(capability),
            ("Application/Capabilities", VALUES): capabilities("V2_0"),
            ("Application/Endorsement", POLICIES): implicit_policy("ALL", "Endorsement"),
            ("Application/LifecycleEndorsement", POLICIES): implicit_policy("ALL", "Endorsement"),
            ("Orderer/BlockValidation", POLICIES): implicit_policy("ANY", "Writers"),
        }
        units = ("client", "peer", "admin", "orderer")
        nodes = encode((1, 1), *((n, encode((2, unit))) for n, unit in enumerate(units, 2)))
        for name, authority in self.authorities.items():
            msp_id = f"{name.capitalize()}MSP"
            path = f"{'Orderer' if name == 'orderer' else 'Application'}/{msp_id}"
            config = encode((1, msp_id), (2, certificate_pem(authority.certificate)), (11, nodes))
            self.settings[f"{path}/MSP", VALUES] = encode((2, config))
            self.settings[f"{path}/Endorsement", POLICIES] = channel_policy((1, f"{msp_id}.peer"))
            self.settings[f"{path}/Writers", POLICIES] = channel_policy((1, f"{msp_id}.member"))
        self.creator, self.orderer = self.enrol("org1", "client"), self.enrol("orderer", "orderer")
        self.peers = [self.enrol(name, "peer") for name in ("org1", "org2")]
        self.blocks, self.hashes, self.sequence = [], [], 0
        self.reconfigure(signers=())
        self.order([self.transaction("_lifecycle", definition("sigmote"))])

    def authority(self, organisation):
        return self.authorities[organisation]

    def enrol(self, organisation, role):
        return Member.enrol(self.authority(organisation), f"{organisation.capitalize()}MSP", role)

    def transaction(self, *arguments, **named):
        return transaction(self.creator, self.peers, *arguments, **named)

    def order(self, envelopes, signers=None, flags=b""):
        """A signer is a member, or for BFT a pair of a consenter's number and a member."""
        number, previous = len(self.hashes), self.hashes[-1] if self.hashes else b""
        data_hash = hashlib.sha256(b"".join(envelopes)).digest()
        header, value = header_bytes(number, previous, data_hash), encode((2, b"consensus"))
        signatures = encode((1, value))
        for signer in [self.orderer] if signers is None else signers:
            field, who, member = (
                (3, *signer) if isinstance(signer, tuple) else (1, signer.identity, signer)
            )
            own = encode((1, who), (2, b"nonce"))
            signatures += encode((2, encode((field, own), (2, member.sign(value + own + header)))))
        block = encode(
            (1, encode(*([(1, number), (2, previous)] if number else []), (3, data_hash))),
            (2, encode(*((1, each) for each in envelopes))),
            (3, encode((1, signatures), (1, b""), (1, bytes(flags)))),
        )
        self.hashes.append(hashlib.sha256(header).digest())
        self.blocks.append(block)
        return [block]

    def setting(self, path, kind=VALUES):
        return self.settings[path, kind]

    def configure(self, path, content, kind=VALUES):
        self.settings[path, kind] = content
        self.reconfigure()

    def reconfigure(self, signers=None):
        config = encode((1, encode((1, self.sequence), (2, _group(self.settings)))))
        self.sequence += 1
        self.order([self.orderer.seal(self.orderer.header(CONFIG), config)], signers)

    def write(self, path, blocks=slice(None)):
        path.write_bytes(b"".join(map(stored, self.blocks[blocks])))
        return path
