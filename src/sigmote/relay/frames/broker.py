"""Frames from an MQTT broker, and their answers back through it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from sigmote._core import mqtt
from sigmote.errors import InputError
from sigmote.relay.frames import envelopes
from sigmote.relay.frames.door import Door
from sigmote.relay.frames.downlinks import PER_DAY, Downlinks
from sigmote.relay.frames.receiver import Ask

_TICK_S = 0.1


@dataclass(frozen=True)
class Subscription:
    broker: mqtt.Broker
    topics: Sequence[str] = ()
    """Without any, the usual ones of each format, of which the broker may deny some."""
    client_id: str | None = None
    downlinks: int = PER_DAY
    """A day, for each device on LoRaWAN."""

    def __post_init__(self) -> None:
        for topic in self.topics:
            mqtt.check_filter(topic)
            if topic.rpartition("/")[2] not in ("up", "+", "#"):
                raise InputError(
                    f"no frame comes on {topic}; give a `mqtt_topic=` that ends in /up"
                )


@contextmanager
def listen(
    door: Door, wanted: Subscription, payer: str, notify: Callable[[str], None]
) -> Iterator[mqtt.Connection]:
    """From other threads, until the block ends."""
    stop = threading.Event()

    def publish(topic: str, payload: bytes) -> bool:
        return connection.publish(topic, payload)

    downlinks, ready = Downlinks(door, publish, wanted.downlinks), threading.Event()

    def heard(uplink: envelopes.Uplink, ask: Ask | None) -> None:
        if ask:
            if uplink.is_lorawan and not ask.session.is_member:
                notify("A device on LoRaWAN has a key that is not known to be registered")
            downlinks.want(ask, uplink)

    def receive(message: mqtt.Message) -> None:
        ready.wait()
        # At once, or a flood would fill the broker's one queue for all. A lost frame comes again.
        message.acknowledge()
        if uplink := envelopes.unwrap(message.topic, message.payload):
            door.receive(uplink.frame, message.topic, partial(heard, uplink))

    def tick() -> None:
        while not stop.wait(_TICK_S):
            downlinks.tick()

    name = wanted.client_id or f"sigmote-{payer[2:17].lower()}"  # Any broker takes 23 characters.
    topics, needs_all = wanted.topics or envelopes.TOPICS, bool(wanted.topics)
    with mqtt.connect(
        wanted.broker, name, topics, receive, notify, needs_all=needs_all
    ) as connection:
        ready.set()
        threading.Thread(target=tick, daemon=True).start()
        try:
            yield connection
        finally:
            stop.set()
