"""The commands on networks as operators run them. See support.fabric for Fabric 2.5 and 3."""

import json
from functools import partial

import pytest

from sigmote._core.native import status_name
from sigmote.fabric.client import Client, Refusal
from sigmote.fabric.nodes import _orders, tools
from sigmote.fabric.nodes.config import CHANNEL
from sigmote.fabric.profile import load
from sigmote.readings import sample
from support import fabric as networks
from support.chains import eventually

pytestmark = pytest.mark.system


@pytest.fixture
def version():
    return tools.programs(networks.PROGRAMS)


@pytest.fixture
def device(cli, tmp_path, monkeypatch):
    """Registers a device, and gives a call that sends a longer file each time and audits it."""
    monkeypatch.setenv("SIGMOTE_PASSWORD", "secret")
    cli("key", "new", "device.json", "--curve", "p256", "--light")

    def register(profile, *flags):
        cli("deploy", "--ledger", "fabric", "--rpc", profile, "--key", "device.json", *flags)
        sizes = iter(range(30, 1000, 30))

        def deliver(*more):
            file = sample.write(tmp_path / "sample.csv", rows=(rows := next(sizes)))
            cli("send", file, "--rows-per-tx", 10, "--wait", 200, *flags, *more)
            assert json.loads(cli("audit", file, "--json", *flags).stdout)["verified"] == rows

        return deliver

    return register


def gateway_of(chain):
    return chain.url.replace("fabric.toml", "gateway.toml")


def blocks_pass(cli, profile, *flags):
    report = json.loads(cli("verify", "block", "--peer", profile, "--json", *flags).stdout)
    return report["last_block"] > 4 and not report["invalid"] and not report["unchecked"]


def test_through_a_peers_own_gateway(cli, device, version):
    if version.has_system_channel:
        pytest.skip(f"{version.name} has no Gateway; set FABRIC_PROGRAMS")
    with networks.start() as chain:
        profile = gateway_of(chain)
        deliver = device(profile)
        deliver()
        with Client(load(profile), chain.admin) as client:
            client.invoke("deploy")
            chain.processes[1].kill()

            def is_forgotten():
                with pytest.raises(Refusal) as caught:
                    client.invoke("deploy")
                assert status_name(caught.value.status) == "busy"
                return "no combination" in caught.value.words

            eventually(is_forgotten)
            chain.processes[1].start()
            eventually(lambda: client.is_endorsed("deploy"))
        deliver()
        assert blocks_pass(cli, profile)


def test_with_mutual_tls(cli, device):
    with networks.start() as chain:
        for path in chain.folder.glob("*/*.yaml"):
            if path.name == "core.yaml":
                settings = json.loads(path.read_text())
                tls = settings["peer"]["tls"]
                tls["clientAuthRequired"] = True
                tls["clientRootCAs"] = {"files": [tls["rootcert"]["file"]]}
            else:
                settings = json.loads(path.read_text())
                tls = settings["General"]["TLS"]
                tls |= {"ClientAuthRequired": True, "ClientRootCAs": tls["RootCAs"]}
            path.write_text(json.dumps(settings))
        for process in reversed(chain.processes[:-2]):
            process.start()
        own = chain.folder / "org1" / "tls"
        flags = ("--tls-cert", own / "signcerts/certificate.pem")
        flags += ("--tls-key", own / "keystore/key.pem")
        refused = cli("verify", "block", "--peer", chain.url, status=1)
        assert "client certificate" in refused.stderr
        for orderer in chain.processes[2:-2]:
            orderer.wait(until=partial(_orders, orderer, networks.CONSENSUS or "raft", CHANNEL))
        deliver = device(chain.url, *flags)
        deliver()
        if (chain.folder / "gateway.toml").exists():
            deliver("--rpc", gateway_of(chain))
        assert blocks_pass(cli, chain.url, *flags)


@pytest.mark.parametrize("stopped", [0, 1], ids=["the leader", "a follower"])
def test_one_of_four_bft_orderers_may_stop(cli, device, version, stopped):
    if not version.has_bft:
        pytest.skip(f"{version.name} has no BFT; set FABRIC_PROGRAMS")
    with networks.start(consensus="bft") as chain:
        chain.processes[2 + stopped].kill()
        deliver = device(chain.url)
        deliver()
        deliver("--rpc", gateway_of(chain))
        assert blocks_pass(cli, chain.url)
