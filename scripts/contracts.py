"""Compile contracts/*.sol into src/sigmote/contracts/. Usage: python scripts/contracts.py"""

import hashlib
import json
from pathlib import Path

from sigmote.contracts import solc

ROOT = Path(__file__).resolve().parent.parent
SOURCES = sorted((ROOT / "contracts").glob("*.sol"))
FORMAT_VERSION = 1


def fingerprint() -> str:
    """Of all that goes into the artifacts, so that staleness shows without a compiler."""
    inputs = [solc.VERSION, solc.SETTINGS, *(path.read_text() for path in SOURCES)]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def artifacts() -> dict[Path, str]:
    texts = {}
    for name, artifact in solc.compile_files(*SOURCES).items():
        if artifact.bytecode:
            stored = {
                "version": FORMAT_VERSION,
                "fingerprint": fingerprint(),
                "bytecode": artifact.bytecode.hex(),
                "runtime": artifact.runtime.hex(),
            }
            lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in stored.items()]
            abi = ",\n".join(f"  {json.dumps(entry)}" for entry in artifact.abi)
            text = "\n".join(["{", *lines, ' "abi": [', abi, " ]", "}", ""])
            texts[ROOT / "src/sigmote/contracts" / f"{name}.json"] = text
    return texts


if __name__ == "__main__":
    for path, text in artifacts().items():
        path.write_text(text)
