"""The Solidity compiler, from npm. Users need it only for contracts of their own."""

import json
import subprocess
from pathlib import Path

from sigmote._core import textfile, toolchain
from sigmote.contracts import Artifact
from sigmote.errors import InputError, SigmoteError

VERSION = "0.8.39"
SETTINGS = {
    "evmVersion": "berlin",  # The newest rules that GoQuorum knows.
    "viaIR": True,
    "optimizer": {"enabled": True, "runs": 1_000_000},
    "metadata": {"appendCBOR": False},  # A changed comment leaves the code as it was.
    "outputSelection": {"*": {"*": ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"]}},
}
_DRIVER = "process.stdout.write(require('solc').compile(require('fs').readFileSync(0, 'utf8')))"


def _install(folder: Path) -> None:
    npm = toolchain.require("npm", "install Node.js and npm to compile Solidity")
    flags = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund"]
    toolchain.run([npm, "install", *flags, f"solc@{VERSION}"])


def compile_files(*sources: Path) -> dict[str, Artifact]:
    """Every contract in `sources` by name. One imports another as "./NAME.sol"."""
    request = {
        "language": "Solidity",
        "sources": {path.name: {"content": textfile.decode(path.read_bytes())} for path in sources},
        "settings": SETTINGS,
    }
    result = subprocess.run(
        [toolchain.require("node", "install Node.js to compile Solidity"), "-e", _DRIVER],
        cwd=toolchain.cached(f"solc-{VERSION}", _install),
        input=json.dumps(request),
        capture_output=True,
        text=True,
    )
    if result.returncode != 0:
        raise SigmoteError(f"solc {VERSION} did not run:\n{result.stderr[-2000:]}")
    reply = json.loads(result.stdout)
    if errors := [e for e in reply.get("errors", []) if e["severity"] == "error"]:
        raise InputError("".join(error["formattedMessage"] for error in errors).strip())
    return {
        name: Artifact(
            contract["abi"],
            bytes.fromhex(contract["evm"]["bytecode"]["object"]),
            bytes.fromhex(contract["evm"]["deployedBytecode"]["object"]),
        )
        for contracts in reply.get("contracts", {}).values()
        for name, contract in contracts.items()
    }
