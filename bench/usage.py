"""What one `sigmote` command costs, in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

# A small parent, since a child's peak starts at its parent's size.
_PARENT = """
import json, resource, subprocess, sys
ended = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
seconds = used.ru_utime + used.ru_stime
print(json.dumps([ended.returncode, ended.stdout, seconds, used.ru_maxrss / 1024]))
"""


@dataclass(frozen=True)
class Usage:
    status: int
    printed: str
    cpu_seconds: float
    peak_mib: float


def of_command(*words: object, env: Mapping[str, str] | None = None) -> Usage:
    command = [sys.executable, "-c", _PARENT, sys.executable, "-m", "sigmote", *map(str, words)]
    return Usage(*json.loads(subprocess.check_output(command, env=env)))
