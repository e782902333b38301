"""Frames in MQTT messages: bare, or as ChirpStack and The Things Stack wrap them."""

import base64
import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sigmote import protobuf
from sigmote._core import nesting
from sigmote.relay.frames.wire import MAX_FRAME

TOPICS = ("sigmote/+/up", "application/+/device/+/event/up", "v3/+/devices/+/up")
MAX_MESSAGE, MAX_TOPIC = 1 << 16, 1024
_MAX_DEPTH = 64
_PORTS = range(1, 224)  # LoRaWAN keeps the others for itself.
_UP_PORT, _UP_DATA = 8, 10  # Of ChirpStack's UplinkEvent
_DOWN_EUI, _DOWN_PORT, _DOWN_DATA = 2, 4, 5  # Of its DownlinkCommand


class Uplink(NamedTuple):
    frame: bytes
    reply_topic: str
    wrap: Callable[[bytes], bytes]
    """Makes an answer into the message for `reply_topic`."""
    is_lorawan: bool = True


def _text(frame: bytes) -> str:
    return base64.b64encode(frame).decode()


def _chirpstack_json(eui: str, port: int, frame: bytes) -> bytes:
    command = {"devEui": eui, "confirmed": False, "fPort": port, "data": _text(frame)}
    return json.dumps(command).encode()


def _chirpstack_protobuf(eui: str, port: int, frame: bytes) -> bytes:
    return protobuf.encode((_DOWN_EUI, eui), (_DOWN_PORT, port), (_DOWN_DATA, frame))


def _things_stack(port: int, frame: bytes) -> bytes:
    downlink = {"f_port": port, "frm_payload": _text(frame), "priority": "NORMAL"}
    return json.dumps({"downlinks": [downlink]}).encode()


def _unwrap(topic: str, payload: bytes) -> Uplink | None:
    levels = topic.split("/")
    match levels:
        case [*start, "device", eui, "event", "up"]:
            reply = "/".join([*start, "device", eui, "command", "down"])
            # An event in protobuf starts with a byte that reads as white space, but not with "{".
            if payload.lstrip()[:1] == b"{":
                event = nesting.loads(payload.decode(), _MAX_DEPTH)
                port, frame, wrap = (
                    event["fPort"],
                    base64.b64decode(event["data"]),
                    _chirpstack_json,
                )
            else:
                fields, wrap = protobuf.Message(payload), _chirpstack_protobuf
                port, frame = fields.integer(_UP_PORT), fields.blob(_UP_DATA)
            uplink = Uplink(frame, reply, partial(wrap, eui, port))
        case ["v3", _, "devices", _, "up"]:
            message = nesting.loads(payload.decode(), _MAX_DEPTH)["uplink_message"]
            port, frame = message["f_port"], base64.b64decode(message["frm_payload"])
            # Not `replace`, which would take the application's own downlinks from the queue.
            reply = "/".join([*levels[:-1], "down", "push"])
            uplink = Uplink(frame, reply, partial(_things_stack, port))
        case [*start, "up"]:
            return Uplink(payload, "/".join([*start, "down"]), bytes, is_lorawan=False)
        case _:
            return None
    return uplink if type(port) is int and port in _PORTS else None


def unwrap(topic: str, payload: bytes) -> Uplink | None:
    """The topic tells the format. None for what holds no frame, as an uplink of MAC commands."""
    if len(payload) > MAX_MESSAGE or len(topic) > MAX_TOPIC:
        return None
    try:
        uplink = _unwrap(topic, payload)
    except (ValueError, LookupError, TypeError):
        return None
    return uplink if uplink and 0 < len(uplink.frame) <= MAX_FRAME else None
