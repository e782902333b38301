"""examples/temperature, as its page tells people to run it."""

import subprocess

import eth_abi
import pytest
from eth_utils import function_signature_to_4byte_selector as selector

from sigmote.contracts import solc
from sigmote.keystore import Key
from support.chains import Client


@pytest.fixture(scope="module")
def code(root):
    compiled = solc.compile_files(root / "examples/temperature/Temperatures.sol")
    return compiled["Temperatures"].bytecode


def test_it_is_under_sixty_lines(root):
    assert len((root / "examples/temperature/temperature.c").read_text().splitlines()) < 60


@pytest.mark.system
@pytest.mark.parametrize("node", ["embedded", "anvil", "geth", "quorum"])
def test_temperatures_are_saved_and_read_back(request, code, program, tmp_path, node):
    chain = request.getfixturevalue(node)
    client = Client(chain)
    key = client.fund(Key.generate())

    def run(name, *arguments, chain_id=chain.chain_id, status=0):
        command = [program(f"examples/temperature/{name}"), chain.url, str(chain_id), *arguments]
        done = subprocess.run(command, input=key.secret.hex(), capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    (tmp_path / "code").write_text(code.hex())
    contract = run("deploy", tmp_path / "code").strip()
    for tenths in ("1", "215", "-185", "32767"):
        output = run("temperature", contract, tenths)
    assert output.splitlines()[1:] == ["3276.7", "-18.5", "21.5"]
    call = {"from": key.address, "to": contract}
    stored = client.eth_call(
        call | {"data": "0x" + selector("getLastTemperatures()").hex()}, "latest"
    )
    assert eth_abi.decode(["int16[3]"], bytes.fromhex(stored[2:])) == ((32767, -185, 215),)

    assert "another chain" in run("temperature", contract, "1", chain_id=5, status=1)
    assert "does not fit" in run("temperature", contract, "32768", status=1)
    assert "usage" in run("temperature", contract, "21.5", status=2)
    assert client.eth_getTransactionCount(key.address, "pending") == "0x5"
