from decimal import Decimal

import eth_abi
import pytest
from eth_abi.exceptions import DecodingError
from eth_utils import keccak
from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote import abi
from sigmote.errors import InputError

ADDRESS = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
WIDTHS = range(8, 257, 8)


def bounds(bits, signed):
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)


# Each strategy gives a type's text and a strategy for its values.
def number(bits, signed, places):
    values, sign = st.integers(*bounds(bits, signed)), "" if signed else "u"
    if places:
        return f"{sign}fixed{bits}x{places}", values.map(lambda n: Decimal(f"{n}e-{places}"))
    return f"{sign}int{bits}", values


def array(element, count):
    items = st.lists(element[1], min_size=count, max_size=count or 3).map(tuple)
    return f"{element[0]}[{count or ''}]", items


def record(members):
    return f"({','.join(text for text, _ in members)})", st.tuples(*(v for _, v in members))


PLAIN = st.one_of(
    st.builds(
        number, st.sampled_from(WIDTHS), st.booleans(), st.sampled_from([0, 0, 0, 1, 18, 80])
    ),
    st.integers(1, 32).map(lambda size: (f"bytes{size}", st.binary(max_size=size))),
    st.sampled_from(
        [
            ("bytes", st.binary(max_size=70)),
            ("string", st.text()),
            ("bool", st.booleans()),
            ("address", st.binary(min_size=20, max_size=20)),
            ("function", st.binary(min_size=24, max_size=24)),
        ]
    ),
)
TYPES = st.recursive(
    PLAIN,
    lambda inner: (
        st.builds(array, inner, st.integers(0, 2))
        | st.lists(inner, min_size=1, max_size=3).map(record)
    ),
    max_leaves=6,
)


@st.composite
def cases(draw):
    members = draw(st.lists(TYPES, max_size=3))
    return [text for text, _ in members], [draw(values) for _, values in members]


@settings(max_examples=300)
@given(cases())
def test_agrees_with_eth_abi(case):
    types, values = case
    encoded = abi.encode(types, values)
    assert encoded == eth_abi.encode(types, values)
    assert abi.decode(types, encoded) == eth_abi.decode(types, encoded)
    assert abi.decode(types, encoded + b"more") == eth_abi.decode(types, encoded)


@settings(max_examples=300)
@given(cases(), st.integers(0, 40), st.sampled_from([0, 15, 30, 31]), st.integers(0, 255))
def test_damaged_data_is_refused_or_read_as_eth_abi_reads_it(case, word, offset, byte):
    types, values = case
    data = bytearray(abi.encode(types, values) or bytes(32))
    data[(32 * word + offset) % len(data)] = byte
    try:
        decoded = abi.decode(types, data)
    except InputError:
        assert data != abi.encode(types, values)
    else:
        assert decoded == eth_abi.decode(types, data)


@pytest.mark.parametrize("signed", [False, True])
def test_every_width_holds_its_range_and_no_more(signed):
    for bits in WIDTHS:
        types = [f"{'' if signed else 'u'}int{bits}"]
        low, high = bounds(bits, signed)
        for value in (low, high, max(low, -185) // 2):
            assert abi.encode(types, [value]) == eth_abi.encode(types, [value])
            assert abi.decode(types, abi.encode(types, [value])) == (value,)
        for value in (low - 1, high + 1):
            with pytest.raises(InputError, match="cannot hold"):
                abi.encode(types, [value])
            if bits < 256:
                with pytest.raises(InputError):
                    abi.decode(types, value.to_bytes(32, signed=True))


def words(*numbers):
    return b"".join(number.to_bytes(32) for number in numbers)


@pytest.mark.parametrize(
    ("type_", "data"),
    [
        ("bool", words(2)),
        ("address", words(1 << 160)),
        ("bytes4", words(1)),
        ("bytes", words(32, 1, 1)),
        ("bytes", words(32, 1) + b"a"),
        ("bytes", words(32, 33, 0)),
        ("bytes", words(0)),
        ("bytes", words(2**64 + 32, 0)),
        ("string", words(32, 1, 0xFF << 248)),
        ("uint8[]", words(32, 2**255)),
        ("uint8[]", words(32, 2**59)),
        ("uint8[1000000]", words(1)),
        ("uint8", b""),
    ],
)
def test_bad_data_is_refused_as_by_eth_abi(type_, data):
    with pytest.raises(InputError):
        abi.decode([type_], data)
    with pytest.raises((DecodingError, UnicodeError, OverflowError)):
        eth_abi.decode([type_], data)


def test_offsets_may_be_shared_but_not_without_end():
    assert abi.decode(["string", "string"], words(64, 64, 1, 0x61 << 248)) == ("a", "a")
    level = words(50, *[50 * 32] * 50)
    with pytest.raises(InputError, match="limit"):
        abi.decode(["uint16" + "[]" * 10], words(32) + level * 10)


@pytest.mark.parametrize(
    ("type_", "value", "message"),
    [
        ("uint8", True, "must be an int"),
        ("uint8", 1.0, "must be an int"),
        ("uint8", "1", "must be an int"),
        ("uint8", 10**5000, "cannot hold a number of"),
        ("bool", 1, "True or False"),
        ("bytes2", b"abc", "cannot hold 3 bytes"),
        ("bytes", "0x00", "must be bytes"),
        ("string", b"a", "must be a str"),
        ("string", "\ud800", "format"),
        ("address", ADDRESS[:-1], "40 hex digits"),
        ("address", ADDRESS[:-1] + "D", "checksum"),
        ("fixed8x1", Decimal("0.15"), "1 decimal place"),
        ("fixed8x1", Decimal("12.8"), "cannot hold"),
        ("fixed8x1", Decimal("NaN"), "decimal place"),
        ("uint8[2]", [1], "2 items"),
        ("string[]", "ab", "must be a list"),
        ("(bool,uint8[])", (True, [1, 256]), r"values\[0\]\[1\]\[1\] \(uint8\)"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_bad_values_are_named(type_, value, message):
    with pytest.raises(InputError, match=message):
        abi.encode([type_], [value])


@pytest.mark.parametrize(
    "type_",
    [
        *("", "uint7", "uint264", "uint08", "bytes0", "bytes33", "fixed8x0", "fixed8x81", "fixed8"),
        *("bool[0]", "bool[", "bool]", "()", "(bool", "bool,bool", "bool\0", "Bool", "é"),
        *("bool[4294967297]", "bool" + "[]" * 16, "(" * 5000 + "bool" + ")" * 5000),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_bad_types_are_refused(type_):
    with pytest.raises(InputError, match="type"):
        abi.decode([type_], bytes(64))


def test_the_deepest_type_works():
    for type_ in ("bytes" + "[]" * 15, "(" * 15 + "bytes" + ")" * 15):
        value = b"x"
        for _ in range(15):
            value = (value,)
        assert abi.encode([type_], [value]) == eth_abi.encode([type_], [value])
        assert abi.decode([type_], abi.encode([type_], [value])) == (value,)


ENTRY = {
    "name": "fill",
    "inputs": [
        {"type": "tuple[]", "components": [{"type": "uint256"}, {"type": "bytes1"}]},
        {"type": "address"},
    ],
}


@pytest.mark.parametrize(
    "signature",
    [
        "fill((uint256,bytes1)[],address)",
        "fill((uint, byte)[], address)",
        "function fill(\n  tuple(uint a, bytes1 b)[] calldata orders,\n  address payable to\n)",
        ENTRY,
    ],
)
def test_a_signature_may_be_written_in_any_usual_way(signature):
    values = (((7, b"x"),), ADDRESS.lower())
    call = abi.encode_call(signature, values)
    assert call[:4] == abi.selector(signature) == keccak(b"fill((uint256,bytes1)[],address)")[:4]
    assert call[4:] == eth_abi.encode(["(uint256,bytes1)[]", "address"], values)
    assert abi.decode_call(signature, call.hex()) == values
    with pytest.raises(InputError, match="selector"):
        abi.decode_call("other()", call)


def test_events():
    event = "event Set(string indexed name, uint8[] values, int16 indexed level, bool on)"
    topics = [keccak(b"Set(string,uint8[],int16,bool)"), keccak(b"door"), b"\xff" * 32]
    data = eth_abi.encode(["uint8[]", "bool"], [[1, 2], True])
    expected = (topics[1], (1, 2), -1, True)
    assert [abi.event_topic(event), abi.topic("string", "door"), abi.topic("int16", -1)] == topics
    assert abi.decode_event(event, topics, data) == expected
    assert abi.decode_event(event + " anonymous", topics[1:], data) == expected
    assert abi.topic("(uint8,string[])", (1, ["a"])) == keccak(words(1, 0x61 << 248))
    for wrong in (topics[:2], topics[::-1], [*topics[:2], b"\x7f" * 32]):
        with pytest.raises(InputError):
            abi.decode_event(event, wrong, data)


def test_reverts():
    def explain(signature, types, values):
        data = keccak(signature)[:4] + eth_abi.encode(types, values)
        return abi.decode_revert(data, [{"type": "constructor"}, "Late(uint64 next, bytes2 hash)"])

    assert explain(b"Error(string)", ["string"], ["né"]) == abi.Revert("Error", ("né",), "né")
    assert explain(b"Panic(uint256)", ["uint8"], [18]).message == "division by zero (panic 0x12)"
    late = explain(b"Late(uint64,bytes2)", ["uint64", "bytes2"], [5, b"ab"])
    assert late == abi.Revert("Late", (5, b"ab"), "Late(5, 0x6162)")
    assert explain(b"Other()", [], []).name is None
    assert abi.decode_revert("0x").message == "no reason was given"
    with pytest.raises(InputError):
        explain(b"Error(string)", [], [])
