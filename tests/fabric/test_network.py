"""The C client and the chaincode on a real Fabric network."""

import json
import os
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from eth_hash.auto import keccak

from sigmote import batch, chains, ledgers
from sigmote._core.native import collect, ffi, lib, status_name
from sigmote.chains.process import Process, free_ports, listening
from sigmote.errors import InputError, SigmoteError
from sigmote.fabric import blocks, identity, profile
from sigmote.fabric.authority import Authority
from sigmote.fabric.client import Client, Refusal
from sigmote.fabric.nodes import tools
from sigmote.keystore import Key
from sigmote.ledgers.base import NewKey
from sigmote.protobuf import Message
from support.fabric import PROGRAMS, start

pytestmark = pytest.mark.system

DEVICE, STREAM = b"device".ljust(16, b"\0"), bytes(range(16))


def first_batch(size=10):
    return batch.Header(batch.ROWS, STREAM, batch.Head(), 3).encode() + bytes(size)


@pytest.fixture
def network(fabric):
    whole = profile.load(fabric.url)
    return replace(whole, orderers=whole.orderers[:1])


@pytest.fixture
def ledger(fabric):
    with ledgers.connect(ledgers.Settings("fabric", (fabric.url,))) as connected:
        connected.deploy(fabric.admin)
        yield connected


@pytest.fixture
def key(fabric, ledger):
    new = Key.generate("p256")
    ledger.add(fabric.admin, [NewKey(DEVICE, new.public_key)])
    return new


@contextmanager
def refused(status, words=""):
    with pytest.raises(Refusal) as caught:
        yield
    assert status_name(caught.value.status) == status, caught.value
    assert words in str(caught.value)


def test_the_chaincodes_own_tests_and_vet():
    for command in ("vet", "test"):
        subprocess.run(["go", command, "."], cwd=tools.CHAINCODE_SOURCE, check=True)


def test_history_proves_its_signers_across_a_change_of_key(fabric, network, ledger, key):
    successor, first = Key.generate("p256"), first_batch(200_000)
    second = batch.Header(batch.ROWS, STREAM, batch.head_after(first), 2).encode()
    with Client(network, key) as old, Client(network, successor) as new:
        receipt = old.invoke("submit", ledger.settings.contract, first)
        with refused("refused", "OutOfOrder(3, "):
            old.invoke("submit", ledger.settings.contract, first)
        with refused("refused", "NotRegistered()"):
            new.invoke("submit", ledger.settings.contract, second)
        ledger.rotate(fabric.admin, [NewKey(DEVICE, successor.public_key)])
        with refused("refused", "Revoked()"):
            old.invoke("submit", ledger.settings.contract, second)
        new.invoke("submit", ledger.settings.contract, second)
        (block,) = new.blocks(receipt.block, receipt.block)
    ledger.revoke(fabric.admin, [DEVICE])

    (stream,) = ledger.streams()
    assert (stream.device, stream.id, stream.head) == (DEVICE, STREAM, batch.head_after(second))
    history = list(ledger.history(stream))
    assert [(found.batch, found.signer) for found in history] == [
        (first, key.public_key),
        (second, successor.public_key),
    ]
    assert history[0].transaction == receipt.transaction
    replaced, revoked = ledger.keys()
    assert (replaced.state, revoked.state) == ("replaced", "revoked")
    assert history[0].at.order < replaced.retired.order < history[1].at.order

    (transaction,) = blocks.transactions(block)
    assert replace(transaction, payload=transaction.payload + b"\x18\x01").signer() is None
    with pytest.raises(SigmoteError, match="does not match its header"):
        list(blocks.transactions(block.replace(first[:60], first[:59] + b"\1")))


def test_the_registry_is_handed_over_and_explains_its_refusals(fabric, ledger, key):
    with pytest.raises(SigmoteError, match="was registered before"):
        ledger.add(fabric.admin, [NewKey(b"another".ljust(16), key.public_key)])
    ledger.offer_admin(fabric.admin, key.address)
    assert ledger.admins() == (fabric.admin.address, key.address)
    ledger.accept_admin(key)
    with pytest.raises(SigmoteError, match="use the admin's key"):
        ledger.revoke(fabric.admin, [DEVICE])
    assert all(check.ok for check in ledger.checks(key.public_key))


def test_one_organisations_endorsement_is_not_enough(network, ledger, key):
    with Client(replace(network, endorsers=1), key) as client, refused("refused", "policy"):
        client.invoke("submit", ledger.settings.contract, first_batch())
    assert ledger.streams() == []


def test_a_read_conflict_is_retried(fabric, network, ledger, monkeypatch):
    heir, rival = Key.generate("p256"), Key.generate("p256")
    pending = [rival.address]

    def interpose(*_):
        """Between the endorsements and the handshake with the orderer, another commits."""
        if pending and client.network.connections[-1].tcp.fd != -1:
            ledger.offer_admin(fabric.admin, pending.pop())

    monkeypatch.setattr("sigmote.fabric.client.wait", interpose)
    with Client(network, fabric.admin) as client:
        assert client.invoke("offerAdmin", ledger.settings.contract, heir.address).attempts >= 2
    assert not pending
    assert ledger.admins()[1] == heir.address


@pytest.mark.parametrize("minutes", [-16, 16])
def test_a_wrong_clock_is_named_and_nothing_is_sent(network, ledger, key, minutes):
    @ffi.callback("bool(void *, int64_t *)")
    def unix_ns(_, out):
        out[0] = time.time_ns() + minutes * 60 * 10**9
        return True

    with Client(network, key) as client, refused("clock", "15 minutes"):
        client.network.config.clock = clock = ffi.new("sigmote_clock *", {"unix_ns": unix_ns})
        client.invoke("submit", ledger.settings.contract, first_batch())
    assert clock and ledger.streams() == []


def test_wrong_settings_are_told_apart(fabric, network, tmp_path):
    Authority.create("stranger").save(tmp_path / "stranger.pem")
    strange_ca = replace(network.peers[0], tls_ca=network.peers[1].tls_ca)
    for change, status in [
        ({"chaincode": "absent"}, "no_contract"),
        ({"channel": "absent"}, "no_contract"),
        ({"msp_id": "Org2MSP"}, "not_permitted"),
        ({"authority": tmp_path / "stranger.pem", "certificates": tmp_path}, "not_permitted"),
        ({"peers": (strange_ca,), "endorsers": 1}, "cert_untrusted"),
    ]:
        with Client(replace(network, **change), fabric.admin) as client, refused(status):
            client.invoke("deploy")


def test_small_buffers_and_one_connection_at_a_time(network, ledger, key):
    with Client(network, key) as client:
        config = client.network.config
        config.buffer_size, config.one_connection = lib.SIGMOTE_GRPC_MIN_BUFFER, True
        config.workspace_size = 1000
        with refused("space"):
            client.invoke("submit", ledger.settings.contract, first_batch())
        config.workspace_size = 2300
        client.invoke("submit", ledger.settings.contract, first_batch(3000))
        assert sum(node.tcp.fd != -1 for node in client.network.connections) == 1


def test_a_device_with_mbed_tls_enrols_and_commits(root, network, ledger):
    nodes = (*network.peers, *network.orderers)
    authorities = "".join(node.tls_ca.read_text() for node in nodes)
    command = [
        root / "build/test/sdk/tests/fabric/fabric_device",
        authorities,
        *(n.url for n in nodes),
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as device:
        request = x509.load_der_x509_csr(bytes.fromhex(device.stdout.readline().decode()))
        issued = Authority.load(network.authority).enrol(request.public_bytes(Encoding.PEM))
        report = json.loads(device.communicate(issued)[0])
    assert device.returncode == 0
    print(report)
    with ledgers.connect(replace(ledger.settings, contract=report["registry"])) as deployed:
        own = identity.public_key_of(x509.load_pem_x509_certificate(issued))
        assert deployed.admins()[0].lower() == "0x" + keccak(own[1:])[12:].hex()


def test_a_network_goes_on_from_its_folder(tmp_path):
    with (
        start(nodes=1, data=tmp_path / "kept here") as chain,
        ledgers.connect(ledgers.Settings("fabric", (chain.url,))) as ledger,
    ):
        settings = ledger.deploy(chain.admin)
    with (
        pytest.raises(InputError, match="keeps its"),
        chains.start("fabric", nodes=2, data=chain.folder),
    ):
        pass
    if PROGRAMS is None:  # As 0.1.0 wrote it
        record = chain.folder / "network.json"
        ports = json.loads(record.read_text())["ports"]
        record.write_text(json.dumps({"version": 1, "ports": ports}))
    with chains.start("fabric", data=chain.folder), ledgers.connect(settings) as ledger:
        ledger.offer_admin(chain.admin, chain.admin.address)
        assert ledger.admins() == (chain.admin.address,) * 2


class Gateway:
    """tests/fabric/gateway, acting as the network's reader."""

    def __init__(self, fabric, folder, stack):
        network = profile.load(fabric.url)
        (port,) = free_ports(1)
        self.key = identity.load_key(network.reader_key)
        self.profile = replace(
            network, peers=(profile.Node(f"http://127.0.0.1:{port}"),), orderers=(), endorsers=1
        )
        (folder / "reader.crt").write_bytes(identity.certificate_for(network, self.key))
        nodes = (network.orderers[0], *network.peers)
        (folder / "cas.pem").write_bytes(b"".join(node.tls_ca.read_bytes() for node in nodes))
        program = tools.go_program("fabric-test-gateway", Path(__file__).with_name("gateway"))
        self.command = [
            program,
            f"127.0.0.1:{port}",
            network.msp_id,
            network.reader_key,
            folder / "reader.crt",
        ]
        addresses = [node.url.partition("://")[2] for node in nodes]
        serve = [*self.command, "serve", folder / "cas.pem", *addresses]
        stack.enter_context(
            Process("gateway", serve, folder / "log", lambda: listening(port))
        ).wait()


@pytest.fixture
def gateway(fabric, tmp_path):
    with ExitStack() as stack:
        yield Gateway(fabric, tmp_path, stack)


def test_through_a_gateway(gateway, ledger, key):
    with Client(gateway.profile, key) as client:
        registry = ledger.settings.contract
        client.invoke("submit", registry, first_batch())
        with refused("refused", "chaincode response 500, OutOfOrder(3, "):
            client.invoke("submit", registry, first_batch())
        with refused("refused", "NoRegistry()"):
            client.query("describe", os.urandom(20).hex())
        assert client.query("standing", registry, STREAM.hex())[:25] == DEVICE + b"\1" + (
            3
        ).to_bytes(8)
        deployed = client.invoke("deploy")
        assert deployed.result == deployed.transaction[:40].encode()
    assert [found.signer for found in ledger.history(*ledger.streams())] == [key.public_key]


def test_gateway_requests_are_the_official_clients_byte_for_byte(gateway, ledger):
    args = [b"describe", ledger.settings.contract.encode(), b"", b"x" * 300]
    call = [*gateway.command, "call", "readings", "sigmote", *args]
    lines = [line.split(",") for line in subprocess.check_output(call, text=True).split()]
    calls = ("EVALUATE", "ENDORSE", "SUBMIT", "COMMIT_STATUS")

    network = Client(gateway.profile, gateway.key).network
    config, workspace = network.config, network.config.workspace
    sources = [lib.sigmote_source_buffer(network.hold("uint8_t[]", a), len(a)) for a in args]
    invocation = (network.hold("char[]", b"sigmote"), network.hold("sigmote_source[]", sources), 4)
    proposal = ffi.new(
        "sigmote_fabric_proposal *", (ffi.addressof(config, "identity"), config.channel, invocation)
    )
    kept = ffi.new("sigmote_fabric_kept *", (lib.sigmote_sink_buffer(workspace, 9999),))
    for name, (method, sent, answer) in zip(calls, lines, strict=True):
        sent, answer = bytes.fromhex(sent), bytes.fromhex(answer)
        if name in calls[:2]:
            header = Message(sent).message(3).packed(1).packed(1)
            moment = header.packed(1).message(3)
            proposal.time_ns = moment.integer(1) * 10**9 + moment.integer(2)
            proposal.nonce = header.packed(2).blob(2)
            lib.sigmote_fabric_set_id(proposal)
        call = getattr(lib, f"SIGMOTE_FABRIC_{name}")
        request = ffi.new("sigmote_fabric_request *", (call, proposal, kept))
        assert lib.sigmote_fabric_sign(request) == lib.SIGMOTE_OK
        assert ffi.string(lib.sigmote_fabric_method(call)).decode() == method
        assert collect(lambda sink, r=request: lib.sigmote_fabric_write(sink, r), name) == sent
        if name == "ENDORSE":
            reply = ffi.new("sigmote_fabric_reply *")
            lib.sigmote_fabric_reply_start(reply, kept, request)
            assert lib.sigmote_fabric_reply_read(reply, answer, len(answer)) == lib.SIGMOTE_OK
            assert (lib.sigmote_fabric_reply_end(reply), kept.endorsements) == (lib.SIGMOTE_OK, 2)
