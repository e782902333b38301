"""The chaincodes that a channel has defined, followed through the writes of `_lifecycle`."""

from dataclasses import dataclass, field

from sigmote.fabric.verify.config import NEVER, Config, Policy
from sigmote.protobuf import Message

LIFECYCLE = "_lifecycle"

_FIELDS = "namespaces/fields/"
_IMPLICIT = "_implicit_org_"


class Unchecked(Exception):
    """Says why a policy cannot be known."""


@dataclass
class Definition:
    sequence: int = 0
    validation: bytes = b""
    """A `lifecycle.ChaincodeValidationInfo`."""
    collections: bytes = b""
    doubt: str = ""
    """Why its transactions are unchecked, if they are."""


def _writes(results: bytes) -> dict[str, dict[str, Message]]:
    """Each chaincode's changed fields."""
    changed: dict[str, dict[str, Message]] = {}
    for space in map(Message, Message(results).repeated(2)):
        for write in map(
            Message, space.packed(2).repeated(3) if space.text(1) == LIFECYCLE else ()
        ):
            if write.text(1).startswith(_FIELDS):
                name, _, part = write.text(1).removeprefix(_FIELDS).partition("/")
                changed.setdefault(name, {})[part] = write.packed(3)
    return changed


@dataclass
class Chaincodes:
    definitions: dict[str, Definition] = field(default_factory=dict)
    gap: str = ""
    """Why a chaincode may have a definition that is not here."""

    def lose_track(self, why: str) -> None:
        self.gap = why
        for definition in self.definitions.values():
            definition.doubt = why

    def commit(self, results: bytes, is_checked: bool, is_flagged_valid: bool) -> None:
        """A commit writes only the fields that change."""
        for name, parts in _writes(results).items():
            sequence = parts["Sequence"].integer(1) if "Sequence" in parts else 0
            known = self.definitions.get(name, Definition())
            # Orderers' blocks have no flags. Of two commits of one sequence, the second conflicts.
            if sequence <= known.sequence and not is_flagged_valid:
                continue
            if sequence != known.sequence + 1:
                known.doubt = self.gap or "a definition of the chaincode was not seen"
            if not is_checked:
                known.doubt = "the transaction that defined the chaincode is unchecked"
            known.sequence = sequence
            if "ValidationInfo" in parts:
                known.validation = parts["ValidationInfo"].blob(2)
            if "Collections" in parts:
                known.collections = parts["Collections"].blob(2)
            self.definitions[name] = known

    def note_key_policy(self, name: str) -> None:
        self.definitions.setdefault(name, Definition()).doubt = "it has key-level policies"

    def policy(self, config: Config, name: str, collection: str) -> Policy | None:
        """None if there is no such chaincode."""
        definition = self.definitions.get(name)
        if not config.has_lifecycle:
            raise Unchecked("the channel has the chaincode lifecycle of Fabric 1")
        if definition and definition.doubt:
            raise Unchecked(definition.doubt)
        if not definition and name != LIFECYCLE:
            if self.gap:
                raise Unchecked(self.gap)
            return None
        validation = Message(definition.validation if definition else b"")
        if definition and validation.text(1) != "vscc":
            raise Unchecked("it has a validation plug-in of its own")
        if collection.startswith(_IMPLICIT):
            return config.organisation_policy(collection.removeprefix(_IMPLICIT))
        if not definition:
            return NEVER if collection else config.lifecycle_policy()
        if not collection:
            return config.application_policy(validation.blob(2))
        for each in Message(definition.collections).repeated(1):
            if (static := Message(each).message(1)).text(1) == collection:
                return config.application_policy(static.blob(8) or validation.blob(2))
        return NEVER
