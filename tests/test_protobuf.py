"""The SDK's protobuf codec against Google's library."""

import pytest
from google.protobuf import descriptor_pb2, empty_pb2, unknown_fields
from google.protobuf.message import DecodeError
from hypothesis import given
from hypothesis import strategies as st

from sigmote import protobuf
from sigmote._core.native import ffi, lib
from sigmote.errors import InputError

numbers = st.sampled_from([1, 15, 16, 255, 256, 2047, 2048, 2**29 - 1])
sized = st.sampled_from([0, 127, 128, 16383, 16384]).map(bytes)
fields = st.lists(st.tuples(numbers, st.integers(0, 2**64 - 1) | st.binary() | sized), max_size=6)


def by_google(data):
    found = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(data))
    return [(field.field_number, field.data) for field in found]


def streamed(data, piece, enter):
    """(path, value) of each leaf; `enter` says which paths are messages."""
    stream, event = ffi.new("sigmote_pb_stream *"), ffi.new("sigmote_pb_event *")
    leaves = []
    for at in range(0, len(data), piece):
        held = ffi.from_buffer("uint8_t[]", data[at : at + piece])
        rest = ffi.new("sigmote_pb_input *", (held, len(held)))
        while (status := lib.sigmote_pb_stream_next(stream, event, rest)) == lib.SIGMOTE_OK:
            if event.kind == lib.SIGMOTE_PB_INTEGER:
                leaves.append([event.path, event.field.value])
            elif event.kind == lib.SIGMOTE_PB_PIECE:
                leaves[-1][1] += ffi.buffer(event.field.data, event.field.size)[:]
            elif event.kind == lib.SIGMOTE_PB_OPEN and not enter(event.path):
                leaves.append([event.path, b""])
            elif event.kind == lib.SIGMOTE_PB_OPEN and (
                failed := lib.sigmote_pb_stream_enter(stream)
            ):
                return failed
        if status != lib.SIGMOTE_PENDING:
            return status
    return lib.sigmote_pb_stream_finish(stream) or leaves


@given(fields)
def test_google_reads_what_we_write_and_sizes_are_foretold(pairs):
    data = protobuf.encode(*pairs)
    assert by_google(data) == pairs == list(protobuf.decode(data))
    assert len(data) == sum(
        lib.sigmote_pb_uint_size(n, v)
        if isinstance(v, int)
        else lib.sigmote_pb_bytes_size(n, len(v))
        for n, v in pairs
    )


@given(st.text(), st.integers(0, 2**64 - 1), st.integers(-(2**63), 2**63 - 1), st.binary())
def test_we_write_the_same_bytes_as_google(text, unsigned, signed, blob):
    theirs = descriptor_pb2.UninterpretedOption(
        identifier_value=text,
        positive_int_value=unsigned,
        negative_int_value=signed,
        string_value=blob,
    )
    ours = protobuf.encode((3, text), (4, unsigned), (5, signed), (7, blob))
    assert ours == theirs.SerializeToString()


@given(st.binary(max_size=8))
def test_what_we_accept_of_any_bytes_google_reads_alike(data):
    try:
        ours = list(protobuf.decode(data))
    except InputError:
        return
    assert ours == by_google(data)


@pytest.mark.parametrize(
    "text", ["08", "0880", "0a05aa", "0001", "0e00", "0d0000", "08" + "ff" * 10 + "01"]
)
def test_broken_messages_are_refused_by_both(text):
    data = bytes.fromhex(text)
    with pytest.raises(DecodeError):
        by_google(data)
    with pytest.raises(InputError):
        protobuf.Message(data)
    assert streamed(data, 1, lambda _: False) in (
        lib.SIGMOTE_ERR_MALFORMED,
        lib.SIGMOTE_ERR_TRUNCATED,
    )


@pytest.mark.parametrize("piece", [1, 2, 7, 1000])
def test_a_nested_message_streams_in_any_pieces(piece):
    message = descriptor_pb2.FileDescriptorProto(name="n" * 200)
    message.message_type.add(name="").field.add(name="f", number=300)
    message.message_type.add()
    message.options.uninterpreted_option.add(double_value=1.0)
    assert streamed(message.SerializeToString(), piece, {4, 0x402, 8, 0x8FF}.__contains__) == [
        [1, b"n" * 200],
        [0x401, b""],
        [0x40201, b"f"],
        [0x40203, 300],
        [0x8FF06, 0x3FF0000000000000],
    ]


def test_a_stream_keeps_to_its_depth_and_to_the_enclosing_length():
    data = b""
    for _ in range(lib.SIGMOTE_PB_MAX_DEPTH):
        assert streamed(data, 3, lambda _: True) == []
        data = protobuf.encode((1, data))
    assert streamed(data, 3, lambda _: True) == lib.SIGMOTE_ERR_LIMIT
    assert streamed(bytes.fromhex("0a021203aabbcc"), 3, {1}.__contains__) == (
        lib.SIGMOTE_ERR_MALFORMED
    )


def test_the_last_of_a_field_counts():
    data = protobuf.encode((1, protobuf.encode((1, 5))), (2, 7), (1, protobuf.encode((2, 6))))
    field = ffi.new("sigmote_pb_field *")
    assert lib.sigmote_pb_find(field, data, len(data), 1, lib.SIGMOTE_PB_BYTES) == lib.SIGMOTE_OK
    assert ffi.buffer(field.data, field.size)[:] == b"\x10\x06"
    missing = lib.sigmote_pb_find(field, data, len(data), 2, lib.SIGMOTE_PB_BYTES)
    assert missing == lib.SIGMOTE_ERR_NOT_FOUND
    message = protobuf.Message(data)
    assert (message.message(1).integer(1), message.packed(1).integer(1)) == (5, 0)
