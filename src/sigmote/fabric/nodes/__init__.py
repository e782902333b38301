"""A real Fabric network: a Raft orderer, and organisations that must all endorse."""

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
from sigmote.chains.process import HOST, Process, free_ports, listening
from sigmote.errors import InputError
from sigmote.fabric.authority import new_key, write_secret
from sigmote.fabric.nodes import config, tools
from sigmote.fabric.nodes.members import Organisation
from sigmote.keystore import Key

OPTIONS = {"nodes", "block_period"}
ORGANISATIONS = 2
BLOCK_PERIOD_MS = 20
ADMIN = Key("p256", DEVELOPMENT_KEY.secret)

_PORTS_EACH = 4


def start(options: Options, stack: ExitStack) -> Chain:
    """The chain's URL is that of its profile. Its processes are the peers, then the orderer, then
    each peer's chaincode."""
    record = options.folder / "network.json"
    is_new = not record.exists()
    ports = _new_ports(options) if is_new else _kept_ports(options, record)
    network = _Network(options.folder, ports)
    if is_new:
        network.create(1000 * (options.block_period or 0) or BLOCK_PERIOD_MS)
    network.configure()
    processes = network.processes()
    for process in processes:
        stack.enter_context(process)
    for process in processes:
        process.wait()
    orderer = processes[len(network.peers)]
    orderer.wait(until=partial(_leads, orderer, "system" if is_new else config.CHANNEL))
    if is_new:
        network.open_channel()
        network.define_chaincode()
        record.write_text(json.dumps({"version": 1, "ports": ports}))
    url = (options.folder / "fabric.toml").as_uri().replace("file://", "file://localhost", 1)
    return Chain(url, processes, chain_id=None, admin=ADMIN)


def _leads(orderer: Process, channel: str) -> bool:
    this_run = orderer.log.read_text(errors="replace").rpartition("Starting orderer")[2]
    return re.search(rf"Raft leader changed: 0 -> 1.*channel={channel}", this_run) is not None


def _new_ports(options: Options) -> list[int]:
    if (options.folder / "orderer").exists():
        raise InputError(f"the network in {options.folder} was never finished; remove that folder")
    return free_ports(_PORTS_EACH * ((options.nodes or ORGANISATIONS) + 1), options.port)


def _kept_ports(options: Options, record: Path) -> list[int]:
    """The orderer's address is part of the channel, so a network keeps its ports."""
    try:
        ports = [int(port) for port in json.loads(record.read_bytes())["ports"]]
        asked = (options.port or ports[0], options.nodes or len(ports) // _PORTS_EACH - 1)
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{record} is damaged; start a network in another folder") from None
    if asked != (ports[0], len(ports) // _PORTS_EACH - 1) or options.block_period is not None:
        raise InputError(
            f"the network in {options.folder} keeps its port, nodes and block period; "
            "leave those flags out"
        )
    if taken := [port for port in ports if listening(port)]:
        raise InputError(f"this network needs port {taken[0]}; stop what is using it")
    return ports


class _Network:
    def __init__(self, folder: Path, ports: list[int]) -> None:
        self.folder = folder
        self.programs = tools.nodes()
        self.chaincode = tools.chaincode()
        *groups, last = (ports[at : at + _PORTS_EACH] for at in range(0, len(ports), _PORTS_EACH))
        self.peers = [
            Organisation(folder / f"org{number}", "peer", *group)
            for number, group in enumerate(groups, 1)
        ]
        self.ordering = Organisation(folder / "orderer", "orderer", *last)

    def create(self, period_ms: int) -> None:
        for organisation in (self.ordering, *self.peers):
            organisation.create()
        for organisation in self.peers:
            (organisation.folder / "chaincode.tar.gz").write_bytes(_package(organisation))
        write_secret(self.folder / "reader.pem", new_key())
        (self.folder / "certificates").mkdir()
        (self.folder / "fabric.toml").write_text(config.profile(self.ordering, self.peers))
        channels = config.channels(self.ordering, self.peers, period_ms)
        (self.folder / "configtx.yaml").write_text(json.dumps(channels))
        for flags in (
            ("-profile", "System", "-channelID", "system", "-outputBlock", "system.block"),
            (
                "-profile",
                "Channel",
                "-channelID",
                config.CHANNEL,
                "-outputCreateChannelTx",
                "open.tx",
            ),
        ):
            toolchain.run([self.programs / "configtxgen", "-configPath", ".", *flags], self.folder)

    def configure(self) -> None:
        """At each start, since these files hold the folder's own path."""
        builder = self.folder / "builder"
        (builder / "bin").mkdir(parents=True, exist_ok=True)
        for name, script in config.BUILDER.items():
            (builder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (builder / "bin" / name).chmod(0o755)
        for own in self.peers:
            (own.folder / "core.yaml").write_text(json.dumps(config.peer(own, builder)))
        settings = config.orderer(self.ordering, self.folder / "system.block")
        (self.ordering.folder / "orderer.yaml").write_text(json.dumps(settings))

    def processes(self) -> list[Process]:
        peers = [self._node(own, "peer", "node", "start") for own in self.peers]
        return [*peers, self._node(self.ordering, "orderer"), *map(self._service, self.peers)]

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
            ready=partial(listening, own.chaincode_port),
            env={
                "CHAINCODE_SERVER_ADDRESS": f"{HOST}:{own.chaincode_port}",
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
        return ("-o", self.ordering.address, "--tls", "--cafile", self.ordering.ca)

    def open_channel(self) -> None:
        create = ("-c", config.CHANNEL, "-f", "open.tx", "--outputBlock", "first.block", "-t", "2m")
        self._as_admin(self.peers[0], "channel", "create", *self._to_orderer(), *create)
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
    names = [n for n in os.environ if n.startswith(("CORE_", "ORDERER_")) and n not in kept]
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
        "address": f"{HOST}:{own.chaincode_port}",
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
