"""Hands signatures to something other than the batch verifier, such as simulated hardware."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Signed:
    message: bytes
    public_key: bytes
    """SEC 1, uncompressed."""
    signature: bytes
    """r || s. One with a high s has been refused already, and is not handed on."""


@dataclass(frozen=True)
class Job:
    block: int
    index: int | None
    """None for the orderers' signatures, which stand as endorsements."""
    creator: Signed | None
    endorsements: tuple[Signed, ...]
    policy: tuple[int, ...] | None
    """The least sets of endorsements that would do, as bit masks; None if all must be verified."""


class Engine(Protocol):
    def verify(self, jobs: Sequence[Job]) -> Sequence[Sequence[bool | None]]:
        """For each job: its creator's verdict if it has one, and then each endorsement's. None is
        for one that was skipped, which counts as absent."""
