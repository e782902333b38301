"""No change to a proof passes with rows or claims that are untrue, and none crashes the check."""

import copy
import gzip
import json
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote.errors import InputError
from sigmote.proof import document
from support import forgeries
from support.chains import system
from support.proofs import checked, minutes, opened, packed, truck, way_of
from support.registry import make_rows, site_of

ROWS = make_rows(24)


@pytest.fixture(
    scope="module",
    params=["embedded", "sealed", "rooted", "sawtooth_chain", system("quorum"), system("fabric")],
)
def pair(request, tmp_path_factory):
    """The proofs of two devices of one registry, with other rows at the same times."""
    folder, way = tmp_path_factory.mktemp("proofs"), request.param
    chain = request.getfixturevalue("embedded" if way in ("sealed", "rooted") else way)
    with site_of(chain) as site, way_of(way, site, folder) as (sending, reading):
        found = []
        for name, rows in (("truck", ROWS), ("other", forgeries.warmer(ROWS))):
            device = truck(site, folder, name)
            for at in range(0, len(rows), 6):
                device.send(rows[at : at + 6], **sending)
            found.append(opened(device.export(f"{name}.proof", **minutes(2, 22), **reading)))
    return found


def outcome(content, pins=()):
    try:
        verdict, rows = checked(content, pins)
    except InputError:
        return None, []
    verdict.words(), json.dumps(verdict.to_json())
    return (verdict.to_json(), rows) if verdict.passed else (None, [])


@pytest.mark.parametrize("flips", [2, pytest.param(400, marks=pytest.mark.long)])
def test_no_altered_proof_passes_with_an_untrue_claim(pair, flips):
    own, other = pair
    truth, _ = outcome(own)
    assert (truth["rows"], truth["batches_accepted"]) == (20, 4)
    hashes = {block["hash"]: block for block in truth["blocks"]}
    passed = tried = 0
    for what, forged in forgeries.each(own, other, random.Random(18), flips):
        said, rows = outcome(forged)
        tried, passed = tried + 1, passed + bool(said)
        if not said:
            continue
        start = ROWS.index(rows[0])
        assert rows == ROWS[start : start + len(rows)] or not said["whole"], what
        assert all(row in ROWS for row in rows), what
        for name in ("keys", "contract", "chain_id"):
            assert said[name] == truth[name], what
        assert said["device"] == truth["device"] or not said["blocks"], what
        for block in said["blocks"]:
            # A header that nobody signs can be changed, and then has a hash that no node knows.
            true = hashes.get(block["hash"])
            if not true:
                assert not block["signers"] and own["ledger"] != "fabric", what
                assert "validators" not in str(checked(forged, ())[0].words()), what
            assert not true or (block["number"], block["time"]) == (true["number"], true["time"]), (
                what
            )
            assert not true or set(block["signers"]) <= set(true["signers"]), what
        assert {each["id"] for each in said["transactions"]} <= {
            t["id"] for t in truth["transactions"]
        }
    assert passed < tried // 2


@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_batch_left_out_fails(pair, place):
    forged = copy.deepcopy(pair[0])
    del forged["streams"][0]["runs"][0]["batches"][place]
    assert "left out" in checked(forged)[0].faults[0]


def test_a_batch_left_out_with_care_is_never_called_whole(pair):
    forged = forgeries.without_batch(pair[0], 1)
    said, rows = outcome(forged)
    assert (said["whole"], rows) == (False, ROWS[2:6] + ROWS[12:22])
    (stream,) = forged["streams"]
    stream["runs"] = [{"batches": [b for run in stream["runs"] for b in run["batches"]]}]
    assert outcome(forged) == (None, [])


def test_a_pin_refuses_another_devices_rows_under_this_name(pair):
    own, other = pair
    truth, _ = outcome(own)
    forged = other | {"device": own["device"], "blocks": [], "keys": own["keys"] + other["keys"]}
    assert "maker's word" in " ".join(outcome(forged)[0]["to_trust"])
    key = truth["keys"][0][2:]
    for pin in (key, key[2:], *(each["hash"].removeprefix("0x") for each in truth["blocks"])):
        assert outcome(own, [pin])[0]["pinned"]
        assert outcome(forged, [pin]) == (None, [])
    assert outcome(own, [key, "ab" * 32]) == (None, [])


@given(st.binary(max_size=200), st.booleans())
def test_any_bytes_are_refused(data, zipped):
    with pytest.raises(InputError):
        document.unpacked(gzip.compress(data) if zipped else data)


def test_a_later_version_is_named(pair):
    with pytest.raises(InputError, match="newer sigmote"):
        document.unpacked(packed(pair[0] | {"version": 2, "more": 1}))


@pytest.mark.parametrize("unit", [b" ", b"[", b"0,", b'{"a":'])
def test_a_bomb_is_refused_under_caps_on_memory_and_time(tmp_path, unit):
    piece = unit * ((1 << 20) // len(unit))
    with gzip.open(tmp_path / "bomb", "wb", 1) as file:
        file.write(b'{"blocks":[')
        file.writelines([piece] * (200 if unit == b" " else 1 if unit != b"0," else 3))
    capped = 'ulimit -d 900000; ulimit -t 20; exec "$0" -m sigmote proof check bomb'
    done = subprocess.run(
        ["bash", "-c", capped, sys.executable], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
