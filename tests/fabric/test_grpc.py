"""The SDK's gRPC client against grpcio, and its HTTP/2 and HPACK against h2."""

import random
import string

import grpc
import hpack
import pytest
from h2 import events
from h2.settings import SettingCodes
from hyperframe import frame as frames

from sigmote._core.native import ffi, lib, status_name, text
from sigmote.transport import Connection, ticks_ms, wait
from support.grpc import serve_grpc, serve_h2


class Caller:
    def __init__(self, port, buffer_size=lib.SIGMOTE_GRPC_MIN_BUFFER):
        self.transport = Connection(f"http://127.0.0.1:{port}")
        self.authority = ffi.new("char[]", f"127.0.0.1:{port}".encode())
        self.connection = ffi.new(
            "sigmote_grpc_connection *", (self.transport.stream, self.authority)
        )
        self.buffer = ffi.new("uint8_t[]", buffer_size)
        self.call = ffi.new("sigmote_grpc_call *")

    def __call__(self, message=b"ping", method="/test.Test/Call", cancel_after=None):
        """The status's name and the replies."""
        name, details = ffi.new("char[]", method.encode()), ffi.new("uint8_t[]", 1000)
        sink = ffi.new("sigmote_sink *", lib.sigmote_sink_buffer(details, len(details)))
        source = lib.sigmote_source_buffer(held := ffi.from_buffer("uint8_t[]", message), len(held))
        request = ffi.new(
            "sigmote_grpc_request *", (name, source, sink, self.buffer, len(self.buffer))
        )
        assert lib.sigmote_grpc_start(self.call, self.connection, request) == lib.SIGMOTE_OK
        piece, replies, deadline = (
            ffi.new("sigmote_grpc_piece *"),
            [bytearray()],
            ticks_ms() + 60_000,
        )
        while (status := lib.sigmote_grpc_read(self.call, piece)) <= lib.SIGMOTE_PENDING:
            assert ticks_ms() < deadline
            if status == lib.SIGMOTE_PENDING:
                wait([self.transport], ticks_ms() + 50)
                continue
            replies[-1] += ffi.buffer(piece.data, piece.size)
            if piece.last:
                replies.append(bytearray())
                if len(replies) - 1 == cancel_after:
                    lib.sigmote_grpc_cancel(self.call)
        self.message = text(self.call.outcome.message)
        self.details = ffi.buffer(details, sink.size)[:]
        return status_name(status), replies[:-1]


PONG = ("end", [b"pong"])


def echo(request, _):
    yield request


def answers(peer):
    peer.answer(peer.request())


@pytest.mark.parametrize("buffer_size", [256, 100_000])
def test_messages_of_any_size_go_both_ways_on_one_connection(buffer_size):
    with serve_grpc({"/test.Test/Call": echo}) as port:
        caller = Caller(port, buffer_size)
        for size in (0, 1, 178, 179, 16_379, 16_380, 65_530, 65_531, 1_200_000):
            message = random.Random(size).randbytes(size)
            assert caller(message) == ("end", [message])
        assert caller.connection.http2.stream == 17


def test_an_endless_stream_is_cancelled_and_the_connection_serves_on():
    def endless(_, context):
        while context.is_active():
            yield b"block" * 50

    with serve_grpc({"/test.Test/Endless": endless, "/test.Test/Call": echo}) as port:
        caller = Caller(port)
        assert caller(method="/test.Test/Endless", cancel_after=3) == ("end", [b"block" * 50] * 3)
        assert caller(b"after") == ("end", [b"after"])
        assert caller.connection.http2.stream == 3


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("UNAVAILABLE", "busy"),
        ("PERMISSION_DENIED", "not_permitted"),
        ("DEADLINE_EXCEEDED", "timeout"),
        ("UNAUTHENTICATED", "unauthorized"),
        ("ABORTED", "refused"),
    ],
)
def test_a_failure_brings_its_code_and_words(code, status):
    def fail(_, context):
        context.abort(grpc.StatusCode[code], "100%41 naïve\nwords")
        yield

    with serve_grpc({"/test.Test/Call": fail}) as port:
        caller = Caller(port)
        assert caller() == (status, [])
        assert caller.message == "100%41 naïve\nwords"
        assert Caller(port)(method="/test.Test/Unknown" + "n" * 110)[0] == "unsupported"


def test_every_character_is_read_from_huffman_code():
    printable = string.ascii_letters + string.digits + " " + string.punctuation
    rest = bytes(byte for byte in range(256) if not 32 <= byte < 127)

    def script(peer):
        stream = peer.request()
        block = hpack.Encoder().encode(
            [(b"noise", rest), (b"grpc-message", printable.encode() + rest)]
        )
        ending = frames.HeadersFrame(stream, block + b"\x88\x00\x0bgrpc-status\x012")
        ending.flags.add("END_HEADERS"), ending.flags.add("END_STREAM")
        peer.socket.sendall(ending.serialize())

    with serve_h2(script) as port:
        caller = Caller(port)
        assert caller() == ("refused", [])
    assert caller.message == printable.ljust(lib.SIGMOTE_GRPC_MESSAGE_SIZE - 1, "?")


def test_the_request_has_grpcs_headers_and_forbids_a_header_table():
    def script(peer):
        headers = dict(peer.until(events.RequestReceived).headers)
        assert headers.pop(b":authority").startswith(b"127.0.0.1:")
        assert headers == {
            b":method": b"POST",
            b":scheme": b"http",
            b":path": b"/test.Test/Call",
            b"content-type": b"application/grpc",
            b"te": b"trailers",
        }
        assert (peer.h2.remote_settings.header_table_size, peer.h2.remote_settings.enable_push) == (
            0,
            0,
        )
        answers(peer)
        peer.until(events.SettingsAcknowledged)

    with serve_h2(script) as port:
        assert Caller(port)() == PONG


def test_pings_padding_continuations_and_unknown_frames():
    def script(peer):
        stream = peer.request()
        peer.h2.ping(b"12345678"), peer.h2.ping(b"abcdefgh")
        acknowledged = [peer.until(events.PingAckReceived).ping_data for _ in range(2)]
        assert acknowledged == [b"12345678", b"abcdefgh"]
        peer.socket.sendall(b"\0\0\x03\xee\0\0\0\0\0new")
        peer.h2.send_headers(stream, [(":status", "100")])
        trailers = [
            ("filler", "#" * 40_000),
            ("grpc-status-details-bin", "/+8AYQ"),
            ("grpc-status", "0"),
        ]
        peer.answer(stream, trailers=trailers, pad_length=200)

    with serve_h2(script) as port:
        caller = Caller(port)
        assert caller() == PONG
    assert caller.details == b"\xff\xef\0a"


def test_a_narrow_window_is_respected():
    def script(peer):
        peer.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 3})
        peer.until(events.SettingsAcknowledged), peer.until(events.SettingsAcknowledged)
        answers(peer)
        peer.events.clear()
        stream = peer.request()
        pieces = [event.data for event in peer.events if isinstance(event, events.DataReceived)]
        assert max(map(len, pieces)) == 3
        peer.answer(stream, b"".join(pieces)[5:])

    with serve_h2(script) as port:
        caller = Caller(port)
        assert caller(b"") == PONG
        assert caller(bytes(range(200))) == ("end", [bytes(range(200))])


def test_an_early_answer_ends_the_request():
    def script(peer):
        stream = peer.until(events.RequestReceived).stream_id
        refusal = [(":status", "200"), ("grpc-status", "8")]
        peer.h2.send_headers(stream, refusal, end_stream=True)
        peer.until(events.StreamReset)
        answers(peer)

    with serve_h2(script) as port:
        caller = Caller(port, 4096)
        assert caller(bytes(1_000_000)) == ("busy", [])
        assert caller() == PONG


def goes_away_after_answering(peer):
    stream = peer.request()
    peer.socket.sendall(frames.GoAwayFrame(last_stream_id=stream).serialize())
    peer.answer(stream)
    while peer.socket.recv(1000):
        pass


def goes_away_instead_of_answering(peer):
    answers(peer)
    peer.request()
    peer.socket.sendall(frames.GoAwayFrame(last_stream_id=1).serialize())


def hangs_up_when_idle(peer):
    peer.until(events.SettingsAcknowledged)
    answers(peer)


@pytest.mark.parametrize(
    "first", [goes_away_after_answering, goes_away_instead_of_answering, hangs_up_when_idle]
)
def test_a_connection_that_has_ended_is_made_again(first):
    with serve_h2(first, answers) as port:
        caller = Caller(port)
        assert [caller(), caller()] == [PONG, PONG]


def headers(block, *flags):
    return frames.HeadersFrame(1, block, flags=("END_HEADERS", *flags)).serialize()


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (frames.RstStreamFrame(1, 7).serialize(), "busy"),
        (frames.RstStreamFrame(1, 2).serialize(), "closed"),
        (frames.GoAwayFrame(last_stream_id=0).serialize(), "closed"),
        (
            headers(b"\x08\x03502")
            + frames.DataFrame(1, b"<html>", flags=["END_STREAM"]).serialize(),
            "busy",
        ),
        (headers(b"\x8d", "END_STREAM"), "http"),
        (headers(b"\x88", "END_STREAM"), "http"),
        (
            headers(b"\x88")
            + frames.DataFrame(1, b"\0\0\0\0\x09cut").serialize()
            + headers(b"\x00\x0bgrpc-status\x010", "END_STREAM"),
            "truncated",
        ),
        (headers(b"\x88") + frames.DataFrame(1, b"\1\0\0\0\0").serialize(), "malformed"),
        (headers(b"\xbe"), "malformed"),  # The dynamic table
        (headers(b"\x3f\x01"), "malformed"),  # Room for one
        (headers(b"\x08\x81\x00"), "malformed"),  # Padding that is not ones
        (headers(b"\x08\x03"), "malformed"),  # Half a header
        (frames.ContinuationFrame(1).serialize(), "malformed"),
        (frames.WindowUpdateFrame(0, 2**31 - 1).serialize(), "malformed"),
        (frames.PushPromiseFrame(1, 2).serialize(), "malformed"),
        (b"\0\x40\x01\0\0\0\0\0\1", "malformed"),  # Over the size of a frame
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_broken_server_or_a_proxy_sends(reply, status):
    def script(peer):
        peer.request()
        peer.socket.sendall(reply)

    with serve_h2(script) as port:
        assert Caller(port)() == (status, [])
