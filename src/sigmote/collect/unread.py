"""The record of what could not be read: a line of JSON for each, with the message itself."""

import base64
import json
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from sigmote.errors import SigmoteError
from sigmote.rows import format_time

MAX_BYTES = 32 << 20
"""Then the file takes the place of the one before it, so that no stranger can fill the disk."""


def reason(error: Exception) -> str:
    return str(error) if isinstance(error, SigmoteError) else f"{error!r}; report this"


class Unread:
    """Any thread may call."""

    def __init__(
        self, path: Path, log: Callable[[str], None], wording: Callable[[str], str]
    ) -> None:
        self.path, self._log, self._wording = path, log, wording
        self._lock = threading.Lock()
        self.count = 0

    def message(self, topic: str, payload: bytes, reason: str) -> None:
        try:
            content = {"payload": payload.decode()}
        except UnicodeDecodeError:
            content = {"payload_base64": base64.b64encode(payload).decode()}
        self._add({"topic": topic, **content}, reason)
        self._log(f"Could not read a message on {topic[:200]}; {self.path} has it, and the cause.")

    def file(self, path: Path, reason: str) -> None:
        self._add({"file": str(path)}, reason)
        self._log(f"Could not read all of {path}; {self.path} has the cause.")

    def _add(self, facts: dict[str, str], reason: str) -> None:
        line = {"time": format_time(time.time_ns()), "reason": self._wording(reason), **facts}
        with self._lock:
            if self.path.exists() and self.path.stat().st_size > MAX_BYTES:
                self.path.replace(self.path.with_suffix(".1.jsonl"))
            with self.path.open("a") as file:
                file.write(json.dumps(line) + "\n")
                file.flush()
                os.fsync(file.fileno())
            self.count += 1
