"""The block files of real peers, which tests/fabric/test_ledgers.py makes."""

import json
import lzma
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "fabric" / "ledgers"
NAMES = ("2.1-raft", "2.5-raft", "3-raft", "3-bft")


def unpack(name, folder):
    """The path of its block file."""
    path = folder / "blockfile_000000"
    path.write_bytes(lzma.decompress((FOLDER / f"{name}.xz").read_bytes()))
    return path


def cases(name):
    """[block, index, the peer's flag, what it is] of each transaction that was made to test."""
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().splitlines()]


def keep(name, block_file, listed):
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{name}.xz").write_bytes(lzma.compress(block_file.read_bytes()))
    (FOLDER / f"{name}.jsonl").write_text("".join(json.dumps(case) + "\n" for case in listed))
