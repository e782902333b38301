"""Frames by CoAP over UDP, on aiocoap: each is a POST to /f, and its answer the response."""

import asyncio
import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import aiocoap
from aiocoap import Code, Message, resource

from sigmote._core.serving import origin
from sigmote.errors import InputError
from sigmote.relay.frames.door import Door
from sigmote.relay.frames.receiver import Answer, Ask
from sigmote.relay.frames.wire import MAX_FRAME

T = TypeVar("T")

MAX_WAITING = 256
"""Responses that wait for finality. Further ones go at once."""
_HOLD_S, _PAUSE_S = 4, 0.2  # A device asks again after 5 s.
_MAX_MISSES, _TRY_EVERY = 8, 32
_NO_RESPONSE = 26  # Of any class, as RFC 7967 codes it.
_LOGGER = "sigmote.coap"

logging.getLogger(_LOGGER).setLevel(logging.CRITICAL)  # Strangers send all kinds of things.


class _Frames(resource.Resource):  # type: ignore[misc]
    rt = "sigmote.frames"

    def __init__(self, door: Door, deadline_s: float) -> None:
        super().__init__()
        self._door, self._deadline_s = door, deadline_s
        self._waiting = self._early = self._misses = 0

    async def needs_blockwise_assembly(self, request: Message) -> bool:
        return False

    async def render_post(self, request: Message) -> Message:
        if len(request.payload) > MAX_FRAME or request.opt.block1 is not None:
            return _bare(request, Code.REQUEST_ENTITY_TOO_LARGE)
        source = origin(urlsplit(f"//{request.remote.hostinfo}").hostname or "")
        try:
            async with asyncio.timeout(self._deadline_s):
                ask = await _result(partial(self._door.receive, request.payload, source))
                if ask is None:
                    return _bare(request, Code.CHANGED)
                return Message(code=Code.CHANGED, payload=await self._answer(ask, source))
        except TimeoutError:
            return _bare(request, Code.SERVICE_UNAVAILABLE)

    async def _answer(self, ask: Ask, source: str) -> bytes:
        """A batch may be final in a moment, and the wait spares the device a second ask. On a
        ledger where it is mostly in vain, it would only keep the device's radio on."""
        answer = await self._ask(ask, source)
        if not answer.early or ask.repeated or self._waiting >= MAX_WAITING:
            return answer.frame
        self._early += 1
        if self._misses >= _MAX_MISSES and self._early % _TRY_EVERY:
            return answer.frame
        self._waiting += 1
        try:
            deadline = time.monotonic() + _HOLD_S
            while answer.early and time.monotonic() + _PAUSE_S < deadline:
                await asyncio.sleep(_PAUSE_S)
                answer = await self._ask(ask, source)
        finally:
            self._waiting -= 1
        self._misses = self._misses + 1 if answer.early else 0
        return answer.frame

    async def _ask(self, ask: Ask, source: str) -> Answer:
        answer: Answer | None = await _result(partial(self._door.answer, ask, source))
        if answer is None:
            raise TimeoutError
        return answer


class _Listing(resource.WKCResource):  # type: ignore[misc]
    async def needs_blockwise_assembly(self, request: Message) -> bool:
        """aiocoap would gather a stranger's blocks without end."""
        return False


async def _result(start: Callable[[Callable[[T], None]], None]) -> T:
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()  # So it can be set even after the deadline.
    start(result.set_result)
    return await asyncio.wrap_future(result)


def _bare(request: Message, code: Code) -> Message:
    """Only a client that asks for it gets a response with nothing in it."""
    return Message(code=code, no_response=None if request.mtype is aiocoap.CON else _NO_RESPONSE)


def _claim(host: str, port: int) -> tuple[str, int]:
    """aiocoap would share a port that is in use, and does not say which one 0 gave."""
    family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as probe:
        probe.bind(address)
        return probe.getsockname()[:2]  # type: ignore[no-any-return]


async def _listen(site: Any, address: tuple[str, int]) -> Any:
    async def start(transport: str) -> Any:
        return await aiocoap.Context.create_server_context(
            site, address, loggername=_LOGGER, transports=[transport]
        )

    try:
        context = await start("udp6")
    except OSError:  # It needs IPv6 in the kernel, even to serve IPv4.
        context = await start("simplesocketserver")
    # A frame may come twice, so there is no need to remember each message of a flood for minutes.
    context.request_interfaces[0].token_interface._deduplicate_message = lambda message: False
    return context


@contextmanager
def serve(door: Door, host: str, port: int, deadline_s: float) -> Iterator[str]:
    """Serve from another thread until the block ends. Yields the URL."""
    started: Future[tuple[str, int]] = Future()
    stop: Future[None] = Future()

    async def run() -> None:
        site = resource.Site()
        site.add_resource(["f"], _Frames(door, deadline_s))
        listing = _Listing(site.get_resources_as_linkheader, impl_info=None)
        site.add_resource([".well-known", "core"], listing)
        try:
            address = _claim(host, port)
            context = await _listen(site, address)
        except (OSError, ValueError, aiocoap.error.Error) as error:
            cause = f"cannot listen for CoAP on {host} port {port}: {error}"
            started.set_exception(InputError(f"{cause}; give another `host=` or `coap_port=`"))
            return
        started.set_result(address)
        await asyncio.wrap_future(stop)
        await context.shutdown()

    thread = threading.Thread(target=asyncio.run, args=(run(),), daemon=True)
    thread.start()
    try:
        yield f"coap://{f'[{host}]' if ':' in host else host}:{started.result()[1]}"
    finally:
        stop.set_result(None)
        thread.join()
