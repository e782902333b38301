"""A real MQTT broker on loopback."""

import getpass
import os
import queue
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress

import pytest

from sigmote._core import mqtt
from support.chains import eventually


class Mosquitto:
    """`settings` are lines of mosquitto.conf. Sessions outlast `stop` and `start`."""

    def __init__(self, folder, *settings):
        self.folder, self.settings, self._stack = folder, list(settings), ExitStack()
        folder.mkdir(exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self):
        program = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
        assert program, "mosquitto is not installed; run `scripts/setup dev`"
        lines = [f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1"]
        lines += ["persistence true", f"persistence_location {self.folder}/", "log_dest none"]
        lines += ["max_queued_messages 0", "set_tcp_nodelay true"]
        if not any(line.startswith("password_file") for line in self.settings):
            lines.append("allow_anonymous true")
        (conf := self.folder / "mosquitto.conf").write_text("\n".join([*lines, *self.settings, ""]))
        self.process = subprocess.Popen([program, "-c", conf])
        eventually(self._listens)

    def _listens(self):
        assert self.process.poll() is None, "mosquitto did not start"
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def client(self, *topics):
        """A connection that has subscribed, and the queue of what it hears."""
        heard = queue.Queue()

        def receive(message):
            heard.put(message)
            message.acknowledge()

        opening = mqtt.connect(
            mqtt.Broker(self.url), "", topics, receive, lambda text: None, persistent=False
        )
        connection = self._stack.enter_context(opening)
        eventually(lambda: connection.fault is None)
        return connection, heard

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._stack.close()
        self.stop()


@pytest.fixture
def mosquitto(tmp_path):
    with Mosquitto(tmp_path / "mosquitto") as broker:
        yield broker
