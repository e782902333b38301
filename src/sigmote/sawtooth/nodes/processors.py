"""The validator's side of the protocol that transaction processors speak over ZMQ."""

import re
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import zmq
from google.protobuf.message import DecodeError
from sawtooth_sdk.protobuf import processor_pb2 as tp
from sawtooth_sdk.protobuf import state_context_pb2 as state
from sawtooth_sdk.protobuf.validator_pb2 import Message

from sigmote.sawtooth.nodes.store import Changes

TIMEOUT_S = 60
MAX_MESSAGE = 16 << 20
_PING_MS = 1000


class Unavailable(Exception):
    """No processor has given a verdict; one may later."""


@dataclass
class Context:
    """One transaction's view of the state."""

    header: Any
    read: Callable[[str], bytes]
    changes: Changes = field(default_factory=dict)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


def _declared(addresses: Sequence[str], prefixes: Sequence[str]) -> bool:
    return all(re.fullmatch("[0-9a-f]{70}", a) and a.startswith(tuple(prefixes)) for a in addresses)


class Processors:
    """Only one thread may call it."""

    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint
        self.families: dict[tuple[str, str], bytes] = {}
        self._context: Context | None = None
        self._socket = zmq.Context.instance().socket(zmq.ROUTER)
        self._socket.setsockopt(zmq.ROUTER_MANDATORY, 1)
        self._socket.setsockopt(zmq.MAXMSGSIZE, MAX_MESSAGE)
        self._socket.bind(endpoint)

    def execute(self, transaction: Any, context: Context) -> Any:
        """The processor's TpProcessResponse, which says OK or INVALID_TRANSACTION."""
        peer = self.families.get((context.header.family_name, context.header.family_version))
        request = tp.TpProcessRequest(
            header=context.header,
            header_bytes=transaction.header,
            payload=transaction.payload,
            signature=transaction.header_signature,
            context_id=context.id,
        )
        if peer is None or not self._send(peer, Message.TP_PROCESS_REQUEST, context.id, request):
            raise Unavailable
        self._context = context
        try:
            response = self._await_verdict(peer, context.id)
        finally:
            self._context = None
        if response.status not in (response.OK, response.INVALID_TRANSACTION):
            raise Unavailable
        return response

    def serve(self, timeout_ms: int) -> tuple[str, Any] | None:
        """Take one message, if one comes. A verdict is returned, with its correlation id."""
        if not self._socket.poll(timeout_ms):
            return None
        peer, *_, frame = self._socket.recv_multipart()
        with suppress(DecodeError, UnicodeDecodeError):
            message = Message.FromString(frame)
            if message.message_type == Message.TP_PROCESS_RESPONSE:
                return message.correlation_id, tp.TpProcessResponse.FromString(message.content)
            if (response := self._answer(peer, message.message_type, message.content)) is not None:
                # Each response's type follows its request's.
                self._send(peer, message.message_type + 1, message.correlation_id, response)
        return None

    def _await_verdict(self, peer: bytes, correlation: str) -> Any:
        deadline = time.monotonic() + TIMEOUT_S
        while time.monotonic() < deadline:
            if self._socket.poll(_PING_MS):
                if (verdict := self.serve(0)) and verdict[0] == correlation:
                    return verdict[1]
            elif not self._send(peer, Message.PING_REQUEST, uuid.uuid4().hex, Message()):
                break
        raise Unavailable

    def _send(self, peer: bytes, kind: int, correlation: str, content: Any) -> bool:
        body = content.SerializeToString()
        message = Message(message_type=kind, correlation_id=correlation, content=body)
        try:
            self._socket.send_multipart([peer, message.SerializeToString()], zmq.NOBLOCK)
        except zmq.ZMQError:
            self._forget(peer)
            return False
        return True

    def _forget(self, peer: bytes) -> None:
        self.families = {name: each for name, each in self.families.items() if each != peer}

    def _answer(self, peer: bytes, kind: int, content: bytes) -> Any:
        match kind:
            case Message.TP_REGISTER_REQUEST:
                request = tp.TpRegisterRequest.FromString(content)
                self.families = self.families | {(request.family, request.version): peer}
                return tp.TpRegisterResponse(status="OK", protocol_version=request.protocol_version)
            case Message.TP_UNREGISTER_REQUEST:
                self._forget(peer)
                return tp.TpUnregisterResponse(status="OK")
            case Message.TP_STATE_GET_REQUEST:
                return self._get(state.TpStateGetRequest.FromString(content))
            case Message.TP_STATE_SET_REQUEST:
                request = state.TpStateSetRequest.FromString(content)
                changes = {entry.address: entry.data for entry in request.entries}
                return self._change(request, changes, state.TpStateSetResponse)
            case Message.TP_STATE_DELETE_REQUEST:
                request = state.TpStateDeleteRequest.FromString(content)
                changes = dict.fromkeys(request.addresses, b"")
                return self._change(request, changes, state.TpStateDeleteResponse)
            case Message.TP_RECEIPT_ADD_DATA_REQUEST:  # Receipts and events are not kept.
                return state.TpReceiptAddDataResponse(status="OK")
            case Message.TP_EVENT_ADD_REQUEST:
                return state.TpEventAddResponse(status="OK")
        return None

    def _running(self, request: Any) -> Context | None:
        return self._context if self._context and self._context.id == request.context_id else None

    def _get(self, request: Any) -> Any:
        context = self._running(request)
        if context is None or not _declared(request.addresses, context.header.inputs):
            return state.TpStateGetResponse(status="AUTHORIZATION_ERROR")
        entries = [
            state.TpStateEntry(address=each, data=context.changes.get(each, context.read(each)))
            for each in request.addresses
        ]
        return state.TpStateGetResponse(status="OK", entries=entries)

    def _change(self, request: Any, changes: Changes, response: Any) -> Any:
        context = self._running(request)
        if context is None or not _declared(list(changes), context.header.outputs):
            return response(status="AUTHORIZATION_ERROR")
        context.changes |= changes
        return response(status="OK", addresses=list(changes))
