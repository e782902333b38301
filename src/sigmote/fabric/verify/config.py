"""A channel's configuration: its MSPs, its orderers, and its policies as rules for the C code."""

from collections.abc import Iterator
from functools import lru_cache, partial

from sigmote._core.messages import parse
from sigmote.errors import InputError
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.verify import msp
from sigmote.fabric.verify.native import MAX_RULE_DEPTH, Gate, Rule

MAX_GROUP_DEPTH = 8
MAX_RULES = 100_000

_SIGNATURE, _IMPLICIT = 1, 3
_ANY, _ALL, _MAJORITY = range(3)
_VERSIONS = {
    "V3_0": msp.Version.V3_0,
    **dict.fromkeys(("V2_0", "V1_4_3"), msp.Version.V1_4_3),
    **dict.fromkeys(("V1_4_2", "V1_3", "V1_1"), msp.Version.V1_1),
}


Policy = list[Rule]

NEVER: Policy = [Rule(Gate.OUT_OF, 1)]


class TooComplex(Exception):
    """A policy is deeper or longer than the limits."""


class Group:
    def __init__(self, group: pb.ConfigGroup, depth: int = 0) -> None:
        if depth > MAX_GROUP_DEPTH:
            raise InputError(f"its groups are nested over {MAX_GROUP_DEPTH} deep")
        self.groups = {name: Group(group.groups[name], depth + 1) for name in sorted(group.groups)}
        self.values = {name: each.value for name, each in group.values.items()}
        self.policies = {name: each.policy for name, each in group.policies.items()}

    def at(self, *names: str) -> "Group":
        """An empty group if there is none."""
        if not names:
            return self
        return (self.groups.get(names[0]) or Group(pb.ConfigGroup())).at(*names[1:])

    def walk(self) -> Iterator["Group"]:
        yield self
        for group in self.groups.values():
            yield from group.walk()

    def capabilities(self) -> set[str]:
        return set(parse(pb.Capabilities, self.values.get("Capabilities", b"")).capabilities)


class Config:
    def __init__(self, envelope: bytes) -> None:
        """From the payload's data, which is a `common.ConfigEnvelope`."""
        self.envelope = envelope
        config = parse(pb.ConfigEnvelope, envelope).config
        self.sequence, self._root = config.sequence, Group(config.channel_group)
        version = max(
            _VERSIONS.get(name, msp.Version.V1_0) for name in {"", *self._root.capabilities()}
        )
        values = dict.fromkeys(g.values["MSP"] for g in self._root.walk() if "MSP" in g.values)
        msps = {each.id: each for each in (msp.Msp(value, version) for value in values)}
        if not msps:
            raise InputError("it has no MSP")
        self.identify = lru_cache(1024)(partial(msp.identify, msps))
        self.principals: list[bytes] = []
        self._numbers: dict[bytes, int] = {}

        application = self._root.at("Application")
        self.has_lifecycle = any(name >= "V2" for name in application.capabilities())
        self._organisations = {
            msp.unwrap(group.values.get("MSP", b""))[1].name: group
            for group in application.groups.values()
        }
        orderers = parse(pb.Orderers, self._root.at("Orderer").values.get("Orderers", b""))
        self.consenters = {
            each.id: pb.SerializedIdentity(
                mspid=each.msp_id, id_bytes=each.identity
            ).SerializeToString()
            for each in reversed(orderers.consenter_mapping)
            if version >= msp.Version.V3_0
        }

    def _signed_by(self, principal: bytes) -> Rule:
        if principal not in self._numbers:
            self._numbers[principal] = len(self.principals)
            self.principals.append(principal)
        return Rule(Gate.SIGNED_BY, self._numbers[principal])

    def _rule(
        self, out: Policy, rule: pb.SignaturePolicy, principals: list[bytes], depth: int
    ) -> None:
        if depth >= MAX_RULE_DEPTH or len(out) > MAX_RULES:
            raise TooComplex
        match rule.WhichOneof("type"):
            case "signed_by" if 0 <= rule.signed_by < len(principals):
                out.append(self._signed_by(principals[rule.signed_by]))
            case "n_out_of":
                gate = rule.n_out_of
                out.append(Rule(Gate.OUT_OF, max(gate.n, 0), len(gate.rules)))
                for each in gate.rules:
                    self._rule(out, parse(pb.SignaturePolicy, each), principals, depth + 1)
            case _:
                raise InputError("a rule is empty, or names a principal that is not there")

    def _signature_policy(self, envelope: pb.SignaturePolicyEnvelope, depth: int = 0) -> Policy:
        if envelope.version != 0:
            return NEVER
        rules: Policy = []
        self._rule(rules, envelope.rule, list(envelope.identities), depth)
        return rules

    def _named(self, group: Group, path: str, depth: int = 0) -> Policy:
        *names, name = path.split("/")
        group = group.at(*names)
        policy = group.policies.get(name, pb.Policy())
        if policy.type == _SIGNATURE:
            return self._signature_policy(parse(pb.SignaturePolicyEnvelope, policy.value), depth)
        if policy.type != _IMPLICIT:
            return NEVER
        implicit, count = parse(pb.ImplicitMetaPolicy, policy.value), len(group.groups)
        needed = {_ANY: 1, _ALL: count, _MAJORITY: count // 2 + 1}.get(implicit.rule, 0)
        rules = [Rule(Gate.IMPLICIT, min(needed, count), count)]
        for each in group.groups.values():
            rules += self._named(each, implicit.sub_policy, depth + 1)
        return rules

    def _members(self, needed: int, msp_ids: list[str]) -> Policy:
        roles = [self._signed_by(msp.any_member(each)) for each in sorted(msp_ids)]
        return [Rule(Gate.OUT_OF, needed, len(roles)), *roles]

    def named_policy(self, path: str) -> Policy:
        return self._named(self._root, path)

    def ordering_policy(self) -> Policy:
        return self.named_policy("Orderer/BlockValidation")

    def key_policy(self, data: bytes) -> Policy:
        return self._signature_policy(parse(pb.SignaturePolicyEnvelope, data))

    def application_policy(self, data: bytes) -> Policy:
        """From a `peer.ApplicationPolicy`."""
        policy = parse(pb.ApplicationPolicy, data)
        if policy.HasField("signature_policy"):
            return self._signature_policy(policy.signature_policy)
        if path := policy.channel_config_policy_reference:
            return self._named(self._root, path.removeprefix("/Channel/"))
        return NEVER

    def lifecycle_policy(self) -> Policy:
        if "LifecycleEndorsement" in self._root.at("Application").policies:
            return self._named(self._root, "Application/LifecycleEndorsement")
        return self._members(len(self._organisations) // 2 + 1, list(self._organisations))

    def organisation_policy(self, msp_id: str) -> Policy:
        """That of its implicit collection."""
        if (group := self._organisations.get(msp_id)) is None:
            return NEVER
        if "Endorsement" in group.policies:
            return self._named(group, "Endorsement")
        return self._members(1, [msp_id])
