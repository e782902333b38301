"""The official Go IntKey processor, driven with batches from our C code."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from sigmote import ecdsa, sawtooth
from sigmote._core import toolchain
from sigmote.chains.process import Process
from sigmote.sawtooth.nodes import status

pytestmark = pytest.mark.system

PACKAGE = "github.com/hyperledger/sawtooth-sdk-go/examples/intkey_go/src/sawtooth_intkey"
KEY, BATCHER = bytes([1] * 32), bytes([2] * 32)


def build(folder):
    for suffix in ("mod", "sum"):
        shutil.copy(Path(__file__).with_name(f"intkey.{suffix}"), folder / f"go.{suffix}")
    toolchain.run(
        [toolchain.require("go", "install Go"), "build", "-mod=mod", "-o", "intkey", PACKAGE],
        folder,
    )


@pytest.fixture(scope="module")
def client(sawtooth_chain, tmp_path_factory):
    port = urlsplit(sawtooth_chain.url).port
    program = toolchain.cached("sawtooth-intkey-go-0.1.4", build) / "intkey"
    with Process(
        "the IntKey processor",
        [program, "--connect", status(port)["component"]],
        tmp_path_factory.mktemp("intkey") / "log",
        ready=lambda: ["intkey", "1.0"] in status(port)["families"],
    ) as processor:
        processor.wait()
        with sawtooth.Client(sawtooth_chain.url) as opened:
            yield opened


def test_many_transactions_a_dependency_and_a_separate_batcher(client):
    batcher = ecdsa.public_key("secp256k1", BATCHER)
    first = sawtooth.sign(sawtooth.intkey("set", "door", 2**32 - 100), KEY, batcher)
    rest = [replace(sawtooth.intkey("inc", "door", n), dependencies=[first.id]) for n in range(10)]
    batch = sawtooth.batch([first, *rest], BATCHER)
    client.submit(batch)
    assert client.status(batch.id, wait=50).verdict == "COMMITTED"
    assert client.intkey("door") == 2**32 - 55
    assert client.intkey("nothing") is None


def test_the_c_example(client, sawtooth_chain, program):
    def example(verb, value):
        command = [program("examples/intkey/intkey"), sawtooth_chain.url, verb, "lamp", value]
        return subprocess.run(command, input=KEY.hex(), capture_output=True, text=True)

    assert example("set", "40").stdout == "lamp: 40\n"
    assert [example("inc", "1").stdout for _ in range(2)] == ["lamp: 41\n", "lamp: 42\n"]
    refused = example("set", "1")
    assert refused.returncode == 1 and "Cannot set existing value" in refused.stderr
