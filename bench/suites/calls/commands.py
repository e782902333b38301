"""Whole commands, from their start to their end. `scale`, `proof` and `verify` have the others."""

import os
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from harness import Row, interleave
from sigmote.chains import kubo

_SIZES = {"small": 1000, "large": 300_000_007}


def _cpu_ms(command: Sequence[str | Path], folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"IPFS_PATH": f"{folder}/ipfs", "IPFS_TELEMETRY": "off"}
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    sigmote = Path(sys.executable).with_name("sigmote")
    with tempfile.TemporaryDirectory() as folder:

        def row(name: str, ours: Sequence[str], peer: Sequence[str | Path] = ()) -> Row:
            sides: dict[str, Sequence[str | Path]] = {"ours": [sigmote, *ours]}
            sides |= {"peer": peer} if peer else {}
            best = interleave({n: partial(_cpu_ms, each, folder) for n, each in sides.items()}, 5)
            peer_name = f"{Path(peer[0]).name} {peer[1]}" if peer else None
            return Row(name, "CPU ms", best["ours"], best.get("peer"), peer_name)

        if wanted("help_command"):
            yield row("help_command", ["--help"])
        for size, count in _SIZES.items():
            hashing, naming = f"hash_command_{size}", f"cid_command_{size}"
            if wanted(hashing) or wanted(naming):
                piece = random.Random(count).randbytes(min(count, 1_000_003))
                Path(folder, size).write_bytes((piece * (count // len(piece) + 1))[:count])
            if wanted(hashing):
                yield row(hashing, ["hash", "sha256", size], ["openssl", "sha256", size])
            if wanted(naming):
                if not Path(folder, "ipfs").exists():
                    _cpu_ms([kubo.program(), "init", "--profile", "test"], folder)
                yield row(
                    naming, ["cid", size], [kubo.program(), "add", "--offline", "--only-hash", size]
                )
