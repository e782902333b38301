"""The SDK's JSON reader and writer against Python's own."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from sigmote._core.native import collect, ffi, lib

DOCUMENTS = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
    | st.text(min_size=70)
    | st.just(10**100),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=10,
)
REFUSED = object()


def tokens(data, step):
    """Each whole token's type and text, and last the reader's verdict."""
    reader, token = ffi.new("sigmote_json_reader *"), ffi.new("sigmote_json_token *")
    pieces = iter([data[at : at + step] for at in range(0, len(data), step)])
    text = ""
    while (status := lib.sigmote_json_next(reader, token)) <= lib.SIGMOTE_PENDING:
        if status == lib.SIGMOTE_OK:
            text = ("" if token.first else text) + ffi.unpack(token.text, token.size).decode()
            if token.last:
                yield token.type, text
        elif piece := next(pieces, None):
            lib.sigmote_json_feed(reader, piece, len(piece))
        else:
            lib.sigmote_json_finish(reader)
    yield status, None


def read(data, step):
    *found, (status, _) = tokens(data, step)
    if status != lib.SIGMOTE_END:
        return REFUSED
    stack = [[]]
    for type_, text in found:
        if type_ in (lib.SIGMOTE_JSON_OBJECT, lib.SIGMOTE_JSON_ARRAY):
            stack.append([])
            continue
        if type_ == lib.SIGMOTE_JSON_OBJECT_END:
            items = stack.pop()
            value = dict(zip(items[::2], items[1::2], strict=True))
        elif type_ == lib.SIGMOTE_JSON_ARRAY_END:
            value = stack.pop()
        else:
            is_text = type_ in (lib.SIGMOTE_JSON_KEY, lib.SIGMOTE_JSON_STRING)
            value = text if is_text else json.loads(text)
        stack[-1].append(value)
    return stack[0][0]


def python_read(data):
    """Python allows NaN and half a surrogate pair, which RFC 8259 and UTF-8 do not."""
    try:
        value = json.loads(data.decode(), parse_constant=int)
        json.dumps(value, ensure_ascii=False).encode()
    except ValueError:
        return REFUSED
    return value


@given(DOCUMENTS, st.booleans(), st.sampled_from([None, 1, "\t"]), st.integers(1, 100))
def test_documents_are_read_however_they_are_split(document, ascii_only, indent, step):
    data = json.dumps(document, ensure_ascii=ascii_only, indent=indent).encode()
    assert read(data, step) == document


@settings(max_examples=300)
@given(DOCUMENTS, st.booleans(), st.integers(0, 999), st.sampled_from(b'"\\,:[]{}0-.eu \n\x80\xf4'))
def test_damaged_documents_get_the_verdict_of_python(document, ascii_only, position, byte):
    data = json.dumps(document, ensure_ascii=ascii_only).encode()
    at = position % len(data)
    for patch in (b"", bytes([byte]), bytes([byte, data[at]])):
        damaged = data[:at] + patch + data[at + 1 :]
        assert read(damaged, 7) == python_read(damaged)


@given(st.text())
def test_written_text_stays_text(text):
    data = text.encode()

    def write(sink):
        lib.sigmote_json_sized_string(ffi.new("sigmote_json_writer *", [sink]), data, len(data))

    assert json.loads(collect(write, "cannot write")) == text
