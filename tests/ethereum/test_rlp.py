import pytest
import rlp as pyrlp
from hypothesis import given
from hypothesis import strategies as st

from sigmote import rlp
from sigmote.errors import InputError

ITEMS = st.recursive(
    st.binary(max_size=300) | st.integers(min_value=0) | st.text() | st.booleans(), st.lists
)


@given(ITEMS)
def test_agrees_with_pyrlp(item):
    encoded = rlp.encode(item)
    assert encoded == pyrlp.encode(item)
    assert rlp.decode(encoded) == pyrlp.decode(encoded)


@given(ITEMS, st.integers(min_value=0), st.binary(max_size=2))
def test_damaged_data_gets_the_verdict_of_pyrlp(item, position, patch):
    data = bytearray(rlp.encode(item))
    position %= len(data)
    data[position : position + 1] = patch
    try:
        expected = pyrlp.decode(bytes(data))
        canonical = pyrlp.encode(expected) == data
    except pyrlp.DecodingError:
        canonical = False
    if canonical:
        assert rlp.decode(data) == expected
    else:
        with pytest.raises(InputError):
            rlp.decode(data)


@pytest.mark.parametrize("size", [0, 1, 2, 54, 55, 56, 57, 253, 254, 255, 256, 65535, 65536])
def test_lengths_at_a_boundary(size):
    for item in (b"\x80" * size, [b"a"] * min(size, 300), [b"\x80" * size]):
        assert rlp.encode(item) == pyrlp.encode(item)
        assert rlp.decode(rlp.encode(item)) == item


@pytest.mark.parametrize("item", [-1, 1.5, None, {b"a": b"b"}, [b"a", None]])
def test_what_rlp_cannot_hold_is_refused(item):
    with pytest.raises(InputError):
        rlp.encode(item)


def test_depth_is_limited():
    item = []
    for _ in range(rlp.MAX_DEPTH - 1):
        item = [item]
    encoded = rlp.encode(item)
    assert rlp.decode(encoded) == item
    with pytest.raises(InputError, match="nested"):
        rlp.encode([item])
    with pytest.raises(InputError, match="nested"):
        rlp.decode(b"\xf9" + len(encoded).to_bytes(2) + encoded)
