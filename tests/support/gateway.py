"""`sigmote collect` in a folder of its own."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

import urllib3

import sigmote
from sigmote import keystore
from sigmote._core import mqtt
from sigmote.collect import routes, service
from sigmote.delivery import Policy
from sigmote.devices import ids
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from sigmote.settings import known
from support.chains import eventually


def route(**table):
    return routes.parse(known.routes([table]), {})[0]


def get(url):
    return urllib3.request("GET", url, retries=False)


class Gateway:
    def __init__(self, site, folder, *names, funds=10**18, password=""):
        self.site, self.folder, self.log = site, folder, []
        self.keys = {name: Key.generate(site.ledger.curve) for name in names}
        keystore.Ring(password).save((folder / f"keys/{n}.json", k) for n, k in self.keys.items())
        new = [NewKey(ids.parse(name), key.public_key) for name, key in self.keys.items()]
        if new:
            site.ledger.add(site.chain.admin, new, funds)

    @contextmanager
    def running(self, *tables, broker=None, settings=None, **policy):
        """In this process. SIGMOTE_PASSWORD must be empty."""
        options = service.Options(
            [route(**table) for table in tables],
            self.folder / "keys",
            self.folder / "collect",
            Policy(text=True, **policy),
            broker and mqtt.Broker(broker.url),
        )
        chosen = replace(self.site.settings, **settings or {})
        with service.start(chosen, options, self.log.append) as collector:
            (thread := threading.Thread(target=collector.run)).start()
            try:
                if broker:
                    eventually(lambda: any(line.startswith("Connected") for line in self.log))
                yield collector
            finally:
                collector.stop.set()
                thread.join()
                self.log.clear()

    @contextmanager
    def command(self, **env):
        """By the folder's sigmote.toml. The process has `.url`, and is killed at the end."""
        words = [sys.executable, "-m", "sigmote", "collect", "--json", "--monitor-port", "0"]
        with (
            (self.folder / "collect.log").open("a") as log,
            subprocess.Popen(
                words,
                cwd=self.folder,
                env=os.environ | self.site.env | env,
                stdout=subprocess.PIPE,
                stderr=log,
            ) as process,
        ):
            try:
                line = process.stdout.readline()
                assert line, (self.folder / "collect.log").read_text()
                process.url = json.loads(line)["monitor"]
                yield process
            finally:
                process.kill()

    def session(self):
        own = self.site.settings
        return sigmote.connect(
            ledger=own.ledger, rpc=list(own.rpc), chain_id=own.chain_id, contract=own.contract
        )

    def rows(self, device, **settings):
        with self.session() as session:
            return list(session.read(device=device, **settings))

    def audit(self, file=None, **settings):
        with self.session() as session:
            verdict = session.audit(file, **settings)
        assert verdict, verdict.words()

    def unread(self):
        path = self.folder / "collect/unread.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def figure(collector, name):
    return next(each.value for each in collector.figures() if each.name == name)


def cells(row):
    """Those that are filled, as they are spelt."""
    return {
        n: row.text.get(n) or str(v)
        for n, v in row.values.items()
        if v is not None or n in row.text
    }
