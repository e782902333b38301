"""Follows what the firmware prints, across resets."""

from dataclasses import dataclass, field

from sigmote.errors import SigmoteError


@dataclass
class Console:
    stored: int = 0
    confirmed: int = 0
    stack_bytes: int = 0
    """The most that any boot has used."""
    pending_at_boot: list[int] = field(default_factory=list)
    """Rows that each boot found in flash, and that had not been reported as confirmed."""
    problem: str = ""
    _unfinished: str = ""

    def feed(self, text: str) -> None:
        *lines, self._unfinished = (self._unfinished + text).split("\n")
        for line in lines:
            word, _, rest = line.partition(" ")
            self._event(word, rest)

    def power_cut(self) -> None:
        self._unfinished = ""

    def _event(self, word: str, rest: str) -> None:
        match word:
            case "boot":
                # The sensor model would play a lost row again, so the audit could not show this.
                if int(rest) < self.stored:
                    raise SigmoteError(f"a reset lost rows: {self.stored} stored, {rest} found")
                self.stored = int(rest)
                self.pending_at_boot.append(self.stored - self.confirmed)
            case "stored":
                self.stored = int(rest)
            case "confirmed":
                self.confirmed = max(self.confirmed, int(rest))
            case "stack":
                self.stack_bytes = max(self.stack_bytes, int(rest))
            case "retrying":
                self.problem = rest
            case "halt" | "blocked":
                raise SigmoteError(f"the firmware cannot go on: {rest}")
