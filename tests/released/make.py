"""Makes `data/` with the sigmote that this interpreter has installed. See README.md."""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sigmote import chains, keystore
from sigmote._core.native import check, ffi, lib

DATA = Path(__file__).resolve().parent / "data"
COMMAND = [sys.executable, "-m", "sigmote"]
DEVICES = ("plain", "landed", "sealed", "aside", "firmware", "relayed", "merkle")


def run(*arguments: object, status: int = 0) -> str:
    ended = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert ended.returncode == status, ended.stdout + ended.stderr
    return ended.stdout


def send(device: str, rows: int, *flags: object, status: int = 0) -> None:
    """Lets the device's file grow to so many rows, and sends it."""
    Path(f"{device}.csv").write_text(readings(rows))
    run("send", f"{device}.csv", "--key", f"{device}.json", *flags, status=status)


def readings(rows: int) -> str:
    lines = (
        f"2026-03-01T{i // 60:02}:{i % 60:02}:00Z,{i % 37 / 4 - 3:.2f},{i * 7 if i % 5 else ''}\n"
        for i in range(rows)
    )
    return "time,t,lux\n" + "".join(lines)


@contextmanager
def failing(node: str, lands: bool) -> Iterator[list[str]]:
    """Flags for a node that fails from the first transaction on, which `lands` all the same."""
    failed = threading.Event()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            sends, reply = b"eth_sendRawTransaction" in body, b""
            if not failed.is_set() and (lands or not sends):
                request = urllib.request.Request(node, body, {"Content-Type": "application/json"})
                reply = direct.open(request).read()
            if sends:
                failed.set()
            self.send_response(503 if failed.is_set() else 200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield ["--rpc", f"http://127.0.0.1:{server.server_port}", "--wait", "0"]
        server.shutdown()


@contextmanager
def started(*arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def relay(*flags: object) -> Iterator[list[str]]:
    with started("relay", "--port", 0, "--json", *flags) as process:
        assert process.stdout
        yield ["--relay", json.loads(process.stdout.readline())["url"]]


def queue(device: str, rows: int, *flags: object) -> None:
    """Sends until the relay holds two more batches."""

    def queued() -> int:
        with closing(sqlite3.connect("relay.db")) as database:
            return int(database.execute("SELECT count(*) FROM queue").fetchone()[0])

    Path(f"{device}.csv").write_text(readings(rows))
    wanted = queued() + 2
    with started("send", f"{device}.csv", "--key", f"{device}.json", "--rows-per-tx", 5, *flags):
        while queued() < wanted:
            time.sleep(0.1)


@contextmanager
def flash(path: str, sector_size: int, sectors: int) -> Iterator[object]:
    """A board's flash, with units of 8 bytes, as a dump of all of it."""
    Path(path).write_bytes(b"\xff" * sector_size * sectors)
    file = ffi.new("sigmote_posix_flash *")
    options = ffi.new("sigmote_posix_flash_options *", (sector_size, sectors, 8, False))
    check(lib.sigmote_posix_flash_open(file, path.encode(), options), path)
    yield ffi.addressof(file, "flash")
    lib.sigmote_posix_flash_close(file)


def board() -> None:
    """A firmware's empty outbox, and its counter after 12 nonces, the last of them not spent."""
    entropy = ffi.new("sigmote_entropy *", lib.sigmote_posix_entropy())
    with flash("firmware.outbox", 4096, 12) as part:
        check(lib.sigmote_outbox_create(ffi.new("sigmote_outbox *"), part, entropy), "outbox")
    key, ahead = ffi.new("sigmote_software_key *"), ffi.new("sigmote_ahead_key *")
    secret = keystore.load("firmware.json").secret
    check(lib.sigmote_software_key_init(key, lib.sigmote_secp256k1(), secret), "key")
    with flash("counter.flash", 128, 2) as part:
        check(lib.sigmote_ahead_key_init(ahead, key, part, entropy), "counter")
        for number in range(1, 13):
            check(lib.sigmote_ahead_key_prepare(ahead), "nonce")
            if number < 12:
                signature, signer = ffi.new("sigmote_signature *"), ffi.addressof(ahead, "key")
                check(lib.sigmote_sign_digest(signer, signature, bytes(32)), "signature")


def history(node: str) -> None:
    for name in (*DEVICES, "retired", "spare"):
        run("key", "new", f"{name}.json", "--light")
    run("key", "new", "reader.json", "--curve", "p256", "--light", "--kdf", "pbkdf2")
    Path("spare.enrol").write_text(run("key", "enrol", "spare.json", "--id", "spare"))
    Path("design.toml").write_text(run("platform", "designs", "kromes"))
    run("deploy", "--rpc", node)
    with Path("sigmote.toml").open("a") as settings:
        settings.write("\n[send]\nrows_per_tx = 100\n")
    for name in DEVICES:
        run("device", "add", "retired.json" if name == "plain" else f"{name}.json", "--id", name)
    board()

    Path("plain.csv").write_text(readings(10))
    run("send", "plain.csv", "--key", "retired.json", "--outbox", "plain.outbox")
    run("device", "rotate", "plain", "plain.json", "--fund", 5)
    for name, flags in ("plain", ()), ("landed", ()), ("sealed", ("--encrypt-to", "reader.json")):
        send(name, 20, *flags)
        with failing(node, lands=name == "landed") as broken:
            send(name, 40, *broken, "--rows-per-tx", 5, "--window", 2, status=1)
    # Enough rows for the log to have gone round its sectors.
    send("firmware", 900)
    with failing(node, lands=False) as broken:
        send("firmware", 1150, *broken, "--window", 1, status=1)

    with relay() as through:
        send("relayed", 10, *through)
        send("merkle", 10, *through, "--merkle")
    # A root of one row that never reached a relay is set aside when it goes straight to a node.
    send("aside", 3)
    with relay("--fee-cap", 0, "--database", "lost.db") as through:
        Path("aside.csv").write_text(readings(4))
        with started("send", "aside.csv", "--key", "aside.json", *through, "--merkle"):
            while not json.loads(run("outbox", "aside.outbox", "--json"))["flights"]:
                time.sleep(0.1)
    send("aside", 6, status=1)
    with relay("--fee-cap", 0) as through:
        queue("relayed", 20, *through)
        queue("merkle", 20, *through, "--merkle")


def main() -> None:
    os.environ["SIGMOTE_PASSWORD"] = "pässwörd"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        with chains.start(data="chain") as chain:
            history(chain.url)
        shutil.rmtree(DATA, ignore_errors=True)
        (DATA / "chain").mkdir(parents=True)
        for pattern in "*.json", "*.toml", "*.enrol", "chain/*.json":
            for path in Path().glob(pattern):
                shutil.copyfile(path, DATA / path)
        for pattern in "*.csv", "*.outbox", "*.flash", "relay.db", "chain/*.jsonl":
            for path in Path().glob(pattern):
                (DATA / f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
