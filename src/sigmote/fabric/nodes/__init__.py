"""A real Fabric network: orderers with Raft or BFT, and organisations that must all endorse."""

import gzip
import hashlib
import io
import json
import os
import re
import tarfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from sigmote._core import toolchain
from sigmote.chains import DEVELOPMENT_KEY, Chain, Options
from sigmote.chains.process import Process, listening
from sigmote.errors import SigmoteError
from sigmote.fabric import profile
from sigmote.fabric.authority import new_key, write_secret
from sigmote.fabric.client import Client
from sigmote.fabric.nodes import config, tools
from sigmote.fabric.nodes.members import Organisation
from sigmote.fabric.nodes.plan import FILE, Plan
from sigmote.keystore import Key

OPTIONS = {"nodes", "block_period", "consensus", "programs"}
BLOCK_PERIOD_MS = 20
ADMIN = Key("p256", DEVELOPMENT_KEY.secret)

_ORDERING = {"raft": "Raft leader changed: 0 -> 1", "bft": "Starting view with number"}


def start(options: Options, stack: ExitStack) -> Chain:
    """The chain's URL is that of its profile. Its processes are the peers, then the orderers, then
    each peer's chaincode."""
    is_new = not (options.folder / FILE).exists()
    plan = Plan.new(options) if is_new else Plan.kept(options)
    network = _Network(plan)
    if is_new:
        network.create(1000 * (options.block_period or 0) or BLOCK_PERIOD_MS)
    network.configure()
    processes = network.processes()
    for process in processes:
        stack.enter_context(process)
    for process in processes:
        process.wait()
    channel = "system" if is_new and plan.programs.has_system_channel else config.CHANNEL
    orderers = processes[len(plan.peers) : -len(plan.peers)]
    if is_new and not plan.programs.has_system_channel:
        for process, own in zip(orderers, plan.orderers, strict=True):
            process.wait(until=partial(listening, own.service_port))
            network.join_orderer(own)
    for process in orderers:
        process.wait(until=partial(_orders, process, plan.consensus, channel))
    if is_new:
        network.join_peers()
        network.define_chaincode()
    plan.save()
    if not plan.programs.has_system_channel:
        processes[0].wait(until=partial(_finds_endorsers, options.folder / "gateway.toml"))
    url = (options.folder / "fabric.toml").as_uri().replace("file://", "file://localhost", 1)
    return Chain(url, processes, chain_id=None, admin=ADMIN)


def _orders(orderer: Process, consensus: str, channel: str) -> bool:
    this_run = orderer.log.read_text(errors="replace").rpartition("Starting orderer with")[2]
    return re.search(rf"{_ORDERING[consensus]}.*channel={channel}", this_run) is not None


def _finds_endorsers(gateway: Path) -> bool:
    """A Gateway takes some moments to hear of the other peers."""
    with Client(profile.load(gateway), ADMIN) as client:
        return client.is_endorsed("deploy")


class _Network:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.folder, self.programs = plan, plan.folder, plan.programs.folder
        self.peers, self.orderers = plan.peers, plan.orderers
        self.chaincode = tools.chaincode()

    def create(self, period_ms: int) -> None:
        for organisation in (*self.orderers, *self.peers):
            organisation.create()
        for organisation in self.peers:
            (organisation.folder / "chaincode.tar.gz").write_bytes(_package(organisation))
        write_secret(self.folder / "reader.pem", new_key())
        (self.folder / "certificates").mkdir()
        (self.folder / "fabric.toml").write_text(config.profile(self.plan))
        channels = config.channels(self.plan, period_ms)
        (self.folder / "configtx.yaml").write_text(json.dumps(channels))
        if self.plan.programs.has_system_channel:
            self._generate("System", "system", "-outputBlock", "system.block")
            self._generate("Channel", config.CHANNEL, "-outputCreateChannelTx", "open.tx")
        else:
            self._generate("Channel", config.CHANNEL, "-outputBlock", "first.block")
            (self.folder / "gateway.toml").write_text(config.profile(self.plan, gateway=True))

    def _generate(self, name: str, channel: str, *output: str) -> None:
        flags = ("-configPath", ".", "-profile", name, "-channelID", channel, *output)
        toolchain.run([self.programs / "configtxgen", *flags], self.folder)

    def configure(self) -> None:
        """At each start, since these files hold the folder's own path."""
        builder = self.folder / "builder"
        (builder / "bin").mkdir(parents=True, exist_ok=True)
        for name, script in config.BUILDER.items():
            (builder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (builder / "bin" / name).chmod(0o755)
        for own in self.peers:
            (own.folder / "core.yaml").write_text(json.dumps(config.peer(self.plan, own, builder)))
        for own in self.orderers:
            (own.folder / "orderer.yaml").write_text(json.dumps(config.orderer(self.plan, own)))

    def processes(self) -> list[Process]:
        return [
            *(self._node(own, "peer", "node", "start") for own in self.peers),
            *(self._node(own, "orderer") for own in self.orderers),
            *map(self._service, self.peers),
        ]

    def _node(self, own: Organisation, program: str, *arguments: str) -> Process:
        return Process(
            f"the {program} of {own.msp_id}",
            [*_without_fabric_settings(), self.programs / program, *arguments],
            own.folder / f"{program}.log",
            ready=partial(listening, own.port),
            env={"FABRIC_CFG_PATH": str(own.folder)},
        )

    def _service(self, own: Organisation) -> Process:
        return Process(
            f"the chaincode of {own.msp_id}",
            [self.chaincode],
            own.folder / "chaincode.log",
            ready=partial(listening, own.service_port),
            env={
                "CHAINCODE_SERVER_ADDRESS": own.service_address,
                "CHAINCODE_ID": _package_id(own),
                "CHAINCODE_TLS_KEY": own.tls_key,
                "CHAINCODE_TLS_CERT": own.tls_certificate,
                "CHAINCODE_TLS_CLIENT_CA": own.ca,
            },
        )

    def _as_admin(self, own: Organisation, *arguments: str | Path) -> None:
        env = {
            "FABRIC_CFG_PATH": str(own.folder),
            "CORE_PEER_MSPCONFIGPATH": str(own.folder / "admin"),
        }
        clean = _without_fabric_settings("CORE_PEER_MSPCONFIGPATH")
        toolchain.run([*clean, self.programs / "peer", *arguments], self.folder, env)

    def _to_orderer(self) -> tuple[str, ...]:
        return ("-o", self.orderers[0].address, "--tls", "--cafile", self.orderers[0].ca)

    def join_orderer(self, own: Organisation) -> None:
        join = ("channel", "join", "--channelID", config.CHANNEL, "--config-block", "first.block")
        tls = ("--ca-file", own.ca, "--client-cert", own.tls_certificate)
        to = ("-o", own.service_address, *tls, "--client-key", own.tls_key)
        answer = toolchain.run([self.programs / "osnadmin", *join, *to], self.folder)
        if "Status: 201" not in answer:  # It exits with 0 whatever the orderer says.
            raise SigmoteError(f"the orderer of {own.msp_id} will not join the channel:\n{answer}")

    def join_peers(self) -> None:
        if self.plan.programs.has_system_channel:
            create = ("channel", "create", "-c", config.CHANNEL, "-f", "open.tx", "-t", "2m")
            output = ("--outputBlock", "first.block")
            self._as_admin(self.peers[0], *create, *self._to_orderer(), *output)
        for own in self.peers:
            self._as_admin(own, "channel", "join", "-b", "first.block")

    def define_chaincode(self) -> None:
        lifecycle = ("lifecycle", "chaincode")
        definition = ["-C", config.CHANNEL, "-n", config.CHAINCODE, "-v", "1", "--sequence", "1"]
        definition += (*self._to_orderer(), "--waitForEventTimeout", "2m")
        endorsers: list[str] = []
        for own in self.peers:
            self._as_admin(own, *lifecycle, "install", own.folder / "chaincode.tar.gz")
            approval = ("approveformyorg", *definition, "--package-id", _package_id(own))
            self._as_admin(own, *lifecycle, *approval)
            endorsers += ("--peerAddresses", own.address, "--tlsRootCertFiles", own.ca)
        self._as_admin(self.peers[-1], *lifecycle, "commit", *definition, *endorsers)


def _without_fabric_settings(*kept: str) -> list[str]:
    """A shell that is set up for another network must not steer this one."""
    prefixes = ("CORE_", "ORDERER_", "FABRIC_LOGGING_")
    names = [name for name in os.environ if name.startswith(prefixes) and name not in kept]
    return ["env", *(f"-u{name}" for name in names)]


def _archive(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(packed.getvalue())


def _package(own: Organisation) -> bytes:
    """A chaincode package that only says where the service is."""
    connection = {
        "address": own.service_address,
        "dial_timeout": "10s",
        "tls_required": True,
        "client_auth_required": True,
        "root_cert": Path(own.ca).read_text(),
        "client_key": Path(own.tls_key).read_text(),
        "client_cert": Path(own.tls_certificate).read_text(),
    }
    metadata = {"path": "", "type": "external", "label": config.CHAINCODE}
    code = _archive({"connection.json": json.dumps(connection).encode()})
    return _archive({"metadata.json": json.dumps(metadata).encode(), "code.tar.gz": code})


def _package_id(own: Organisation) -> str:
    package = (own.folder / "chaincode.tar.gz").read_bytes()
    return f"{config.CHAINCODE}:{hashlib.sha256(package).hexdigest()}"
