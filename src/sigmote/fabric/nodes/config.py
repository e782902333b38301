"""What Fabric's programs read. JSON is YAML, so these are written as JSON."""

from pathlib import Path
from typing import Any

from sigmote.chains.process import HOST
from sigmote.fabric.nodes.members import Organisation
from sigmote.fabric.nodes.plan import Plan

CHANNEL = "readings"
CHAINCODE = "sigmote"

# An external builder, for chaincode that runs as a service and needs no Docker.
BUILDER = {
    "detect": 'grep -q external "$2/metadata.json"',
    "build": 'cp "$1/connection.json" "$3/"',
    "release": 'mkdir -p "$2/chaincode/server" && cp "$1/connection.json" "$2/chaincode/server/"',
}

_CRYPTO = {"Default": "SW", "SW": {"Hash": "SHA2", "Security": 256}}
_CAPABILITIES = {"V2_0": True}


def _policies(kind: str, **rules: str) -> dict[str, Any]:
    return {name: {"Type": kind, "Rule": rule} for name, rule in rules.items()}


def _shared_policies(**more: str) -> dict[str, Any]:
    rules = {"Readers": "ANY Readers", "Writers": "ANY Writers", "Admins": "ANY Admins"}
    return _policies("ImplicitMeta", **rules, **more)


def _member(organisation: Organisation) -> dict[str, Any]:
    roles = {"Readers": "member", "Writers": "member", "Admins": "admin", "Endorsement": "peer"}
    rules = {name: f"OR('{organisation.msp_id}.{role}')" for name, role in roles.items()}
    return {
        "Name": organisation.msp_id,
        "ID": organisation.msp_id,
        "MSPDir": str(organisation.folder / "msp"),
        "Policies": _policies("Signature", **rules),
    }


def _ordering(plan: Plan, period_ms: int) -> dict[str, Any]:
    consenters = [
        {"Host": HOST, "Port": own.port}
        | dict.fromkeys(("ClientTLSCert", "ServerTLSCert"), own.tls_certificate)
        for own in plan.orderers
    ]
    service = {
        "BatchTimeout": f"{period_ms}ms",
        "Capabilities": _CAPABILITIES,
        "Organizations": [
            _member(own) | {"OrdererEndpoints": [own.address]} for own in plan.orderers
        ],
        "Policies": _shared_policies(BlockValidation="ANY Writers"),
    }
    if plan.consensus == "raft":
        raft = {"Consenters": consenters, "Options": {"TickInterval": "100ms"}}
        return service | {"OrdererType": "etcdraft", "EtcdRaft": raft}
    mapping = [
        consenter | {"ID": number, "MSPID": own.msp_id, "Identity": own.certificate}
        for number, (consenter, own) in enumerate(zip(consenters, plan.orderers, strict=True), 1)
    ]
    # The others replace a stopped leader within seconds, where Fabric's sample takes a minute.
    patience = period_ms // 1000 + 5
    bft = {
        "RequestBatchMaxCount": 500,
        "RequestBatchMaxBytes": 10 << 20,
        "RequestBatchMaxInterval": f"{period_ms}ms",
        "RequestForwardTimeout": f"{patience - 4}s",
        "RequestComplainTimeout": f"{patience}s",
        "RequestAutoRemoveTimeout": f"{patience + 175}s",
        "ViewChangeResendInterval": "2s",
        "ViewChangeTimeout": "20s",
        "LeaderHeartbeatTimeout": "10s",
        "LeaderHeartbeatCount": 5,
        "CollectTimeout": "1s",
        "IncomingMessageBufferSize": 200,
        "RequestPoolSize": 100_000,
    }
    return service | {"OrdererType": "BFT", "ConsenterMapping": mapping, "SmartBFT": bft}


def channels(plan: Plan, period_ms: int) -> dict[str, Any]:
    """configtx.yaml: our channel, on which every peer must endorse, and any of the orderer's."""
    members, service = list(map(_member, plan.peers)), _ordering(plan, period_ms)
    common = {"Capabilities": _CAPABILITIES, "Policies": _shared_policies()}
    everyone = "ALL Endorsement"
    application = {
        "Capabilities": _CAPABILITIES,
        "Organizations": members,
        "Policies": _shared_policies(LifecycleEndorsement=everyone, Endorsement=everyone),
    }
    if plan.programs.has_system_channel:
        service["Addresses"] = [own.address for own in plan.orderers]
        system = {"Orderer": service, "Consortiums": {"Devices": {"Organizations": members}}}
        ours = {"Consortium": "Devices", "Application": application}
        return {"Profiles": {"System": common | system, "Channel": common | ours}}
    for member, own in zip(members, plan.peers, strict=True):
        member["AnchorPeers"] = [{"Host": HOST, "Port": own.port}]  # For the Gateway
    application["Capabilities"] = {"V2_5": True}
    if plan.programs.has_bft:
        common["Capabilities"] = {"V3_0": True}
    return {"Profiles": {"Channel": common | {"Orderer": service, "Application": application}}}


def orderer(plan: Plan, own: Organisation) -> dict[str, Any]:
    """orderer.yaml"""
    data = own.folder / "data"
    tls = {"Enabled": True, "PrivateKey": own.tls_key, "Certificate": own.tls_certificate}
    general = {
        "ListenAddress": HOST,
        "ListenPort": own.port,
        "TLS": tls | {"RootCAs": [own.ca]},
        "Cluster": {"ClientCertificate": own.tls_certificate, "ClientPrivateKey": own.tls_key},
        "LocalMSPDir": str(own.folder / "node"),
        "LocalMSPID": own.msp_id,
        "BCCSP": _CRYPTO,
    }
    joining: dict[str, Any] = {}
    if plan.programs.has_system_channel:
        general |= {"BootstrapMethod": "file", "BootstrapFile": str(plan.folder / "system.block")}
    else:
        general["BootstrapMethod"] = "none"
        admins = tls | {"ClientAuthRequired": True, "ClientRootCAs": [own.ca]}
        joining["Admin"] = {"ListenAddress": own.service_address, "TLS": admins}
        joining["ChannelParticipation"] = {"Enabled": True, "MaxRequestBodySize": "1 MB"}
    return joining | {
        "General": general,
        "FileLedger": {"Location": str(data)},
        "Consensus": {"WALDir": str(data / "wal"), "SnapDir": str(data / "snapshots")},
        "Operations": {"ListenAddress": f"{HOST}:{own.operations_port}"},
        "Metrics": {"Provider": "disabled"},
    }


def peer(plan: Plan, own: Organisation, builder: Path) -> dict[str, Any]:
    """core.yaml. Each peer takes its blocks from the orderers. Peers gossip only for the Gateway,
    which finds the other endorsers that way."""
    has_gateway = not plan.programs.has_system_channel
    gossip = {"bootstrap": own.address, "useLeaderElection": False, "orgLeader": True}
    if has_gateway:
        gossip |= {"externalEndpoint": own.address, "reconnectInterval": "2s"}
        gossip |= dict.fromkeys(("publishStateInfoInterval", "requestStateInfoInterval"), "1s")
    system = ("_lifecycle", "cscc", "qscc", *(() if plan.programs.has_bft else ("lscc",)))
    files = {"cert": own.tls_certificate, "key": own.tls_key, "rootcert": own.ca}
    return {
        "peer": {
            "id": own.folder.name,
            "networkId": "sigmote",
            "listenAddress": own.address,
            "address": own.address,
            "chaincodeListenAddress": f"{HOST}:{own.callback_port}",
            "gossip": gossip,
            "tls": {"enabled": True} | {name: {"file": path} for name, path in files.items()},
            "authentication": {"timewindow": "15m"},
            "fileSystemPath": str(own.folder / "data"),
            "BCCSP": _CRYPTO,
            "mspConfigPath": str(own.folder / "node"),
            "localMspId": own.msp_id,
            "localMspType": "bccsp",
            "client": {"connTimeout": "30s"},
            "deliveryclient": {"reConnectBackoffThreshold": "1s"},
            "handlers": {
                "authFilters": [{"name": "DefaultAuth"}, {"name": "ExpirationCheck"}],
                "endorsers": {"escc": {"name": "DefaultEndorsement"}},
                "validators": {"vscc": {"name": "DefaultValidation"}},
            },
            "discovery": {"enabled": has_gateway},
            "gateway": {"enabled": has_gateway},
        },
        "chaincode": {
            "externalBuilders": [{"name": "service", "path": str(builder)}],
            "installTimeout": "300s",
            "startuptimeout": "300s",
            "executetimeout": "30s",
            "mode": "net",
            "system": dict.fromkeys(system, "enable"),
        },
        "ledger": {"state": {"stateDatabase": "goleveldb"}},
        "operations": {"listenAddress": f"{HOST}:{own.operations_port}"},
        "metrics": {"provider": "disabled"},
    }


def profile(plan: Plan, gateway: bool = False) -> str:
    """For sigmote's commands. Its paths count from the network's folder."""
    peers = plan.peers
    lines = [
        "version = 1",
        f'channel = "{CHANNEL}"',
        f'chaincode = "{CHAINCODE}"',
        f'msp_id = "{peers[0].msp_id}"',
        'certificates = "certificates"',
        'reader_key = "reader.pem"',
        f'authority = "{peers[0].folder.name}/authority.pem"',
    ]
    for node in peers if gateway else (*peers, *plan.orderers):
        lines += [
            f"\n[[{node.role}s]]",
            f'url = "grpcs://{node.address}"',
            f'tls_ca = "{Path(node.ca).relative_to(node.folder.parent)}"',
            'server_name = "localhost"',
        ]
    return "\n".join(lines) + "\n"
