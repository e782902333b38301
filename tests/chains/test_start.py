import json
import os
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from sigmote import chains
from sigmote.chains import record
from sigmote.chains.process import Process, free_ports, listening
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from support.chains import Client, eventually, listening_hosts, system


@pytest.mark.system
@pytest.mark.parametrize("node", ["embedded", "anvil", "geth", "goquorum"])
def test_a_data_folder_keeps_the_chain_over_a_restart(node, tmp_path):
    (port,) = free_ports(1)
    with chains.start(node=node, data=tmp_path, port=port, nodes=1) as chain:
        client = Client(chain)
        assert chain.url == f"http://127.0.0.1:{port}"
        assert listening_hosts(chain) == {"127.0.0.1"}
        assert client.eth_chainId() == hex(chain.chain_id) == "0x539"
        payee = Key.generate().address
        receipt = client.transact(to=payee, value=5)
        with pytest.raises(InputError, match="a chain is running"), chains.start(data=tmp_path):
            pass
    assert not listening(port)

    with chains.start(node=node, data=tmp_path) as chain:
        client = Client(chain)
        assert client.receipt(receipt["transactionHash"]) == receipt
        client.transact(to=payee, value=6)
        assert client.eth_getBalance(payee, "latest") == hex(11)


@pytest.mark.system
@pytest.mark.parametrize("node", ["embedded", "anvil", "geth"])
def test_a_block_period_makes_blocks_without_transactions(node):
    with chains.start(node=node, block_period=1) as chain:
        client = Client(chain)
        mined = int(client.transact(to=chain.admin.address)["blockNumber"], 16)
        eventually(lambda: int(client.eth_blockNumber(), 16) > mined)
    assert not chain.folder.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ledger": "besu"}, "rpc=URL"),
        ({"ledger": "bitcoin"}, "choose from ethereum, quorum"),
        ({"ledger": "quorum", "node": "geth"}, "choose from goquorum"),
        ({"nodes": 3}, "embedded node has no `nodes=`"),
        ({"ledger": "quorum", "consensus": "pow"}, "qbft or raft"),
    ],
)
def test_impossible_requests_name_the_remedy(arguments, message):
    with pytest.raises(InputError, match=message), chains.start(**arguments):
        pass


def test_a_taken_port_and_a_foreign_folder_are_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port}"), chains.start(port=port):
            pass
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(InputError, match="holds other files"), chains.start(data=tmp_path):
        pass
    (tmp_path / "sigmote-chain.json").write_text('{"version": 1, "node": "geth"}')
    with pytest.raises(InputError, match="made for"), chains.start(data=tmp_path):
        pass


def test_a_node_that_fails_is_reported_with_its_log(tmp_path):
    def start(script, seconds):
        with Process("it", ["sh", "-c", script], tmp_path / "log", lambda: False) as process:
            eventually(process.log_tail)
            process.wait(seconds=seconds)

    with pytest.raises(SigmoteError, match=r"(?s)it stopped with status 3.*no disk"):
        start("echo no disk >&2; exit 3", 60)
    with pytest.raises(SigmoteError, match="not ready after"):
        start("sleep 600", 0.1)
    with pytest.raises(SigmoteError, match="cannot start it"):
        Process("it", [tmp_path / "absent"], tmp_path / "log", lambda: True).start()


def test_a_node_ends_when_its_parent_is_killed(tmp_path):
    """The node holds the write end of a FIFO, so reading it to the end waits for its death."""
    os.mkfifo(tmp_path / "alive")
    alive = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(alive, True)
    script = """if True:
        import os, pathlib
        from sigmote.chains.process import Process
        log = pathlib.Path("log").absolute()
        command = ["sh", "-c", "exec >alive; echo up >&2; sleep 3000"]
        node = Process("node", command, log, log.read_text)
        node.start()
        os.kill(os.getpid(), 9)
    """
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert os.read(alive, 1) == b""
    os.close(alive)


@pytest.mark.parametrize("ending", [signal.SIGINT, system(signal.SIGTERM)])
def test_the_command_prints_one_line_and_stops_cleanly(ending, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-m", "sigmote", "chain", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as running:
        try:
            facts = json.loads(running.stdout.readline())
            assert Client(None, facts["url"]).eth_getBalance(facts["admin"], "latest") != "0x0"
            assert record.running() == facts
        finally:
            running.send_signal(ending)
        assert (running.stdout.read(), running.wait()) == ("", 0)
    assert not listening(urlsplit(facts["url"]).port)
    assert not (tmp_path / facts["data"]).exists()
    assert not record.FILE.exists()
    record.FILE.write_text(json.dumps(facts))  # as a killed command leaves it
    assert record.running() is None
