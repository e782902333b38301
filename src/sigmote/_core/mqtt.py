"""A lasting connection to an MQTT broker, on paho-mqtt."""

import os
import ssl
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from sigmote._core import textfile
from sigmote.errors import InputError

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_KEEPALIVE_S, _LONGEST_PAUSE_S = 30, 8
_MAX_TEXT = 65535  # Of a topic or a password, in bytes.
_NEVER_EXPIRES = 0xFFFFFFFF
_WINDOW = 4096  # Messages that are not yet acknowledged, each way.


def password(file: Path | None = None) -> str | None:
    """The first line of `file` or of SIGMOTE_MQTT_PASSWORD_FILE, else SIGMOTE_MQTT_PASSWORD."""
    if name := file or os.environ.get("SIGMOTE_MQTT_PASSWORD_FILE"):
        return textfile.read(Path(name), _MAX_TEXT).partition("\n")[0].rstrip("\r")
    return os.environ.get("SIGMOTE_MQTT_PASSWORD")


@dataclass(frozen=True)
class Broker:
    url: str
    """mqtt://[USER@]HOST[:PORT], or mqtts:// for TLS."""
    password: str | None = field(default=None, repr=False)
    ca: Path | None = None
    """Without it, the system's authorities."""
    cert: Path | None = None
    key: Path | None = None
    version: Literal[3, 5] = 3
    """3 is MQTT 3.1.1, which every broker speaks."""

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            sound = (
                parts.scheme in _PORTS and parts.port != 0 and (parts.hostname or "").encode("idna")
            )
        except ValueError:
            sound = False
        # No message repeats the URL, since it may hold a password.
        if not sound or parts.path.strip("/") or parts.query or parts.fragment:
            raise InputError("the broker's address is not understood; write mqtts://USER@HOST:PORT")
        if parts.password is not None:
            raise InputError(
                "the broker's address holds a password, which others could read; "
                "name a file with it in SIGMOTE_MQTT_PASSWORD_FILE"
            )
        if self.password is not None and not parts.username:
            raise InputError("the broker's password has no user; write mqtts://USER@HOST:PORT")
        if parts.scheme == "mqtt" and (self.ca or self.cert or self.key):
            raise InputError(f"{self.url} does not use TLS or certificates; write mqtts://")
        if self.key and not self.cert:
            raise InputError(f"{self.key} has no certificate; give that too")

    def tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca)
            if self.cert:
                context.load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            raise InputError(
                f"cannot use the certificates for {self.url}: {error}; "
                "give PEM files, the key without a password"
            ) from None
        return context


def check_filter(topic: str) -> None:
    levels = topic.split("/")
    wild = [at for at, level in enumerate(levels) if "+" in level or "#" in level]
    sound = all(levels[at] == "+" or (levels[at], at) == ("#", len(levels) - 1) for at in wild)
    if not (sound and topic.isprintable() and 0 < len(topic.encode()) <= _MAX_TEXT):
        raise InputError(
            f"{topic[:80]!r} is not an MQTT topic; use + for a whole level, and # only as the last"
        )


class Message(NamedTuple):
    topic: str
    payload: bytes
    retained: bool
    """The broker kept it from before, and sends it at every subscription."""
    redelivered: bool
    acknowledge: Callable[[], None]
    """Any thread may call, in the order of arrival. After a reconnection it does nothing."""
    number: int = 0
    """The broker's, which a redelivery keeps. It is used again later, and is 0 at QoS 0."""


class Connection:
    """Any thread may call."""

    def __init__(
        self,
        broker: Broker,
        client_id: str,
        topics: Sequence[str],
        receive: Callable[[Message], None],
        notify: Callable[[str], None],
        persistent: bool,
        needs_all: bool,
    ) -> None:
        from paho.mqtt import client as paho
        from paho.mqtt.enums import CallbackAPIVersion
        from paho.mqtt.packettypes import PacketTypes
        from paho.mqtt.properties import Properties

        self._url, self._topics, self._receive, self._notify = broker.url, topics, receive, notify
        self._needs_all = needs_all
        self._lock, self._epoch, self._closing = threading.RLock(), 0, False
        self.fault: str | None = f"not yet connected to {broker.url}"
        """None while it is connected and subscribed."""
        parts, modern = urlsplit(broker.url), broker.version == 5
        self._client = client = paho.Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            clean_session=None if modern else not persistent,
            protocol=paho.MQTTv5 if modern else paho.MQTTv311,
            manual_ack=True,
        )
        if parts.username:
            client.username_pw_set(unquote(parts.username), broker.password)
        if parts.scheme == "mqtts":
            client.tls_set_context(broker.tls())
        client.reconnect_delay_set(1, _LONGEST_PAUSE_S)
        client.max_queued_messages_set(_WINDOW)
        client.on_connect, client.on_connect_fail = self._connected, self._failed
        client.on_subscribe, client.on_disconnect = self._subscribed, self._lost
        client.on_message = self._arrived
        session: dict[str, Any] = {}
        if modern:
            wishes = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            wishes.SessionExpiryInterval = _NEVER_EXPIRES * persistent
            wishes.ReceiveMaximum = _WINDOW
            session = {"clean_start": not persistent, "properties": wishes}
        port = parts.port or _PORTS[parts.scheme]
        client.connect_async(parts.hostname or "", port, _KEEPALIVE_S, **session)
        client.loop_start()

    def _report(self, fault: str | None) -> None:
        if fault != self.fault and not self._closing:
            self._notify(f"Trying again: {fault}" if fault else f"Connected to {self._url}")
        self.fault = fault

    def _connected(self, client: Any, _data: Any, _flags: Any, reason: Any, _more: Any) -> None:
        if reason.is_failure:
            self._report(f"{self._url} refuses us: {reason}; check the user and the password")
        elif self._topics:
            client.subscribe([(topic, 1) for topic in self._topics])
        else:
            self._report(None)

    def _failed(self, _client: Any, _data: Any) -> None:
        # paho gives the cause only as the exception in hand.
        self._report(f"cannot reach {self._url}: {sys.exception()}; check the broker")

    def _subscribed(self, _client: Any, _data: Any, _id: int, reasons: Any, _more: Any) -> None:
        denied = [t for t, reason in zip(self._topics, reasons, strict=False) if reason.is_failure]
        if not self._needs_all and len(denied) < len(self._topics):
            denied = []
        self._report(f"{self._url} denies us {denied[0]}; check its rules" if denied else None)

    def _lost(self, _client: Any, _data: Any, _flags: Any, _reason: Any, _more: Any) -> None:
        with self._lock:
            self._epoch += 1  # A number may now come to name another message.
        if "refuses us" not in (self.fault or ""):
            self._report(
                f"{self._url} closed the connection; check the broker, and that no other client "
                "has our id"
            )

    def _arrived(self, client: Any, _data: Any, message: Any) -> None:
        epoch, number, quality = self._epoch, message.mid, message.qos

        def acknowledge() -> None:
            with self._lock:
                if epoch == self._epoch:
                    client.ack(number, quality)

        try:
            topic = message.topic
        except UnicodeDecodeError:  # A broker should have refused it.
            topic = "\ufffd"
        marks = bool(message.retain), bool(message.dup)
        self._receive(Message(topic, message.payload, *marks, acknowledge, number))

    def publish(self, topic: str, payload: bytes, qos: int = 0) -> bool:
        """False if it could not be handed on now."""
        return self._client.publish(topic, payload, qos).rc == 0

    def close(self) -> None:
        self._closing = True
        self._client.disconnect()  # It queues behind the acknowledgements.
        self._client.loop_stop()


@contextmanager
def connect(
    broker: Broker,
    client_id: str,
    topics: Sequence[str],
    receive: Callable[[Message], None],
    notify: Callable[[str], None],
    *,
    persistent: bool = True,
    needs_all: bool = True,
) -> Iterator[Connection]:
    """Connects in the background, and again after each failure, until the block ends.

    `receive` runs on the connection's thread, so it must be quick and raise nothing. A `persistent`
    session has the broker keep what arrives while we are away, and send again what we have not
    acknowledged. Without `needs_all`, it is enough that the broker grants one of the topics.
    """
    for topic in topics:
        check_filter(topic)
    connection = Connection(broker, client_id, topics, receive, notify, persistent, needs_all)
    try:
        yield connection
    finally:
        connection.close()
