"""Standard output and error that outlive their reader.

When `| head` has seen enough, the command goes on unheard, so its exit status is still its verdict.
"""

import io
import sys
from typing import Any

from sigmote.errors import SigmoteError


class Unheard(SigmoteError):
    exit_status = 141  # As a shell reports SIGPIPE.


class _Stream(io.FileIO):
    gone = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.gone else super().write(data)
        except OSError as error:
            self.gone = True  # Else Python's own last flush would fail again.
            if not isinstance(error, BrokenPipeError):
                raise
            return len(data)


def protect() -> None:
    for name in ("stdout", "stderr"):
        if old := getattr(sys, name):
            raw = io.BufferedWriter(_Stream(old.fileno(), "w", closefd=False))
            prompt = old.line_buffering or old.write_through
            setattr(sys, name, io.TextIOWrapper(raw, old.encoding, old.errors, None, prompt))


def unheard() -> bool:
    """For a command that need not go on, or would never end, once its reader has left."""
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return isinstance(raw, _Stream) and raw.gone
