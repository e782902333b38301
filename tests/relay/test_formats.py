"""Trees, proofs, requests and pages, with no chain."""

import json
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigmote import batch, merkle
from sigmote.errors import InputError
from sigmote.ledgers import roots
from sigmote.relay import wire
from sigmote.rows import Row
from support.registry import make_rows
from support.relay import as_root

DOMAIN = wire.domain(1, "0x" + "11" * 20)
KINDS = {1: wire.Offer, 2: wire.Observation, 3: wire.Observation, 4: wire.SealedQuestion}
VALUES = st.none() | st.builds(
    lambda m, e: Decimal(m).scaleb(e), st.integers(-(10**18), 10**18), st.integers(-9, 9)
)
ROWS = st.builds(
    Row,
    st.none() | st.integers(0, 2**62),
    st.fixed_dictionaries({"a": VALUES, "b": VALUES}).map(lambda d: dict(sorted(d.items()))),
    st.binary(max_size=3),
)


def planted(rows, first=5):
    root_batch, body = as_root(batch.encode(b"s" * 16, batch.Head(first), rows))
    return root_batch, merkle.Tree(batch.read_header(root_batch), body)


@pytest.mark.parametrize(
    ("count", "top"),
    [
        (3, "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77"),
        (7, "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c"),
        (8, "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328"),
    ],
)
def test_the_tree_gives_certificate_transparencys_known_answers(count, top):
    spans = [(0, 0), (0, 1), (16, 1), (32, 2), (48, 2), (64, 4), (80, 8), (96, 16)]
    leaves = [bytes(range(start, start + size)) for start, size in spans]
    assert merkle.levels(leaves[:count])[-1] == [bytes.fromhex(top)]


@given(st.lists(ROWS, min_size=1, max_size=20))
def test_each_row_is_proven_against_the_root_that_c_made(rows):
    root_batch, tree = planted(rows)
    page = roots.read_page(roots.write_page(tree, 5, 1000))
    assert all(proof.proves(root_batch) for proof in page)
    assert [proof.decode() for proof in page] == rows


def test_the_largest_tree():
    row = Row(None, {"a": None})
    start = batch.encode(bytes(16), batch.Head(), [row])[batch.HEADER_SIZE :]
    header = batch.Header(batch.ROWS, bytes(16), batch.Head(), merkle.MAX_ROWS)
    root_batch, body = as_root(header.encode() + start + bytes(header.count - 1))
    assert merkle.Tree(header, body).proof(header.count - 1).proves(root_batch)
    with pytest.raises(InputError, match="smaller"):
        merkle.Tree(replace(header, count=header.count + 1), body + b"\0")


def test_a_root_binds_its_rows_their_names_and_their_place():
    root_batch, tree = planted(make_rows(4))
    proof, other = tree.proof(5), tree.proof(6)
    assert proof.proves(root_batch)
    for change in (
        {"row": other.row},
        {"sequence": 6},
        {"sequence": 9},
        {"names": proof.names.replace(b"t", b"u")},
        {"path": proof.path[:1]},
        {"path": (*proof.path, bytes(32))},
        {"row": other.path[0] + proof.path[0], "path": proof.path[1:]},
    ):
        assert not replace(proof, **change).proves(root_batch), change
    header = batch.read_header(root_batch)
    for change in ({"stream": b"x" * 16}, {"previous": batch.Head(6)}, {"count": 3}):
        moved = replace(header, **change)
        assert not replace(proof, sequence=moved.first).proves(moved.encode() + tree.root)


@given(st.binary(max_size=60), st.integers(1, 5))
def test_any_body_gives_a_tree_or_a_clear_error(body, count):
    header = batch.Header(merkle.KIND, bytes(16), batch.Head(), count)
    with suppress(InputError):
        tree = merkle.Tree(header, b"\1\0" + body)
        assert tree.proof(0).proves(header.encode() + tree.root)


@given(st.integers(0, 5), st.binary(max_size=200), st.integers(0, 200), st.booleans())
def test_any_request_is_parsed_or_refused(operation, tail, cut, plausible):
    signed = b"\1" * 64 + b"\x1b" + batch.encode_gap(bytes(16), batch.Head(), 1, 51)
    request = (bytes([1, operation]) + DOMAIN[:4] + signed * plausible + tail)[:cut]
    try:
        parsed = wire.parse(request, DOMAIN)
    except wire.Refusal as refusal:
        assert 2 < len(refusal.encode()) <= 160
    else:
        assert isinstance(parsed, KINDS[operation])


def containers(inner):
    return st.lists(inner, max_size=2) | st.dictionaries(st.just("a"), inner)


JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text("01x", max_size=4), containers, max_leaves=4
)


@given(st.sampled_from(["version", "names", "rows", "sequence", "row", "path"]), JSON)
def test_a_damaged_page_proves_no_other_row(field, value):
    rows = make_rows(2)
    root_batch, tree = planted(rows)
    page = json.loads(roots.write_page(tree, 5, 1))
    (page if field in page else page["rows"][0])[field] = value
    for proof in roots.read_page(json.dumps(page).encode()):
        assert not proof.proves(root_batch) or proof.decode() == rows[0]


@pytest.mark.parametrize("raw", [b"", b"\xff", b"[" * 100_000, b"null", b'{"version": 2}'])
def test_a_page_that_makes_no_sense_has_no_rows(raw):
    assert roots.read_page(raw) == []
