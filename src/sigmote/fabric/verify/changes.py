"""Whether a new configuration is just what its signed update makes of the one before."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sigmote._core.messages import parse
from sigmote.errors import InputError
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.verify.config import MAX_GROUP_DEPTH, Config, Policy, TooComplex
from sigmote.fabric.verify.native import Verdict

CONFIG_UPDATE = 2

Approval = tuple[bytes, bytes, bytes]
"""An identity, the header that it signed with the update, and its signature."""

_NAME = re.compile(r"(?!\.\.?$)[a-zA-Z0-9.-]{1,249}")
_KINDS = ("groups", "values", "policies")


class Place(NamedTuple):
    kind: str
    path: tuple[str, ...]

    def __str__(self) -> str:
        return "/".join(("/Channel", *self.path))


class Item(NamedTuple):
    version: int
    mod_policy: str
    content: object = None
    members: frozenset[Place] = frozenset()


Items = dict[Place, Item]
_ROOT = Place("groups", ())


def _walk(group: pb.ConfigGroup, path: tuple[str, ...] = ()) -> Iterator[tuple[Place, Item]]:
    if len(path) > MAX_GROUP_DEPTH:
        raise InputError(f"its groups are nested over {MAX_GROUP_DEPTH} deep")
    members = [Place(kind, (*path, name)) for kind in _KINDS for name in getattr(group, kind)]
    yield Place("groups", path), Item(group.version, group.mod_policy, None, frozenset(members))
    for place in members:
        if not _NAME.fullmatch(place.path[-1]):
            raise InputError(f"{place} has a name that is not allowed")
        each = getattr(group, place.kind)[place.path[-1]]
        if place.kind == "groups":
            yield from _walk(each, place.path)
        elif place.kind == "values":
            yield place, Item(each.version, each.mod_policy, each.value)
        else:
            policy = each.HasField("policy") and (each.policy.type, each.policy.value)
            yield place, Item(each.version, each.mod_policy, policy)


def _delta(update: pb.ConfigUpdate, old: Items) -> Items:
    read = dict(_walk(update.read_set)) if update.HasField("read_set") else {}
    for place, item in read.items():
        if place not in old or old[place].version != item.version:
            raise InputError(f"its update was made for another version of {place}")
    delta = {
        place: item
        for place, item in (_walk(update.write_set) if update.HasField("write_set") else ())
        if place not in read or read[place].version != item.version
    }
    if not delta:
        raise InputError("its update changes nothing")
    for place, item in delta.items():
        if item.version != (old[place].version + 1 if place in old else 0):
            raise InputError(f"its update gives {place} a version out of turn")
        if not all(map(_NAME.fullmatch, item.mod_policy.removeprefix("/").split("/"))):
            raise InputError(f"its update names no policy for changing {place}")
    return delta


def _result(items: Items) -> Items:
    """What can be reached from the root. A group drops a member by no longer naming it."""
    # Fabric mends the empty policies that version 1.0 left, once the orderers have capabilities.
    default = "Admins" if Place("values", ("Orderer", "Capabilities")) in items else ""
    reached, waiting = {}, [_ROOT]
    while waiting:
        if (place := waiting.pop()) not in items:
            raise InputError(f"its update names {place}, which does not exist")
        reached[place] = items[place]._replace(mod_policy=items[place].mod_policy or default)
        waiting += items[place].members
    return reached


def _guardian(place: Place, item: Item, old: Items) -> str:
    """The path of the policy for changing an item."""
    if item.mod_policy.startswith("/"):
        path = tuple(item.mod_policy.removeprefix("/Channel/").split("/"))
    else:
        group = place.path if place.kind == "groups" else place.path[:-1]
        path = (*group, *item.mod_policy.split("/"))
    if Place("policies", path) not in old:
        raise InputError(f"there is no policy {item.mod_policy} for changing {place}")
    return "/".join(path)


def _signed_update(envelope: pb.ConfigEnvelope) -> pb.ConfigUpdateEnvelope:
    payload = parse(pb.Payload, envelope.last_update.payload)
    if parse(pb.ChannelHeader, payload.header.channel_header).type != CONFIG_UPDATE:
        raise InputError("it does not hold the update that made it")
    return parse(pb.ConfigUpdateEnvelope, payload.data)


def check(
    channel: str,
    old: Config,
    new: Config,
    meets: Callable[[Policy, bytes, list[Approval]], Verdict],
) -> str | None:
    """Raises `InputError` if a peer would refuse the change. Else says what is unchecked."""
    if new.sequence != old.sequence + 1:
        raise InputError(f"its sequence number does not follow {old.sequence}")
    before, after = (parse(pb.ConfigEnvelope, each.envelope) for each in (old, new))
    signed = _signed_update(after)
    update = parse(pb.ConfigUpdate, signed.config_update)
    if update.channel_id != channel:
        raise InputError("its update is for another channel")
    items = dict(_walk(before.config.channel_group))
    delta = _delta(update, items)
    if _result(items | delta) != dict(_walk(after.config.channel_group)):
        raise InputError("it is not what its update makes of the configuration before it")
    approvals = [
        (
            parse(pb.SignatureHeader, each.signature_header).creator,
            each.signature_header,
            each.signature,
        )
        for each in signed.signatures
    ]
    needed = {_guardian(place, items[place], items): place for place in delta if place in items}
    doubt = None
    for path, place in sorted(needed.items()):
        try:
            verdict = meets(old.named_policy(path), signed.config_update, approvals)
        except TooComplex:
            verdict = Verdict.UNSURE
        if verdict == Verdict.UNMET:
            raise InputError(f"the signatures on its change of {place} do not meet /Channel/{path}")
        if verdict == Verdict.UNSURE:
            doubt = f"the signatures on its change of {place} are not checked"
    return doubt
