"""The file that lets a check go on where it stopped.

docs/operate/verification.md has the format.
"""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sigmote._core import textfile
from sigmote._core.outputs import drafted
from sigmote.errors import InputError
from sigmote.fabric.verify.lifecycle import Chaincodes, Definition
from sigmote.fabric.verify.report import Finding, Report

VERSION = 1
MAX_BYTES = 512 << 20


@dataclass
class State:
    report: Report
    config: bytes
    chaincodes: Chaincodes


def _digest(body: object) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()


def save(path: Path, state: State) -> None:
    body = json.loads(json.dumps(asdict(state), default=bytes.hex))
    with drafted(path) as file:
        json.dump({"version": VERSION, "sha256": _digest(body), "state": body}, file)
        file.flush()
        os.fsync(file.fileno())


def _definition(sequence: int, validation: str, collections: str, doubt: str) -> Definition:
    return Definition(sequence, bytes.fromhex(validation), bytes.fromhex(collections), doubt)


def _state(report: dict[str, Any], config: str, chaincodes: dict[str, Any]) -> State:
    for kind in ("invalid", "unchecked"):
        report[kind] = [Finding(**each) for each in report[kind]]
    definitions = {name: _definition(**each) for name, each in chaincodes["definitions"].items()}
    return State(
        Report(**report), bytes.fromhex(config), Chaincodes(definitions, chaincodes["gap"])
    )


def load(path: Path) -> State | None:
    """None if there is no such file yet."""
    if not path.exists():
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent} for the state file; make it")
        return None
    text = textfile.read(path, MAX_BYTES)
    try:
        saved = json.loads(text)
        version = saved["version"]
        if version == VERSION and saved["sha256"] == _digest(saved["state"]):
            return _state(**saved["state"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        version = VERSION
    if version != VERSION:
        raise InputError(f"{path} is not a state file of version {VERSION}; use a newer sigmote")
    raise InputError(f"{path} is damaged, or is no state file; name another to start again")
