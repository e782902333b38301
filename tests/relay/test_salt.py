"""Salted root batches, and excerpts of them."""

import hashlib
import random
from dataclasses import replace
from decimal import Decimal

import pytest

from sigmote import batch, merkle
from sigmote._core.native import ffi, lib
from sigmote.rows import Row


def rows(count):
    return [Row(10**9 * n, {"t": Decimal(n % 3)}) for n in range(count)]


def rooted(some, secret=b"secret", first=7):
    data = batch.encode(b"s" * 16, batch.Head(first), some)
    size, committed = ffi.new("size_t *", len(data)), ffi.new("size_t *")
    with merkle.wrapper(secret) as wrapper:
        buffer = ffi.new("uint8_t[]", len(data) + wrapper.overhead)
        ffi.memmove(buffer, data, len(data))
        assert wrapper.wrap(wrapper.context, buffer, size, committed) == lib.SIGMOTE_OK
    root_batch, body = bytes(buffer)[: merkle.SIZE], bytes(buffer)[merkle.SIZE : size[0]]
    assert merkle.rows_of(batch.read_header(root_batch), body) == data
    return root_batch, merkle.Tree(batch.read_header(root_batch), body)


def test_a_neighbour_cannot_be_guessed_from_its_hash():
    _, tree = rooted(rows(2))
    (neighbour,) = tree.excerpt([7]).hashes
    own, other = tree.proof(7).row, tree.proof(8).row
    assert hashlib.sha256(b"\0" + other).digest() == neighbour
    guess = other[merkle.SALT_SIZE :]
    for salt in (b"", own[: merkle.SALT_SIZE]):
        assert hashlib.sha256(b"\0" + salt + guess).digest() != neighbour


def test_the_salt_comes_from_the_secret_so_a_batch_made_again_has_its_root():
    assert rooted(rows(5))[0] == rooted(rows(5))[0]
    assert rooted(rows(5))[0] != rooted(rows(5), b"another")[0]
    assert rooted(rows(5), None)[0] != rooted(rows(5), None)[0]


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8, 13, 33])
def test_an_excerpt_proves_just_its_rows(count):
    root_batch, tree = rooted(rows(count))
    draw = random.Random(count)
    for _ in range(20):
        shown = draw.sample(range(7, 7 + count), draw.randint(1, count))
        excerpt = tree.excerpt(shown)
        assert excerpt.proves(root_batch)
        for sequence, leaf in excerpt.leaves.items():
            alone = merkle.row_of(excerpt.names, sequence, leaf)
            assert batch.decode(alone) == [rows(count)[sequence - 7]]
        fewer = {n: leaf for n, leaf in excerpt.leaves.items() if n != shown[0]}
        for change in (
            {"leaves": fewer},
            {"leaves": {n + 1: leaf for n, leaf in excerpt.leaves.items()}},
            {"leaves": {**fewer, shown[0]: excerpt.leaves[shown[0]] + b"\0"}},
            {"hashes": (*excerpt.hashes, bytes(32))},
            {"names": excerpt.names[:1] + b"\1" + excerpt.names[2:]},
        ):
            assert not replace(excerpt, **change).proves(root_batch), change
