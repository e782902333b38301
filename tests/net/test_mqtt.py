"""The connection to a broker, against a real mosquitto."""

import queue

import pytest

from sigmote._core import mqtt
from sigmote.errors import InputError
from support.chains import eventually


@pytest.mark.parametrize("version", [3, 5])
def test_what_is_not_acknowledged_comes_again_even_after_the_broker_restarts(mosquitto, version):
    heard, broker = queue.Queue(), mqtt.Broker(mosquitto.url, version=version)
    with mqtt.connect(broker, "lasting", ["a/#"], heard.put, print) as connection:
        eventually(lambda: connection.fault is None)
        for payload in (b"1", b"2"):
            connection.publish("a/b", payload, qos=1)
        first, second = heard.get(timeout=60), heard.get(timeout=60)
        first.acknowledge()
    mosquitto.stop()
    with mqtt.connect(broker, "lasting", ["a/#"], heard.put, print) as connection:
        eventually(lambda: "cannot reach" in connection.fault)
        assert "refused" in connection.fault
        mosquitto.start()
        assert heard.get(timeout=60)[:2] == second[:2] == ("a/b", b"2")


@pytest.mark.parametrize(
    "url",
    [
        "host",
        "http://h",
        "mqtt://",
        "mqtt://h:x",
        "mqtt://h/t",
        "mqtt://u:hush@h",
        "mqtt://u:hush/@h",
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(InputError) as caught:
        mqtt.Broker(url)
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize("topic", ["", "a/#/b", "a+", "a/b#", "a\0"])
def test_a_bad_filter_is_refused(topic):
    with pytest.raises(InputError, match="not an MQTT topic"):
        mqtt.check_filter(topic)
