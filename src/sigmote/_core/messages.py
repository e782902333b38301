"""Reads Protocol Buffers into generated classes, with no help from the SDK that an audit checks."""

from typing import Any

from google.protobuf.message import DecodeError, Message

from sigmote.errors import InputError


def parse(kind: type[Message], data: bytes) -> Any:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise InputError(f"cannot read a protobuf message: it is no {kind.__name__}") from None
