"""What a check has found."""

from dataclasses import asdict, dataclass, field
from typing import Any

MAX_INVALID = 100_000
MAX_UNCHECKED = 1000
MAX_WRONG_FLAGS = 1000
MAX_REASON = 1000

BEYOND_A_GAP = ("read conflicts", "transaction ids repeated from blocks that are missing")
"""What cannot be checked without every block from block 0 on."""


@dataclass(frozen=True)
class Finding:
    block: int
    transaction: int | None
    """Its place in the block; None if this is about the whole block."""
    id: str | None
    code: str
    reason: str
    peer: str | None = None
    """The peer's flag, if the block has them."""


@dataclass
class Report:
    channel: str = ""
    first_block: int = 0
    first_hash: str = ""
    last_block: int = 0
    last_hash: str = ""
    pinned: bool = False
    blocks: int = 0
    transactions: int = 0
    signatures: int = 0
    valid: int = 0
    invalid_blocks: int = 0
    invalid_transactions: int = 0
    unchecked_blocks: int = 0
    unchecked_transactions: int = 0
    wrong_flags: int = 0
    """How many of the invalid transactions have a flag that no honest peer gave."""
    never_checked: list[str] = field(default_factory=list)
    invalid: list[Finding] = field(default_factory=list)
    unchecked: list[Finding] = field(default_factory=list)

    def add(self, finding: Finding, has_wrong_flag: bool = False) -> None:
        """Beyond the limits it is only counted, so that memory stays flat."""
        kind, limit = (
            ("unchecked", MAX_UNCHECKED)
            if finding.code == "UNCHECKED"
            else ("invalid", MAX_INVALID)
        )
        counter = f"{kind}_{'blocks' if finding.transaction is None else 'transactions'}"
        setattr(self, counter, getattr(self, counter) + 1)
        self.wrong_flags += has_wrong_flag
        # Honest conflicts must not crowd a forged flag out of the list.
        is_rare = has_wrong_flag and self.wrong_flags <= MAX_WRONG_FLAGS
        if len(listed := getattr(self, kind)) < limit or is_rare:
            listed.append(finding)

    @property
    def passed(self) -> bool:
        """An unchecked transaction is still proven to be in the ledger; such a block is not."""
        return not (self.invalid_blocks or self.invalid_transactions or self.unchecked_blocks)

    def to_json(self) -> dict[str, Any]:
        return {"passed": self.passed, **asdict(self)}
