"""The checks, on ledgers made here. test_real_peer.py holds the same cases against a real peer."""

import random
from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils
from cryptography.hazmat.primitives.hashes import SHA3_256, SHA256

from fabric_ledger import (
    Ledger,
    capabilities,
    channel_policy,
    definition,
    stored,
    transaction,
    writes,
)
from fabric_traffic import POLICIES, VALUES, Member
from sigmote.errors import InputError
from sigmote.fabric.authority import Authority, new_key
from sigmote.fabric.verify import Checker, judge, runs, sources
from sigmote.protobuf import Message, encode
from support import ledger, ledger_cases
from support.ledger import check, issue, verdicts
from support.ledger_cases import CREATOR, ONE, POLICY, TWO
from support.state_cases import guard, put, read, results, scan


@pytest.fixture
def made():
    return Ledger()


@pytest.fixture(scope="module")
def crafted():
    made = Ledger()
    return made, *ledger_cases.run(made)


def faults(report):
    return [(each.block, each.code) for each in report.invalid if each.transaction is None]


def last(made):
    return verdicts(check(made.blocks), made.blocks[-1])


def edwards(authority, msp_id, role):
    return issue(authority, msp_id, (role,), ed25519.Ed25519PrivateKey.generate())


def test_each_case_gets_the_peers_flag(crafted):
    made, expected, blocks = crafted
    report = check(made.blocks)
    codes = [code for block in blocks for code in verdicts(report, block)]
    assert [(name, code) for (name, _), code in zip(expected, codes, strict=True)] == expected
    assert report.valid + len(report.invalid) == report.transactions
    told = " ".join(each.reason for each in report.invalid)
    for words in ("high s", "unknown CA", "revoked", "signature is wrong", "either/own"):
        assert words in told


def test_threads_and_the_size_of_runs_change_nothing(crafted, monkeypatch):
    whole = check(crafted[0].blocks)
    monkeypatch.setattr(runs, "RUN_BYTES", 1)
    assert check(crafted[0].blocks, threads=3) == whole


class OpenSsl:
    """An engine that stops as soon as it knows the answer."""

    skipped = 0

    def holds(self, signed):
        key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), signed.public_key)
        r, s = int.from_bytes(signed.signature[:32]), int.from_bytes(signed.signature[32:])
        try:
            key.verify(utils.encode_dss_signature(r, s), signed.message, ec.ECDSA(SHA256()))
        except InvalidSignature:
            return False
        return True

    def one(self, job):
        answers, good = [self.holds(job.creator)] if job.creator else [], 0
        for place, each in enumerate(job.endorsements):
            done = job.policy == () or any(good & mask == mask for mask in job.policy or ())
            answers.append(None if done else self.holds(each))
            good |= bool(answers[-1]) << place
            self.skipped += done
        return answers

    def verify(self, jobs):
        return [self.one(job) for job in jobs]


def test_another_engine_gives_the_same_verdicts(crafted):
    blocks, engine = crafted[0].blocks, OpenSsl()
    ours, theirs = check(blocks), check(blocks, engine=engine)
    assert [verdicts(theirs, b) for b in blocks] == [verdicts(ours, b) for b in blocks]
    assert engine.skipped and ours.signatures - theirs.signatures == engine.skipped


@pytest.mark.parametrize("is_stored", [False, True])
def test_no_flipped_byte_passes(made, is_stored):
    made.order([made.transaction()])
    blocks = [stored(b)[2:] if is_stored else b for b in made.blocks]
    chance = random.Random(1)
    # Nothing covers the empty metadata entries at the end, nor a first block's empty signatures.
    ends = [len(b) - (20 if n == 0 else 4) for n, b in enumerate(blocks)]
    places = [(n, chance.randrange(end)) for n, end in enumerate(ends) for _ in range(25)]
    places += [(2, at) for at in (*range(0, 90, 2), *range(ends[2] - 90, ends[2], 2))]
    for number, at in places:
        changed = [bytearray(block) for block in blocks]
        changed[number][at] ^= 1 << chance.randrange(8)
        try:
            with Checker(threads=1) as checker:
                report = checker.check(sources.Block(bytes(b), is_stored, "test") for b in changed)
        except InputError:
            continue
        assert not report.passed, (number, at)


def test_the_hash_chain(made):
    for _ in range(3):
        made.order([made.transaction()])
    blocks = made.blocks
    assert faults(check(blocks[:3] + blocks[4:])) == [(4, "BROKEN_CHAIN")]
    assert faults(check(blocks[:3] + blocks[2:])) == [(2, "BROKEN_CHAIN")]
    made.hashes[-1] = bytes(32)
    made.order([made.transaction()])
    report = check(blocks)
    assert faults(report) == [(5, "BROKEN_CHAIN")]
    assert (report.transactions, report.valid, report.unchecked_transactions) == (6, 5, 1)


def test_a_block_number_is_hashed_as_a_signed_integer(made):
    made.hashes += [bytes(32)] * 125
    made.reconfigure()
    made.reconfigure()
    assert check(made.blocks[-2:]).last_hash == made.hashes[128].hex()


def test_moving_the_line_between_envelopes_keeps_the_data_hash_but_is_caught(made):
    made.order([made.transaction() + made.transaction()])
    assert faults(check(made.blocks)) == [(2, "BAD_BLOCK")]


def test_only_the_orderers_may_sign_a_block(made):
    stranger = issue(Authority.create("stranger"), "OrdererMSP", ("orderer",))
    for signers in ([], [made.peers[0]], [stranger], [replace(made.orderer, key=new_key())]):
        made.order([made.transaction()], signers)
    assert faults(check(made.blocks)) == [(n, "BAD_ORDERER_SIGNATURE") for n in range(2, 6)]


def test_a_forged_configuration_is_not_adopted(made):
    made.settings["Orderer/BlockValidation", POLICIES] = channel_policy((0,))
    made.reconfigure(signers=[])
    made.order([made.transaction()], signers=[])
    assert faults(check(made.blocks)) == [(n, "BAD_ORDERER_SIGNATURE") for n in (2, 3)]


def test_a_configuration_that_cannot_be_used_is_named(made):
    ledger.extend_msp(made, "org1", (2, b"no certificate"))
    report = check(made.blocks)
    assert [each.code for each in report.invalid] == ["INVALID_CONFIG_TRANSACTION"]
    assert report.valid == 2
    with pytest.raises(InputError, match="Org1MSP cannot be set up"):
        check(made.blocks[2:])


def bft(made, count, quorum):
    members = {number: made.enrol("orderer", "orderer") for number in range(1, count + 1)}
    consenters = [encode((1, n), (4, m.msp_id), (5, m.certificate)) for n, m in members.items()]
    made.settings["Orderer/Orderers", VALUES] = encode(*((1, each) for each in consenters))
    named = [encode((1, 2), (2, member.identity)) for member in members.values()]
    made.configure("Orderer/BlockValidation", channel_policy((quorum, *named)), POLICIES)
    return list(members.items())


def test_bft_needs_a_quorum_of_distinct_consenters():
    made = Ledger("V3_0")
    a, b, c, d = bft(made, 4, 3)
    enough = [a, b, c], [d, c, b, a], [a, b, c[1]]
    wanting = [a, b], [a, b, b], [a, b, b[1]], [a, b, (3, d[1])], [a, b, (9, c[1])]
    for signers in (*enough, *wanting, [a, b, c, (4, a[1])]):
        made.order([made.transaction()], signers)
    assert faults(check(made.blocks)) == [(n, "BAD_ORDERER_SIGNATURE") for n in range(6, 12)]


def test_consenters_count_only_from_fabric_3_on(made):
    made.order([made.transaction()], bft(made, 1, 1))
    assert faults(check(made.blocks)) == [(3, "BAD_ORDERER_SIGNATURE")]


def test_a_first_block_that_changes_the_orderers_must_be_pinned():
    made = Ledger("V3_0")
    signers = bft(made, 4, 3)
    made.order([made.transaction()], signers)
    assert "trust=" in check(made.blocks[2:]).invalid[0].reason
    assert check(made.blocks[2:], trust=made.hashes[2]).passed


def test_ed25519_signs_transactions_and_blocks():
    made = Ledger("V3_0")
    client, second = (edwards(made.authority("org1"), "Org1MSP", "client") for _ in range(2))
    peer = edwards(made.authority("org2"), "Org2MSP", "peer")
    stranger = edwards(Authority.create("stranger"), "Org1MSP", "client")
    orderer = edwards(made.authority("orderer"), "OrdererMSP", "orderer")
    creators = client, second, replace(second, key=client.key), stranger
    sets = [made.peers[0], peer], [made.peers[0], replace(peer, key=client.key)]
    made.order([made.transaction()], [replace(orderer, key=client.key)])
    made.order(
        [transaction(each, made.peers) for each in creators]
        + [transaction(made.creator, each) for each in sets],
        [orderer],
    )
    assert last(made) == ["VALID", "VALID", CREATOR, CREATOR, "VALID", POLICY]
    assert faults(check(made.blocks)) == [(2, "BAD_ORDERER_SIGNATURE")]


@pytest.mark.parametrize(("curve", "family"), [(ec.SECP384R1(), "SHA2"), (ec.SECP256R1(), "SHA3")])
def test_other_curves_and_sha3(made, curve, family):
    class Other(Member):
        is_low = True

        def sign(self, message):
            signed = self.key.sign(message, ec.ECDSA(SHA256() if family == "SHA2" else SHA3_256()))
            r, s = utils.decode_dss_signature(signed)
            return utils.encode_dss_signature(
                r, sorted([s, curve.group_order - s])[not self.is_low]
            )

    ledger.extend_msp(made, "org1", (8, encode((1, family))))
    keys = (ec.generate_private_key(curve) for _ in range(3))
    good, high, wrong = (
        Other(**vars(issue(made.authority("org1"), "Org1MSP", key=k))) for k in keys
    )
    high.is_low, wrong.key = False, good.key
    made.order([transaction(each, []) for each in (good, high, wrong)])
    assert last(made) == [POLICY, CREATOR, CREATOR]


def test_ed25519_is_invalid_before_fabric_3(made):
    made.order([transaction(edwards(made.authority("org1"), "Org1MSP", "client"), made.peers)])
    assert last(made) == ["BAD_CREATOR_SIGNATURE"]


def unknowable(made, organisation, role):
    """A member whose certificate has constraints that we do not evaluate."""
    limits = x509.NameConstraints([x509.DNSName("example.org")], None)
    msp_id = f"{organisation.capitalize()}MSP"
    return issue(made.authority(organisation), msp_id, (role,), extensions=[limits])


def test_a_block_whose_orderer_is_unchecked_does_not_pass(made):
    made.order([made.transaction()], [unknowable(made, "orderer", "orderer")])
    report = check(made.blocks)
    assert (report.passed, report.invalid, report.unchecked_blocks) == (False, [], 1)


def test_doubt_spreads_only_to_what_an_unchecked_transaction_may_have_changed(made):
    def do(*operations, creator=made.creator):
        return transaction(creator, made.peers, results=results(*operations, namespace="sigmote"))

    odd = unknowable(made, "org1", "client")
    made.order([do(put("a"), put("c"), guard("c", (1, ONE)), creator=odd), do(put("b"))])
    made.order(
        [do(read("a", (2, 0)), put("d")), do(read("a")), do(scan("", "b", [])), do(put("c"))]
    )
    assert last(made) == ["UNCHECKED"] * 4
    made.order([do(read("d")), do(read("b", (2, 1))), do(read("a"), read("b")), do(put("a"))])
    assert last(made) == ["UNCHECKED", "VALID", "MVCC_READ_CONFLICT", "VALID"]
    made.order([do(read("a", (4, 3)))])
    assert last(made) == ["VALID"]


def test_a_write_that_only_couchdb_refuses_is_unchecked_if_the_peer_says_so(made):
    values = {"_key": b"1"}, {"key": b'{"_rev": 1}'}, {"key": b'{"rev": 1}'}, {"_other": b"1"}
    made.order(
        [made.transaction(results=writes("sigmote", v)) for v in values], flags=[24] * 3 + [0]
    )
    assert last(made) == ["UNCHECKED", "UNCHECKED", "FLAG_MISMATCH", "VALID"]


def test_a_definition_counts_from_the_next_block_and_whatever_its_flag(made):
    def define(rule, sequence):
        return made.transaction("_lifecycle", definition("sigmote", (1, rule), sequence))

    def probes():
        return [transaction(made.creator, [peer]) for peer in made.peers]

    made.order([define(ONE, 2), *probes()])
    assert last(made) == ["VALID", POLICY, POLICY]
    made.order([define(TWO, 3)], flags=[11])
    made.order(probes())
    assert last(made) == [POLICY, "VALID"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("unsigned", "do not meet /Channel/Admins"),
        ("a member's", "do not meet /Channel/Admins"),
        ("forged", "do not meet /Channel/Admins"),
        ("smuggled", "not what its update makes"),
        ("replayed", "a version out of turn"),
        ("skipped", "does not follow 0"),
    ],
)
def test_orderers_alone_cannot_change_the_configuration(made, fault, words):
    made.settings["Application/Endorsement", POLICIES] = channel_policy((0,))
    forger = replace(made.admins[0], key=new_key())
    made.admins = {"unsigned": [], "a member's": [made.orderer], "forged": [forger]}.get(
        fault, made.admins
    )
    made.versions = {} if fault == "replayed" else made.versions
    made.sequence += fault == "skipped"
    made.reconfigure(extra=encode((VALUES, encode((1, "More")))) if fault == "smuggled" else b"")
    made.order([transaction(made.creator, [])])
    change, call = check(made.blocks).invalid
    assert (change.code, call.code) == ("INVALID_CONFIG_TRANSACTION", POLICY)
    assert words in change.reason


def test_a_change_whose_admin_is_unchecked_is_unchecked(made):
    made.admins = [unknowable(made, "orderer", "admin")]
    made.reconfigure()
    assert last(made) == ["UNCHECKED"]


def test_a_judge_that_holds_too_much_is_replaced(crafted, monkeypatch):
    whole = check(crafted[0].blocks)
    monkeypatch.setattr(judge, "MAX_HELD", 0)
    assert check(crafted[0].blocks) == whole


def test_what_cannot_be_known_is_unchecked(made):
    deep = ONE
    for _ in range(40):
        deep = (1, deep)
    made.order([made.transaction("_lifecycle", definition("deep", deep))])
    made.order([made.transaction("_lifecycle", definition("custom", plugin="mine"))])
    crowd = transaction(made.creator, made.peers * 33)
    made.order([made.transaction("deep"), made.transaction("custom"), crowd])
    assert last(made) == ["UNCHECKED"] * 3
    made.configure("Application/Capabilities", capabilities("V1_4_2"))
    made.order([made.transaction()])
    assert last(made) == ["UNCHECKED"]


def test_from_a_later_configuration_no_call_is_valid_but_faults_are_found(made):
    made.reconfigure()
    made.order([made.transaction("_lifecycle", definition("new")), again := made.transaction()])
    forger = replace(made.creator, key=new_key())
    bad = transaction(forger, made.peers), transaction(made.creator, [], "new"), again
    made.order([made.transaction(), made.transaction("new"), *bad])
    report = check(made.blocks[2:])
    assert verdicts(report, made.blocks[-1]) == [
        *["UNCHECKED"] * 2,
        CREATOR,
        POLICY,
        "DUPLICATE_TXID",
    ]
    assert "read conflicts" in report.never_checked


def test_the_peers_flags_never_make_a_transaction_valid(made):
    bad = transaction(made.creator, [])
    made.order([bad, *(made.transaction() for _ in range(3))], flags=[0, 11, 10, 0])
    assert last(made) == [POLICY, "FLAG_MISMATCH", "FLAG_MISMATCH", "VALID"]
    made.order([made.transaction()], flags=[0, 0])
    assert faults(check(made.blocks)) == [(3, "BAD_BLOCK")]


def test_units_and_listed_admins(made):
    org1, root = made.authority("org1"), Message(made.setting("Application/Org1MSP/MSP")).packed(2)
    seller, other = (issue(org1, "Org1MSP", ("client", "sales")) for _ in range(2))
    made.order([made.transaction("_lifecycle", definition("cc", (1, "Org1MSP.admin")))])
    unit = encode((1, root.blob(2)), (2, "sales"))
    ledger.extend_msp(made, "org1", (4, seller.certificate), (7, unit))
    pairs = (seller, seller), (seller, other), (made.creator, seller)
    made.order([transaction(creator, [endorser], "cc") for creator, endorser in pairs])
    assert last(made) == ["VALID", POLICY, "BAD_CREATOR_SIGNATURE"]


def test_a_block_larger_than_the_hash_queue(made):
    made.order([made.transaction(results=writes("sigmote", {"key": bytes(7 << 20)}))])
    assert check(made.blocks).valid == 3


def test_nobody_may_write_to_a_collection_that_is_not_defined(made):
    made.order([made.transaction(results=writes("sigmote", collection="absent"))])
    assert last(made) == [POLICY]
