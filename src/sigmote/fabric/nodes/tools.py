"""Fabric's own programs, and our chaincode, built once."""

import hashlib
import shutil
from importlib.resources import files
from pathlib import Path

from sigmote._core import toolchain

VERSION = "2.1.1"
CHAINCODE_SOURCE = Path(str(files("sigmote.fabric") / "chaincode"))


def _go() -> str:
    return toolchain.require("go", "install Go 1.24 or later, which builds Fabric")


def nodes() -> Path:
    """The folder of peer, orderer and configtxgen. Fabric 2.1 has no go.mod, so ours pins it."""

    def build(folder: Path) -> None:
        for suffix in ("mod", "sum"):
            shutil.copy(Path(__file__).with_name(f"nodes.{suffix}"), folder / f"go.{suffix}")
        names = ("peer", "orderer", "configtxgen")
        packages = [f"github.com/hyperledger/fabric/cmd/{name}" for name in names]
        toolchain.run([_go(), "build", "-mod=mod", "-o", "./", *packages], folder)

    return toolchain.cached(f"fabric-{VERSION}", build)


def go_program(name: str, module: Path) -> Path:
    """A Go module of ours, built again whenever its source changes."""
    sources = sorted(path for path in module.iterdir() if path.suffix in (".go", ".mod", ".sum"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]

    def build(folder: Path) -> None:
        command: list[str | Path] = [_go(), "build", "-buildvcs=false", "-o", folder / name, "."]
        toolchain.run(command, module)

    return toolchain.cached(f"{name}-{digest}", build) / name


def chaincode() -> Path:
    return go_program("fabric-chaincode", CHAINCODE_SOURCE)
