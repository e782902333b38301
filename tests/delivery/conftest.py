import json
import os
import subprocess
import sys

import pytest

from sigmote import keystore
from support.desk import Desk
from support.registry import site  # noqa: F401


class Device:
    """A registered key in the scratch folder, and the commands run with it."""

    def __init__(self, site, cli, folder):  # noqa: F811
        self.site, self.cli, self.folder = site, cli, folder
        self.sender = site.device("sensor")
        self.env = site.env | {"SIGMOTE_KEY": "device.json"}
        self.outbox = folder / "device.outbox"
        self.save_key("device.json")

    def save_key(self, name):
        keystore.save(self.folder / name, self.sender.key, "", light=True)

    def run(self, *arguments, status=0, stdin=None):
        ended = self.cli(*arguments, "--json", status=status, stdin=stdin, env=self.env)
        self.errors = ended.stderr
        return json.loads(ended.stdout) if ended.stdout else None

    def spawn(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "sigmote", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            text=True,
        )


@pytest.fixture
def make_device(cli, tmp_path):
    return lambda on: Device(on, cli, tmp_path)


@pytest.fixture
def device(site, make_device):  # noqa: F811
    return make_device(site)


@pytest.fixture
def desk(site, tmp_path):  # noqa: F811
    return Desk(site, tmp_path)
