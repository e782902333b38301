"""What one command costs, in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

from sigmote.errors import SigmoteError

# A small parent, since a child's peak starts at its parent's size.
_PARENT = """
import json, resource, subprocess, sys
ended = subprocess.run(sys.argv[2:], stdout=int(sys.argv[1]), text=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
seconds = used.ru_utime + used.ru_stime
print(json.dumps([ended.returncode, ended.stdout or "", seconds, used.ru_maxrss / 1024]))
"""


@dataclass(frozen=True)
class Usage:
    status: int
    printed: str
    cpu_seconds: float
    peak_mib: float

    def checked(self, what: str) -> "Usage":
        if self.status != 0:
            raise SigmoteError(f"{what} ended with status {self.status}", "run it alone to see why")
        return self


def of_process(*words: object, env: Mapping[str, str] | None = None, heard: bool = True) -> Usage:
    """What it prints is dropped unless it is to be `heard`."""
    output = subprocess.PIPE if heard else subprocess.DEVNULL
    command = [sys.executable, "-c", _PARENT, *map(str, (output, *words))]
    return Usage(*json.loads(subprocess.check_output(command, env=env)))


def of_command(*words: object, env: Mapping[str, str] | None = None, heard: bool = True) -> Usage:
    return of_process(sys.executable, "-m", "sigmote", *words, env=env, heard=heard)
