"""A channel's configuration: its MSPs, its orderers, and its policies as rules for the C code."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from sigmote.errors import InputError
from sigmote.fabric.verify import msp
from sigmote.native import lib
from sigmote.protobuf import Message, decode, encode

MAX_GROUP_DEPTH = 8
MAX_RULES = 100_000

_SIGNATURE, _IMPLICIT = 1, 3
_ANY, _ALL, _MAJORITY = range(3)
_VERSIONS = {
    "V3_0": msp.Version.V3_0,
    **dict.fromkeys(("V2_0", "V1_4_3"), msp.Version.V1_4_3),
    **dict.fromkeys(("V1_4_2", "V1_3", "V1_1"), msp.Version.V1_1),
}


class Rule(NamedTuple):
    """A `sigmote_block_rule`."""

    kind: int
    value: int
    below: int = 0


Policy = list[Rule]

NEVER: Policy = [Rule(lib.SIGMOTE_RULE_OUT_OF, 1)]


class TooComplex(Exception):
    """A policy is deeper or longer than the limits."""


def _entries(parent: Message, field: int) -> dict[str, Message]:
    return {entry.text(1): entry.message(2) for entry in map(Message, parent.repeated(field))}


def _int32(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


def _one_of(data: bytes) -> tuple[int, int | bytes]:
    """Of fields 1 and 2 in a `oneof`, the last counts."""
    return [(0, 0), *(field for field in decode(data) if field[0] in (1, 2))][-1]


class Group:
    def __init__(self, message: Message, depth: int = 0) -> None:
        if depth > MAX_GROUP_DEPTH:
            raise InputError(f"its groups are nested over {MAX_GROUP_DEPTH} deep")
        self.groups = {name: Group(each, depth + 1) for name, each in _entries(message, 2).items()}
        self.values = {name: each.blob(2) for name, each in _entries(message, 3).items()}
        self.policies = {name: each.message(2) for name, each in _entries(message, 4).items()}

    def at(self, *names: str) -> "Group":
        """An empty group if there is none."""
        if not names:
            return self
        return (self.groups.get(names[0]) or Group(Message(b""))).at(*names[1:])

    def walk(self) -> Iterator["Group"]:
        yield self
        for group in self.groups.values():
            yield from group.walk()

    def capabilities(self) -> set[str]:
        return set(_entries(Message(self.values.get("Capabilities", b"")), 1))


class Config:
    def __init__(self, envelope: bytes) -> None:
        """From the payload's data, which is a `common.ConfigEnvelope`."""
        self.envelope = envelope
        config = Message(envelope).message(1)
        self.sequence, self._root = config.integer(1), Group(config.message(2))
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
            Message(group.values.get("MSP", b"")).packed(2).text(1): group
            for group in application.groups.values()
        }
        orderers = Message(self._root.at("Orderer").values.get("Orderers", b""))
        self.consenters = {
            each.integer(1): encode((1, each.blob(4)), (2, each.blob(5)))
            for each in map(Message, reversed(orderers.repeated(1)))
            if version >= msp.Version.V3_0
        }

    def _signed_by(self, principal: bytes) -> Rule:
        if principal not in self._numbers:
            self._numbers[principal] = len(self.principals)
            self.principals.append(principal)
        return Rule(lib.SIGMOTE_RULE_SIGNED_BY, self._numbers[principal])

    def _rule(self, out: Policy, data: bytes, principals: list[bytes], depth: int) -> None:
        if depth >= lib.SIGMOTE_BLOCK_MAX_RULE_DEPTH or len(out) > MAX_RULES:
            raise TooComplex
        match _one_of(data):
            case 1, int(index) if 0 <= _int32(index) < len(principals):
                out.append(self._signed_by(principals[_int32(index)]))
            case 2, bytes(body):
                gate = Message(body)
                needed, rules = max(_int32(gate.integer(1)), 0), gate.repeated(2)
                out.append(Rule(lib.SIGMOTE_RULE_OUT_OF, needed, len(rules)))
                for rule in rules:
                    self._rule(out, rule, principals, depth + 1)
            case _:
                raise InputError("a rule is empty, or names a principal that is not there")

    def _signature_policy(self, envelope: Message, depth: int = 0) -> Policy:
        if envelope.integer(1) != 0:
            return NEVER
        rules: Policy = []
        self._rule(rules, b"".join(envelope.repeated(2)), envelope.repeated(3), depth)
        return rules

    def _named(self, group: Group, path: str, depth: int = 0) -> Policy:
        *names, name = path.split("/")
        group = group.at(*names)
        policy = group.policies.get(name, Message(b""))
        if policy.integer(1) == _SIGNATURE:
            return self._signature_policy(policy.packed(2), depth)
        if policy.integer(1) != _IMPLICIT:
            return NEVER
        implicit, count = policy.packed(2), len(group.groups)
        needed = {_ANY: 1, _ALL: count, _MAJORITY: count // 2 + 1}.get(implicit.integer(2), 0)
        rules = [Rule(lib.SIGMOTE_RULE_IMPLICIT, min(needed, count), count)]
        for each in group.groups.values():
            rules += self._named(each, implicit.text(1), depth + 1)
        return rules

    def _members(self, needed: int, msp_ids: list[str]) -> Policy:
        roles = [self._signed_by(encode((2, encode((1, each))))) for each in sorted(msp_ids)]
        return [Rule(lib.SIGMOTE_RULE_OUT_OF, needed, len(roles)), *roles]

    def ordering_policy(self) -> Policy:
        return self._named(self._root, "Orderer/BlockValidation")

    def application_policy(self, data: bytes) -> Policy:
        """From a `peer.ApplicationPolicy`."""
        match _one_of(data):
            case 1, bytes(envelope):
                return self._signature_policy(Message(envelope))
            case 2, bytes(path):
                return self._named(
                    self._root, path.decode(errors="replace").removeprefix("/Channel/")
                )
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
