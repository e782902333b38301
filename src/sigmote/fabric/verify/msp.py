"""An organisation's membership service: who belongs to it, and in which role."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.x509.oid import SignatureAlgorithmOID

from sigmote._core.messages import parse
from sigmote.errors import InputError
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.der import der_of
from sigmote.fabric.identity import public_key_of
from sigmote.fabric.verify import certificates
from sigmote.fabric.verify.certificates import Certificate, Chain, Refused

MAX_IDENTITY_BYTES = 64 << 10
MAX_PRINCIPAL_DEPTH = 8

MEMBER, ADMIN, CLIENT, PEER, ORDERER = range(5)
BY_ROLE, BY_UNIT, BY_IDENTITY, BY_ANONYMITY, COMBINED = range(5)
_X509 = 0
_GO_CURVES = (ec.SECP224R1, ec.SECP256R1, ec.SECP384R1, ec.SECP521R1)
_FAMILY_SIGNATURES = (SignatureAlgorithmOID.ECDSA_WITH_SHA256, SignatureAlgorithmOID.ED25519)
_ROLE_UNITS = {
    CLIENT: "client_ou_identifier",
    PEER: "peer_ou_identifier",
    ADMIN: "admin_ou_identifier",
    ORDERER: "orderer_ou_identifier",
}
_PRINCIPALS = {
    BY_ROLE: pb.MSPRole,
    BY_UNIT: pb.OrganizationUnit,
    BY_IDENTITY: pb.SerializedIdentity,
}


class Version(IntEnum):
    """Of the MSPs' rules, which the channel's capabilities choose."""

    V1_0 = 0
    V1_1 = 1  # Clients and peers by OU
    V1_4_3 = 2  # Admins and orderers too
    V3_0 = 3  # Ed25519


@dataclass(frozen=True)
class Identity:
    label: str
    """For people to read."""
    msp: "Msp | None" = None
    """None unless the MSP's CAs issued it."""
    refusal: str | None = None
    unchecked: str | None = None
    public_key: bytes | None = None
    """65 bytes on P-256, or 32 for Ed25519."""
    name: bytes = bytes(32)
    units: tuple[str, ...] = ()
    certifiers: bytes = b""
    chain: Chain = field(default=(), repr=False)


@dataclass(frozen=True)
class Family:
    """What the C code needs in order to accept certificates like a member's."""

    issuer_key: bytes
    starts: tuple[int, int]
    revoked: bytes


def _raw_key(certificate: Certificate) -> bytes | None:
    if isinstance(certificate.key, ed25519.Ed25519PublicKey):
        return certificate.key.public_bytes_raw()
    return public_key_of(certificate.x509)


def unwrap(value: bytes) -> tuple[bool, pb.FabricMSPConfig]:
    """Of a group's "MSP" value: whether it is for X.509, and its settings."""
    wrapper = parse(pb.MSPConfig, value)
    return wrapper.type == _X509, parse(pb.FabricMSPConfig, wrapper.config)


def any_member(msp_id: str) -> bytes:
    """The principal that each member of this MSP satisfies."""
    role = pb.MSPRole(msp_identifier=msp_id, role=MEMBER).SerializeToString()
    principal = pb.MSPPrincipal(principal_classification=BY_ROLE, principal=role)
    return bytes(principal.SerializeToString())


class Msp:
    def __init__(self, value: bytes, version: Version) -> None:
        self.is_x509, config = unwrap(value)
        self.id: str = config.name
        self._version = version
        if self.is_x509:
            try:
                self._set_up(config)
            except (Refused, *certificates.DAMAGE) as error:
                raise InputError(f"the MSP {self.id} cannot be set up: {error}") from None

    def _set_up(self, config: pb.FabricMSPConfig) -> None:
        self.is_sha2 = config.crypto_config.signature_hash_family in ("", "SHA2")
        self._chain_hash = (
            config.crypto_config.identity_identifier_hash_function or "SHA256"
        ).lower()
        self._roots, self._intermediates = (
            list({each.x509: each for each in map(Certificate, pems)}.values())
            for pems in (config.root_certs, config.intermediate_certs)
        )
        self._above_others = {up for each in self._intermediates for up in self._chain(each)[1:]}
        self._admins = {
            self._chain(Certificate(pem))[0].fingerprint(self.id) for pem in config.admins
        }
        self._crls = [
            x509.load_der_x509_crl(der_of(crl) if b"-----" in crl[:64] else crl)
            for crl in config.revocation_list
        ]
        self._revoked: dict[Certificate, set[int]] = {}
        self._packed: dict[Certificate, bytes] = {}
        self._units = set(map(self._unit, config.organizational_unit_identifiers))
        nodes = config.fabric_node_ous
        self._roles = {
            role: self._unit(getattr(nodes, setting))
            for role, setting in _ROLE_UNITS.items()
            if nodes.enable
            and nodes.HasField(setting)
            and self._version >= (Version.V1_1 if role in (CLIENT, PEER) else Version.V1_4_3)
        }

    def _chain(self, certificate: Certificate) -> Chain:
        return certificates.chain_of(certificate, self._roots, self._intermediates)

    def _certifiers(self, chain: Chain) -> bytes:
        return certificates.digest_of(chain, self._chain_hash)

    def _unit(self, unit: pb.FabricOUIdentifier) -> tuple[str, bytes]:
        """Its name, and the chain that must have issued it, if it names one."""
        name, issuer = unit.organizational_unit_identifier, unit.certificate
        return name, issuer and self._certifiers(self._chain(Certificate(issuer)))

    def _serials_revoked_by(self, issuer: Certificate) -> set[int]:
        """A CRL counts whatever its dates."""
        if issuer not in self._revoked:
            serials = self._revoked.setdefault(issuer, set())
            own = issuer.extension(x509.SubjectKeyIdentifier)
            for crl in self._crls:
                with suppress(x509.ExtensionNotFound, *certificates.DAMAGE):
                    named = crl.extensions.get_extension_for_class(x509.AuthorityKeyIdentifier)
                    if (
                        own
                        and named.value.key_identifier == own.digest
                        and crl.is_signature_valid(issuer.key)  # type: ignore[arg-type]
                    ):
                        serials.update(entry.serial_number for entry in crl)
        return self._revoked[issuer]

    def _refusal(self, chain: Chain, certifiers: bytes) -> str | None:
        own = chain[0]
        is_ed25519 = isinstance(own.key, ed25519.Ed25519PublicKey) and self._version >= Version.V3_0
        if not (isinstance(getattr(own.key, "curve", None), _GO_CURVES) or is_ed25519):
            return "the channel does not allow its kind of key"
        if own.is_ca or len(chain) == 1:
            return "a CA's certificate is no identity"
        if chain[1] in self._above_others:
            return "its CA has issued other CAs, and so may not issue identities"
        if own.serial in self._serials_revoked_by(chain[1]):
            return "its certificate is revoked"
        if self._units and self._units.isdisjoint((unit, certifiers) for unit in own.units):
            return "it has none of the MSP's organisational units"
        issuers = dict(self._roles.values())
        roles = [issuers[unit] for unit in own.units if unit in issuers]
        if self._roles and len(roles) != 1:
            return "its organisational units do not give it exactly one role"
        if roles and roles[0] not in (b"", certifiers):
            return "its role is reserved for another CA"
        return None

    def _beyond_us(self, chain: Chain) -> str | None:
        limits = (x509.NameConstraints, x509.PolicyConstraints)
        if any(each.extension(kind) for each in chain for kind in limits):
            return "its chain has name or policy constraints"
        return None

    def identify(self, pem: bytes) -> Identity:
        if not self.is_x509:
            name = hashlib.sha256(pem).digest()
            return Identity(f"a member of {self.id}", self, None, "it is Idemix", None, name)
        label, key = f"a signer of {self.id}", None
        try:
            own = Certificate(pem)
            label, key = f"{own.subject.rfc4514_string()[:200]} of {self.id}", _raw_key(own)
            chain = self._chain(own)
            name, certifiers = own.fingerprint(self.id), self._certifiers(chain[1:] or chain)
        except Refused as refused:
            return Identity(label, refusal=str(refused), public_key=key)
        except certificates.DAMAGE:
            return Identity(label, refusal="its chain cannot be read")
        refusal = self._refusal(chain, certifiers)
        unchecked = None if refusal else self._beyond_us(chain)
        units = tuple(own.units)
        return Identity(label, self, refusal, unchecked, key, name, units, certifiers, chain)

    def family(self, identity: Identity) -> Family | None:
        """None unless it is a member, under a kind of CA that the C code knows."""
        if identity.refusal or identity.unchecked or not self.is_sha2:
            return None
        own, issuer = identity.chain[:2]
        key = _raw_key(issuer)
        if key is None or own.x509.signature_algorithm_oid not in _FAMILY_SIGNATURES:
            return None
        if issuer not in self._packed:
            serials = sorted(each for each in self._serials_revoked_by(issuer) if 0 < each < 2**256)
            self._packed[issuer] = b"".join(each.to_bytes(32) for each in serials)
        starts = certificates.starts_like(identity.chain, self._roots, self._intermediates)
        return Family(key, starts, self._packed[issuer])

    def _has_role(self, identity: Identity, role: int) -> bool:
        if role == ADMIN and identity.name in self._admins:
            return True
        by_unit = role in self._roles and self._roles[role][0] in identity.units
        return not identity.refusal and (role == MEMBER or by_unit)

    def satisfies(self, identity: Identity, principal: bytes, depth: int = 0) -> bool:
        """For an Idemix identity: whether it might."""
        wrapper = parse(pb.MSPPrincipal, principal)
        kind, data = wrapper.principal_classification, wrapper.principal
        if kind == COMBINED:
            parts = parse(pb.CombinedPrincipal, data).principals
            inner = (self.satisfies(identity, part, depth + 1) for part in parts)
            return bool(parts) and depth < MAX_PRINCIPAL_DEPTH and all(inner)
        if kind == BY_ANONYMITY:
            wanted: int = parse(pb.MSPIdentityAnonymity, data).anonymity_type
            return wanted == (0 if self.is_x509 else 1)
        if kind not in _PRINCIPALS:
            return False
        body = parse(_PRINCIPALS[kind], data)
        if (body.mspid if kind == BY_IDENTITY else body.msp_identifier) != self.id:
            return False
        if not self.is_x509:
            return True
        if kind == BY_ROLE:
            return self._has_role(identity, body.role)
        if identity.refusal:
            return False
        if kind == BY_UNIT:
            in_unit = body.organizational_unit_identifier in identity.units
            return in_unit and body.certifiers_identifier == identity.certifiers
        return self.identify(body.id_bytes).name == identity.name


def identify(msps: dict[str, Msp], serialized: bytes) -> Identity:
    if not serialized:
        return Identity("a signer", refusal="the channel does not know it")
    if len(serialized) > MAX_IDENTITY_BYTES:
        return Identity("a signer", refusal=f"its identity is over {MAX_IDENTITY_BYTES:,} bytes")
    try:
        fields = parse(pb.SerializedIdentity, serialized)
    except InputError:
        return Identity("a signer", refusal="its identity cannot be read")
    if msp := msps.get(fields.mspid):
        return msp.identify(fields.id_bytes)
    return Identity(f"a signer of {fields.mspid[:100]}", refusal="the channel has no such MSP")
