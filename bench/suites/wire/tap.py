"""A relay on loopback that records what crosses it, and can end TLS in front of a node."""

import asyncio
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass
class Trip:
    """What the client sent before the server spoke, and what the server then said."""

    sent: bytes = b""
    received: bytes = b""


@dataclass
class Tap:
    url: str = ""
    trips: list[Trip] = field(default_factory=list)

    def note(self, data: bytes, from_client: bool) -> None:
        if not self.trips or (from_client and self.trips[-1].received):
            self.trips.append(Trip())
        if from_client:
            self.trips[-1].sent += data
        else:
            self.trips[-1].received += data

    def take(self) -> list[Trip]:
        trips, self.trips = self.trips, []
        return trips


async def _pump(
    source: asyncio.StreamReader,
    sink: asyncio.StreamWriter,
    tap: Tap,
    from_client: bool,
    delay: float,
) -> None:
    with suppress(OSError):
        while data := await source.read(1 << 16):
            await asyncio.sleep(delay)
            tap.note(data, from_client)
            sink.write(data)
    sink.close()


@contextmanager
def tap(url: str, tls: ssl.SSLContext | None = None, delay: float = 0) -> Iterator[Tap]:
    """Replies are held for `delay` seconds, so that what needs no answer is sent before them."""
    target, record, loop = urlsplit(url), Tap(), asyncio.new_event_loop()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        back, forth = await asyncio.open_connection(target.hostname, target.port)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(
                _pump(reader, forth, record, True, 0), _pump(back, writer, record, False, delay)
            )

    async def stop() -> None:
        server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls))
    record.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield record
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
