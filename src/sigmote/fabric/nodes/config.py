"""What Fabric's programs read. JSON is YAML, so these are written as JSON."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sigmote.chains.process import HOST
from sigmote.fabric.nodes.members import Organisation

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


def channels(
    ordering: Organisation, peers: Sequence[Organisation], period_ms: int
) -> dict[str, Any]:
    """configtx.yaml: the orderer's own channel, and ours, on which every peer must endorse."""
    members = [_member(organisation) for organisation in peers]
    tls = {"ClientTLSCert": ordering.tls_certificate, "ServerTLSCert": ordering.tls_certificate}
    common = {"Capabilities": _CAPABILITIES, "Policies": _shared_policies()}
    service = {
        "OrdererType": "etcdraft",
        "Addresses": [ordering.address],
        "EtcdRaft": {
            "Consenters": [{"Host": HOST, "Port": ordering.port, **tls}],
            "Options": {"TickInterval": "100ms"},
        },
        "BatchTimeout": f"{period_ms}ms",
        "Capabilities": _CAPABILITIES,
        "Organizations": [_member(ordering) | {"OrdererEndpoints": [ordering.address]}],
        "Policies": _shared_policies(BlockValidation="ANY Writers"),
    }
    everyone = "ALL Endorsement"
    application = {
        "Capabilities": _CAPABILITIES,
        "Organizations": members,
        "Policies": _shared_policies(LifecycleEndorsement=everyone, Endorsement=everyone),
    }
    system = {"Orderer": service, "Consortiums": {"Devices": {"Organizations": members}}}
    return {
        "Profiles": {
            "System": common | system,
            "Channel": common | {"Consortium": "Devices", "Application": application},
        }
    }


def orderer(own: Organisation, genesis: Path) -> dict[str, Any]:
    """orderer.yaml"""
    data = own.folder / "data"
    return {
        "General": {
            "ListenAddress": HOST,
            "ListenPort": own.port,
            "TLS": {
                "Enabled": True,
                "PrivateKey": own.tls_key,
                "Certificate": own.tls_certificate,
                "RootCAs": [own.ca],
            },
            "Cluster": {"ClientCertificate": own.tls_certificate, "ClientPrivateKey": own.tls_key},
            "BootstrapMethod": "file",
            "BootstrapFile": str(genesis),
            "LocalMSPDir": str(own.folder / "node"),
            "LocalMSPID": own.msp_id,
            "BCCSP": _CRYPTO,
        },
        "FileLedger": {"Location": str(data)},
        "Consensus": {"WALDir": str(data / "wal"), "SnapDir": str(data / "snapshots")},
        "Operations": {"ListenAddress": f"{HOST}:{own.operations_port}"},
        "Metrics": {"Provider": "disabled"},
    }


def peer(own: Organisation, builder: Path) -> dict[str, Any]:
    """core.yaml. Each peer takes its blocks from the orderer, and gossips with nobody."""
    files = {"cert": own.tls_certificate, "key": own.tls_key, "rootcert": own.ca}
    return {
        "peer": {
            "id": own.folder.name,
            "networkId": "sigmote",
            "listenAddress": own.address,
            "address": own.address,
            "chaincodeListenAddress": f"{HOST}:{own.callback_port}",
            "gossip": {"bootstrap": own.address, "useLeaderElection": False, "orgLeader": True},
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
            "discovery": {"enabled": False},
        },
        "chaincode": {
            "externalBuilders": [{"name": "service", "path": str(builder)}],
            "installTimeout": "300s",
            "startuptimeout": "300s",
            "executetimeout": "30s",
            "mode": "net",
            "system": dict.fromkeys(("_lifecycle", "cscc", "lscc", "qscc"), "enable"),
        },
        "ledger": {"state": {"stateDatabase": "goleveldb"}},
        "operations": {"listenAddress": f"{HOST}:{own.operations_port}"},
        "metrics": {"provider": "disabled"},
    }


def profile(ordering: Organisation, peers: Sequence[Organisation]) -> str:
    """For sigmote's commands. Its paths count from the network's folder."""
    lines = [
        "version = 1",
        f'channel = "{CHANNEL}"',
        f'chaincode = "{CHAINCODE}"',
        f'msp_id = "{peers[0].msp_id}"',
        'certificates = "certificates"',
        'reader_key = "reader.pem"',
        f'authority = "{peers[0].folder.name}/authority.pem"',
    ]
    for node in (*peers, ordering):
        lines += [
            f"\n[[{node.role}s]]",
            f'url = "grpcs://{node.address}"',
            f'tls_ca = "{Path(node.ca).relative_to(node.folder.parent)}"',
            'server_name = "localhost"',
        ]
    return "\n".join(lines) + "\n"
