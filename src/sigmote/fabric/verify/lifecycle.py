"""The chaincodes that a channel has defined, followed through the writes of `_lifecycle`."""

from contextlib import suppress
from dataclasses import dataclass, field

from sigmote._core.messages import parse
from sigmote.errors import InputError
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.verify.config import NEVER, Config, Policy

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


def _writes(results: bytes) -> dict[str, dict[str, pb.StateData]]:
    """Each chaincode's changed fields."""
    changed: dict[str, dict[str, pb.StateData]] = {}
    for space in parse(pb.TxReadWriteSet, results).ns_rwset:
        for write in parse(pb.KVRWSet, space.rwset).writes if space.namespace == LIFECYCLE else ():
            if write.key.startswith(_FIELDS):
                name, _, part = write.key.removeprefix(_FIELDS).partition("/")
                changed.setdefault(name, {})[part] = parse(pb.StateData, write.value)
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

    def commit(self, results: bytes, is_checked: bool, has_committed: bool) -> None:
        """A commit writes only the fields that change. `has_committed` is false if unknown."""
        for name, parts in _writes(results).items():
            sequence = parts["Sequence"].Int64 if "Sequence" in parts else 0
            known = self.definitions.get(name, Definition())
            # Of two commits of one sequence, the second conflicts.
            if sequence <= known.sequence and not has_committed:
                continue
            if sequence > known.sequence + 1 or (self.gap and sequence <= known.sequence):
                known.doubt = self.gap or "a definition of the chaincode was not seen"
            if not is_checked:
                known.doubt = "the transaction that defined the chaincode is unchecked"
            known.sequence = sequence
            if "ValidationInfo" in parts:
                known.validation = parts["ValidationInfo"].Bytes
            if "Collections" in parts:
                known.collections = parts["Collections"].Bytes
            self.definitions[name] = known

    def _collection(self, name: str, collection: str) -> pb.StaticCollectionConfig | None:
        package = parse(pb.CollectionConfigPackage, self.definitions[name].collections)
        statics = (each.static_collection_config for each in package.config)
        return next((each for each in statics if each.name == collection), None)

    def lifetime(self, name: str, collection: str) -> int:
        """For how many blocks a collection keeps a key; 0 is for ever."""
        with suppress(InputError):
            if (
                collection
                and name in self.definitions
                and (own := self._collection(name, collection))
            ):
                return int(own.block_to_live)
        return 0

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
        validation = parse(pb.ChaincodeValidationInfo, definition.validation if definition else b"")
        if definition and validation.validation_plugin != "vscc":
            raise Unchecked("it has a validation plug-in of its own")
        if collection.startswith(_IMPLICIT):
            return config.organisation_policy(collection.removeprefix(_IMPLICIT))
        if not definition:
            return NEVER if collection else config.lifecycle_policy()
        if not collection:
            return config.application_policy(validation.validation_parameter)
        if own := self._collection(name, collection):
            return config.application_policy(
                own.endorsement_policy or validation.validation_parameter
            )
        return NEVER
