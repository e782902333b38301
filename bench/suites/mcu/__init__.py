"""What signing costs on a microcontroller, under emulation.

Each module here whose name has no underscore in front gives `rows()`.
"""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Any

from emulator import CORTEX_M4, PROFILES, RV32
from harness import Result, Row
from suites.mcu import _board, _ours, _peers

OPERATIONS = (
    *("secp256k1_transaction", "secp256k1_sign", "secp256k1_public_key", "secp256k1_verify"),
    *("p256_sign", "p256_public_key", "p256_verify", "keccak256", "sha256"),
)
_COLUMNS = ("instructions", "cycles", "flash", "static_ram", "stack")


def _budgets() -> list[dict[str, Any]]:
    return [
        {"target": target.name, "profile": profile, "operation": operation}
        | {name: getattr(_ours.measure(target, profile, operation), name) for name in _COLUMNS}
        for target in (CORTEX_M4, RV32)
        for profile in PROFILES
        for operation in OPERATIONS
    ]


def _energy(board: _board.Board) -> list[Row]:
    """One reading in each transaction. The peer's side is ours with its signature put in."""
    whole = _ours.measure(CORTEX_M4, "balanced", "secp256k1_transaction").cost
    signature = _ours.measure(CORTEX_M4, "balanced", "secp256k1_sign").cost
    peer = _peers.libsecp256k1(CORTEX_M4, 22)
    ours, theirs = board.compute_uj(whole), board.compute_uj(whole - signature + peer.cost)
    return [
        Row(name, "uJ", ours + radio, theirs + radio, peer.name, "estimated", vars(board))
        for name, radio in (("m4_reading_energy", 0), ("m4_reading_energy_sent", board.radio_uj))
    ]


def _sizes(rows: list[Row]) -> list[dict[str, Any]]:
    return [{"row": row.name} | row.details["peer"] for row in rows if "peer" in row.details]


def run(arguments: list[str]) -> Result:
    parser = argparse.ArgumentParser(prog="bench/run mcu")
    parser.add_argument("--board", type=Path, default=_board.DEFAULT, help="a board profile")
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]
    parser.add_argument("--only", choices=names, action="append", help="just that module's rows")
    chosen = parser.parse_args(arguments)
    board = _board.load(chosen.board)
    modules = [import_module(f"{__name__}.{name}") for name in chosen.only or names]
    rows = [row for module in modules for row in module.rows()]
    if chosen.only:
        return Result(rows, {"peers": _sizes(rows)})
    budgets = _budgets()
    alone = [
        Row(
            f"m4_{each['profile']}_{each['operation']}",
            "cycles",
            each["cycles"],
            None,
            None,
            "simulated",
            each,
        )
        for each in budgets
        if each["target"] == CORTEX_M4.name
    ]
    return Result([*rows, *_energy(board), *alone], {"budgets": budgets, "peers": _sizes(rows)})
