"""Fabric's own programs, which are the user's or are built once, and our chaincode."""

import hashlib
import re
import shutil
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from sigmote._core import toolchain
from sigmote.errors import InputError, SigmoteError

VERSION = "2.1.1"
CHAINCODE_SOURCE = Path(str(files("sigmote.fabric") / "chaincode"))


@dataclass(frozen=True)
class Programs:
    folder: Path
    version: tuple[int, ...]
    """At least the major and the minor number."""
    is_ours: bool = False

    @property
    def name(self) -> str:
        return f"Fabric {'.'.join(map(str, self.version))}"

    @property
    def series(self) -> str:
        """Within one, a network's folder may pass from one release to another."""
        return "3" if self.has_bft else f"2.{self.version[1]}"

    @property
    def has_system_channel(self) -> bool:
        """Later orderers join a channel through `osnadmin`, and later peers have the Gateway."""
        return self.version < (2, 5)

    @property
    def has_bft(self) -> bool:
        return self.version >= (3, 0)


def programs(folder: Path | None = None) -> Programs:
    """Those in `folder` or in its `bin`, as a release unpacks; else the ones that we build."""
    if folder is None:
        return Programs(nodes(), tuple(map(int, VERSION.split("."))), is_ours=True)
    folder = folder.expanduser().absolute()
    if not (folder / "peer").is_file() and (folder / "bin").is_dir():
        folder /= "bin"
    _require(folder, "peer", "orderer", "configtxgen")
    found = Programs(folder, _version(folder))
    if not (2, 1) <= found.version < (4, 0):
        raise InputError(f"{folder} holds {found.name}; give `programs=` a folder of 2.5 or 3")
    if not found.has_system_channel:
        _require(folder, "osnadmin")
    return found


def _require(folder: Path, *names: str) -> None:
    for name in names:
        if not shutil.which(folder / name):
            raise InputError(
                f"{folder} has no program {name} that can be run; give `programs=` the folder "
                "with Fabric's peer, orderer, configtxgen and osnadmin"
            )


def _version(folder: Path) -> tuple[int, ...]:
    orderer = folder / "orderer"
    try:
        said = re.search(r"Version: (?:v?(\d+(?:\.\d+)+))?", toolchain.run([orderer, "version"]))
    except (OSError, ValueError, SigmoteError):
        said = None
    if not said:
        raise InputError(
            f"{orderer} does not run as Fabric's orderer; give `programs=` a folder of Fabric's "
            "programs for this kind of computer"
        )
    if said[1]:
        return tuple(map(int, said[1].split(".")))
    # A plain `go build` calls itself "latest", but the names of its packages tell the series.
    if b"orderer/consensus/smartbft" in orderer.read_bytes():
        return (3, 0)
    return (2, 5) if b"internal/pkg/gateway" in (folder / "peer").read_bytes() else (2, 1)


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
