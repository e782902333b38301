"""How far a check has come, kept in its database so that it can go on from there."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sigmote._core import textfile
from sigmote.errors import InputError
from sigmote.fabric.verify.database import MAGIC, Database, damaged, too_new
from sigmote.fabric.verify.lifecycle import Chaincodes, Definition
from sigmote.fabric.verify.report import Finding, Report

MAX_BYTES = 512 << 20

_FAULTS = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass
class State:
    report: Report
    config: bytes
    chaincodes: Chaincodes
    is_whole: bool
    has_key_policies: bool
    lacks_keys: bool = False
    """It is of version 1, which kept no ids and no keys."""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def save(database: Database, state: State) -> None:
    text = json.dumps(state, default=lambda x: x.hex() if isinstance(x, bytes) else vars(x))
    with database.faults():
        database.sql.execute("REPLACE INTO progress VALUES (1, ?, ?)", [_digest(text), text])
        database.commit()


def _definition(sequence: int, validation: str, collections: str, doubt: str) -> Definition:
    return Definition(sequence, bytes.fromhex(validation), bytes.fromhex(collections), doubt)


def _state(report: dict[str, Any], config: str, chaincodes: dict[str, Any], **rest: bool) -> State:
    for kind in ("invalid", "unchecked"):
        report[kind] = [Finding(**each) for each in report[kind]]
    definitions = {name: _definition(**each) for name, each in chaincodes["definitions"].items()}
    known = Chaincodes(definitions, chaincodes["gap"])
    return State(Report(**report), bytes.fromhex(config), known, **rest)


def _of_version_1(path: Path) -> State:
    saved = json.loads(textfile.read(path, MAX_BYTES))
    if saved["version"] != 1:
        raise too_new(path)
    if saved["sha256"] != _digest(json.dumps(saved["state"], sort_keys=True)):
        raise damaged(path)
    return _state(**saved["state"], is_whole=False, has_key_policies=False, lacks_keys=True)


def _latest(database: Database) -> State | None:
    with database.faults():
        row = database.sql.execute("SELECT sha256, state FROM progress").fetchone()
    if row and row[0] != _digest(row[1]):
        raise damaged(database.path)
    return _state(**json.loads(row[1])) if row else None


def open_file(path: Path) -> tuple[Database, State | None]:
    """There is no state until a check has saved one."""
    if not path.exists():
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent} for the state file; make it")
        return Database(path, replaces=True), None
    with path.open("rb") as file:
        is_json = file.read(len(MAGIC)) != MAGIC
    database = Database(path, replaces=is_json)
    try:
        return database, _of_version_1(path) if is_json else _latest(database)
    except BaseException as error:
        database.close()
        if isinstance(error, _FAULTS) and not isinstance(error, InputError):
            raise damaged(path) from None
        raise
