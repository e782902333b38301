"""Time by function: the guest's symbols going in, and shares beside the paper's coming out."""

import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from sigmote._core import toolchain

_OUTSIDE = ("[kernel or unnamed]", "[asleep]")
_SIGNATURE = "ecdsa_sign_digest"

# Percentages quoted from Kromes 2024. Table 1 is of a whole 32-byte transaction.
_TABLE_1 = {
    "sawtooth": {"buildkeyAddress": 2.96, "sha256": 2.52, "sha512": 4.52, _SIGNATURE: 90.87},
    "ethereum": {
        "SetupContractData": 5.25,
        "createTransaction": 91.93,
        "keccak_256": 2.08,
        _SIGNATURE: 79.29,
    },
}
# Table 2 is of one signature.
_TABLE_2 = {"init_rfc6979": 3.09, "scalar_multiply": 86.01, "bn_inverse": 19.79}

# The SDK's counterparts. Of several groups, the first that ran stands for the paper's function.
_IN_THE_SDK: dict[str, list[tuple[str, ...]]] = {
    "buildkeyAddress": [("sigmote_sawtooth_address",)],
    "createTransaction": [("sigmote_eth_tx_sign_into",)],
    _SIGNATURE: [("sigmote_sign_digest",), ("sign_digest",), ("sign_message",)],
    "init_rfc6979": [("sigmote_nonce_first",)],
    "scalar_multiply": [("sigmote_multiply_generator",)],
    "bn_inverse": [("sigmote_invert",)],
    "keccak_256": [("sigmote_keccak_f1600",)],
    "sha256": [("sigmote_sha256_update", "sigmote_sha256_final")],
    "sha512": [("sigmote_sha512_update", "sigmote_sha512_final")],
}


def prepare(programs: Sequence[Path], folder: Path) -> list[str]:
    """Writes the ranges that platform/bridge/profile.c reads, and returns their names."""
    found: dict[int, tuple[int, str]] = {}
    for program in programs:
        for line in toolchain.run(["nm", "-P", "-t", "d", "--defined-only", program]).splitlines():
            name, kind, address, *size = line.split()
            if kind in "tTwW" and not name.startswith(("$", ".")):
                start = int(address) & ~1  # The low bit marks Thumb code.
                found[start] = max(found.get(start, (0, "")), (int(size[0]) if size else 0, name))
    ranges: list[tuple[int, int, str]] = []
    for start, following in pairwise([*sorted(found), 0]):
        length, name = found[start]
        if (length or following) and not (ranges and start < ranges[-1][1]):
            # The compiler's copies, such as f.part.0, count as f.
            ranges.append((start, start + length if length else following, name.split(".")[0]))
    packed = b"".join(struct.pack("<QQ", start, end) for start, end, _ in ranges)
    (folder / "functions.bin").write_bytes(packed)
    return [name for *_, name in ranges] + list(_OUTSIDE)


def read(names: Sequence[str], folder: Path) -> dict[int, list[dict[str, Any]]]:
    """For each point, the shares of its time in each function alone, and with what it calls."""
    points: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for line in (folder / "profile.txt").read_text().splitlines():
        point, index, own, total = map(int, line.split())
        times = points[point][names[index]]
        times[:] = times[0] + own, max(times[1], total, times[0] + own)
    shares = {}
    for point, functions in points.items():
        whole = sum(own for own, _ in functions.values())
        shares[point] = [
            {"function": name, "own": own / whole, "total": total / whole}
            for name, (own, total) in sorted(functions.items(), key=lambda item: -item[1][1])
        ]
    return shares


def beside_paper(
    workload: str, shares: Sequence[Mapping[str, Any]], ours: Mapping[str, Sequence[str]]
) -> list[dict[str, Any]]:
    """Kromes's rows with our percentages. `ours` names a guest's own counterparts."""
    if workload not in _TABLE_1:
        return []
    totals = {each["function"]: each["total"] for each in shares}

    def ran(function: str) -> list[str]:
        groups = (ours.get(function, ()), *_IN_THE_SDK.get(function, ()))
        return next(
            filter(None, ([name for name in each if name in totals] for each in groups)), []
        )

    def percent(function: str) -> float:
        return 100 * float(sum(totals[name] for name in ran(function)))

    return [
        {
            "table": table,
            "function": function,
            "paper_percent": quoted,
            "our_percent": 100 * percent(function) / whole if whole and percent(function) else None,
            "our_functions": ran(function),
        }
        for table, rows, whole in ((1, _TABLE_1[workload], 100), (2, _TABLE_2, percent(_SIGNATURE)))
        for function, quoted in rows.items()
    ]
