"""The organisations of the development network, and their keys as Fabric wants them on disk."""

import json
from dataclasses import dataclass
from pathlib import Path

from sigmote.chains.process import HOST
from sigmote.fabric.authority import Authority, certificate_pem, new_key, write_secret


@dataclass(frozen=True)
class Organisation:
    """One CA, one admin, and one node: a peer with its chaincode, or an orderer."""

    folder: Path
    role: str
    port: int
    operations_port: int
    callback_port: int
    """A peer listens here for the chaincode that it launches itself, which ours is not."""
    service_port: int
    """That of a peer's chaincode, or the one where an orderer is told to join a channel."""

    @property
    def msp_id(self) -> str:
        return f"{self.folder.name.capitalize()}MSP"

    @property
    def address(self) -> str:
        return f"{HOST}:{self.port}"

    @property
    def service_address(self) -> str:
        return f"{HOST}:{self.service_port}"

    @property
    def certificate(self) -> str:
        return str(self.folder / "node" / "signcerts" / "certificate.pem")

    @property
    def ca(self) -> str:
        return str(self.folder / "msp" / "cacerts" / "ca.pem")

    @property
    def tls_key(self) -> str:
        return str(self.folder / "tls" / "keystore" / "key.pem")

    @property
    def tls_certificate(self) -> str:
        return str(self.folder / "tls" / "signcerts" / "certificate.pem")

    def create(self) -> None:
        authority = Authority.create(f"{self.folder.name} development CA")
        authority.save(self.folder / "authority.pem")
        _write_trust(self.folder / "msp", authority)
        for name, role in (("node", self.role), ("admin", "admin"), ("tls", self.role)):
            key, folder = new_key(), self.folder / name
            address = HOST if name == "tls" else None
            issued = authority.issue(key.public_key(), f"{name}.{self.folder.name}", role, address)
            _write_trust(folder, authority)
            _write(folder / "signcerts" / "certificate.pem", certificate_pem(issued))
            write_secret(folder / "keystore" / "key.pem", key)


def _write_trust(folder: Path, authority: Authority) -> None:
    for kind in ("cacerts", "tlscacerts"):
        _write(folder / kind / "ca.pem", certificate_pem(authority.certificate))
    roles = {
        f"{role.capitalize()}OUIdentifier": {"OrganizationalUnitIdentifier": role}
        for role in ("client", "peer", "admin", "orderer")
    }
    _write(folder / "config.yaml", json.dumps({"NodeOUs": {"Enable": True, **roles}}).encode())


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
