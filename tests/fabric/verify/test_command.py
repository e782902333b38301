"""`sigmote verify block`, its files and its state."""

import base64
import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import usage
from fabric_ledger import Ledger, stored, transaction, varint, writes
from sigmote.errors import InputError
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.verify import Checker, changes, runs, sources
from sigmote.fabric.verify.config import Config
from sigmote.fabric.verify.native import Verdict
from sigmote.protobuf import Message, encode
from support.ledger import check


@pytest.fixture(scope="module")
def made():
    """Blocks 0 to 6. Block 3 has too few endorsements, and block 4 is a configuration."""
    made = Ledger()
    made.order([made.transaction(), made.transaction()])
    made.order([transaction(made.creator, made.peers[:1])])
    made.reconfigure()
    made.order([made.transaction()])
    made.order([made.transaction()])
    return made


def read(*paths, first=0, last=None, **options):
    with Checker(threads=1, **options) as checker:
        return checker.check(sources.between(sources.Files(paths, first).blocks(), first, last))


def test_the_shared_vector(cli, shared):
    found = json.loads(cli("verify", "block", shared / "vectors/fabric", "--json").stdout)
    counts = [found[key] for key in ("blocks", "transactions", "valid", "signatures")]
    assert (counts, found["invalid"], found["unchecked"]) == ([8, 8, 8, 22], [], [])


def test_a_bad_transaction_is_named(cli, made, tmp_path):
    text = cli("verify", "block", made.write(tmp_path / "blockfile"), status=1).stdout
    assert "invalid: block 3, transaction 0 (" in text
    assert "8 transactions: 7 valid, 1 invalid, 0 unchecked; 25 signatures" in text


def test_trust_and_strict(cli, made, tmp_path):
    path, pin = made.write(tmp_path / "blockfile"), base64.b64encode(made.hashes[4]).decode()
    flags = "--from", 4, "--trust", pin, "--strict", "--json"
    found = json.loads(cli("verify", "block", path, *flags, status=1).stdout)
    assert (found["pinned"], found["valid"], len(found["unchecked"])) == (True, 1, 2)
    assert read(path, first=4).passed
    assert "64 hex" in cli("verify", "block", path, "--trust", "abc", status=2).stderr
    refused = read(path, trust=made.hashes[4])
    assert ([each.code for each in refused.invalid], refused.valid) == (["UNTRUSTED"], 0)


def test_files_of_either_kind_in_any_order(made, tmp_path):
    whole = read(made.write(tmp_path / "whole"))
    assert list(sources.blocks(tmp_path / "whole")) == made.blocks
    for number, block in enumerate(made.blocks):
        (tmp_path / f"{9 - number}.block").write_bytes(block)
    assert read(tmp_path) == whole
    (tmp_path / "empty").touch()
    tail, head = made.write(tmp_path / "b", slice(3, None)), made.write(tmp_path / "a", slice(2))
    assert read(tail, tmp_path / "empty", tmp_path / "7.block", head) == whole


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda blocks: b"".join(map(stored, blocks))[:-1], "truncated: it ends within the block"),
        (lambda blocks: stored(blocks[0]) + b"\x80", "truncated: it ends within the block"),
        (lambda blocks: blocks[0][:-9], "truncated or damaged"),
        (lambda blocks: stored(blocks[0]) + varint(2**40) + bytes(99), "over Fabric's limit"),
        (lambda blocks: stored(blocks[0]) + bytes(99), "truncated or damaged"),
        (lambda blocks: blocks[2], "block 2 holds no configuration"),
        (lambda blocks: b'{"data": {}}', "not a Fabric block"),
        (lambda blocks: b"", "no blocks"),
        (
            lambda blocks: encode((1, Message(blocks[0]).blob(1)), (2, b"\x0a\0" * 500_001)),
            "oversized",
        ),
    ],
)
def test_bad_files_get_a_clear_error(made, tmp_path, content, words):
    (tmp_path / "bad").write_bytes(content(made.blocks))
    with pytest.raises(InputError, match=words):
        read(tmp_path / "bad")


def test_a_file_of_one_oversized_block(tmp_path):
    (tmp_path / "huge.block").write_bytes(b"\x0a")
    os.truncate(tmp_path / "huge.block", 200 << 20)
    with pytest.raises(InputError, match="over Fabric's limit"):
        read(tmp_path / "huge.block")


def test_a_resumed_check_ends_as_an_unbroken_one(cli, made, tmp_path):
    path = made.write(tmp_path / "blockfile")
    whole = read(path).to_json()
    path.write_bytes(path.read_bytes()[:-9])
    assert "truncated" in cli("verify", "block", path, "--state", "s", status=2).stderr
    with Checker(state=tmp_path / "s") as checker:
        assert checker.needs_from == 5
    resumed = cli("verify", "block", made.write(path), "--state", "s", "--json", status=1)
    assert json.loads(resumed.stdout) == whole


def test_it_resumes_after_any_block(made, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "RUN_BYTES", 1)
    path, saved = made.write(tmp_path / "blockfile"), []

    def save():
        checker.save()
        saved.append(shutil.copy(tmp_path / "state", tmp_path / f"{len(saved)}.db"))

    with Checker(threads=1, state=tmp_path / "state") as checker:
        whole = checker.check(sources.Files([path]).blocks(), save)
        with pytest.raises(InputError, match="another check is using"):
            Checker(state=tmp_path / "state")
    for number in range(7):
        assert read(path, first=number, state=saved[number]) == whole
    assert check(made.blocks[3:], state=saved[2]) == whole

    for blocks, words in ((Ledger().blocks[1:], "does not continue"), ([], "do not reach")):
        with pytest.raises(InputError, match=words):
            check(blocks, state=saved[1])
    with pytest.raises(InputError, match="correct `trust="):
        check(made.blocks[1:], state=saved[1], trust=bytes(32))

    damage = {
        "PRAGMA user_version = 3": "use a newer sigmote",
        "PRAGMA application_id = 0": "no state file",
        "UPDATE progress SET state = state || ' '": "damaged",
        "DROP TABLE ids": "damaged",
    }
    for file, (change, words) in zip(saved, damage.items(), strict=False):
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.execute(change)
        with pytest.raises(InputError, match=words):
            read(path, first=saved.index(file), state=file)
    for content in (saved[5].read_bytes()[:5000], b"[]", b"", b"\xff\0"):
        saved[0].write_bytes(content)
        with pytest.raises(InputError):
            Checker(state=saved[0])
        assert saved[0].read_bytes() == content


def test_a_state_of_version_1_is_made_again_if_its_blocks_are_there(cli, made, tmp_path):
    early = check(made.blocks[:3]).to_json()
    report = {k: v for k, v in early.items() if k not in ("passed", "never_checked", "wrong_flags")}
    config = Message(made.blocks[0]).message(2).packed(1).packed(1).blob(2).hex()
    body = {"report": report, "config": config, "chaincodes": {"definitions": {}, "gap": "gone"}}
    digest = hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()
    old = json.dumps({"version": 1, "sha256": digest, "state": body})

    def resume(blocks, status):
        (tmp_path / "s").write_text(old)
        (tmp_path / "blockfile").write_bytes(b"".join(map(stored, blocks)))
        return cli("verify", "block", "blockfile", "--state", "s", "--json", status=status)

    assert json.loads(resume(made.blocks, 1).stdout) == check(made.blocks).to_json()
    assert check(made.blocks[6:], state=tmp_path / "s") == check(made.blocks)
    later = json.loads(resume(made.blocks[1:], 0).stdout)
    assert (later["blocks"], later["unchecked_transactions"]) == (7, 3) and later["never_checked"]
    other = Ledger()
    other.order([other.transaction()])
    assert "does not continue" in resume(other.blocks, 2).stderr
    assert [
        each.read_text() for each in tmp_path.glob("*s*") if each.name.strip(".")[0] == "s"
    ] == [old]


@settings(max_examples=80)
@given(st.data())
def test_a_damaged_configuration_is_read_or_refused(made, data):
    envelope = bytearray(Message(made.blocks[0]).message(2).packed(1).packed(1).blob(2))
    envelope[data.draw(st.integers(0, 9999)) % len(envelope)] = data.draw(st.integers(0, 255))
    with suppress(InputError):
        config = Config(bytes(envelope))
        identity = config.identify(made.creator.identity)
        assert identity.refusal or identity.unchecked or identity.public_key
        assert config.ordering_policy()


@settings(max_examples=80)
@given(st.data())
def test_a_damaged_change_of_configuration_is_refused_or_changes_nothing(made, data):
    def tree(envelope):
        root = pb.ConfigEnvelope.FromString(envelope).config.channel_group
        root.DiscardUnknownFields()
        return root

    old, new = (Message(made.blocks[n]).message(2).packed(1).packed(1).blob(2) for n in (0, 4))
    damaged = bytearray(new)
    damaged[data.draw(st.integers(0, 99999)) % len(new)] = data.draw(st.integers(0, 255))
    with suppress(InputError):
        changes.check("readings", Config(old), Config(bytes(damaged)), lambda *_: Verdict.MET)
        assert tree(bytes(damaged)) == tree(new)


def test_a_block_with_too_many_keys():
    made = Ledger()
    reads = encode((2, encode((1, "sigmote"), (2, b"\x0a\0" * 2_000_001))))
    made.order([made.transaction(results=reads)])
    with pytest.raises(InputError, match="oversized"):
        check(made.blocks)


def test_a_run_that_is_cut_short_is_not_saved(made, tmp_path):
    class Interrupted:
        def verify(self, jobs):
            raise KeyboardInterrupt

    path, state = made.write(tmp_path / "blockfile"), tmp_path / "state"
    with Checker(state=state) as checker:
        checker.check(sources.between(sources.Files([path]).blocks(), 0, 1))
        checker.save()
    before = state.read_bytes()
    with Checker(state=state, engine=Interrupted()) as checker:
        with pytest.raises(KeyboardInterrupt):
            checker.check(sources.between(sources.Files([path]).blocks(), 1, None))
        checker.save()
    assert state.read_bytes() == before


@pytest.mark.long
def test_a_gigabyte_in_flat_memory(tmp_path):
    made = Ledger()
    peaks = []
    for gigabytes in (0.4, 1):
        with (tmp_path / "blockfile_000000").open("ab") as file:
            while file.tell() < gigabytes * 2**30:
                keys = ({os.urandom(30).hex(): b"1"} for _ in range(500))
                made.order([made.transaction(results=writes("sigmote", each)) for each in keys])
                file.writelines(map(stored, made.blocks))
                made.blocks.clear()
        used = usage.of_command("verify", "block", tmp_path, "--json", "--threads", "2")
        assert used.status == 0
        found = json.loads(used.printed)
        assert found["valid"] == found["transactions"] == 2 + 500 * (len(made.hashes) - 2)
        peaks.append(int(used.peak_mib))
    (tmp_path / "blockfile_000000").unlink()
    print(f"Peak memory in MB: {peaks}")
    assert peaks[1] < min(1.25 * peaks[0], 450)
