"""Debian packages of any suite and architecture, fetched and unpacked without root."""

import os
import re
import shutil
from pathlib import Path

from sigmote._core import toolchain
from sigmote.errors import SigmoteError

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_HOST = "this step unpacks Debian's packages, so run it on Debian or Ubuntu"
_REMEDY = "check the network, or set SIGMOTE_DEBIAN_MIRROR to the address of a Debian mirror"


def mirror() -> str:
    """The Debian mirror that this machine's apt uses, or Debian's own."""
    if chosen := os.environ.get("SIGMOTE_DEBIAN_MIRROR"):
        return chosen
    listed = toolchain.run(
        ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"]
    )
    found = re.search(r"^(\S+) (?:bookworm|trixie|forky|sid|stable)$", listed, re.MULTILINE)
    return found[1] if found else "http://deb.debian.org/debian"


def host_architecture() -> str:
    toolchain.require("dpkg", _HOST)
    return toolchain.run(["dpkg", "--print-architecture"]).strip()


class Archive:
    """One suite for one architecture, with apt's state kept in `folder`."""

    def __init__(self, folder: Path, suite: str, architecture: str) -> None:
        toolchain.require("apt-get", _HOST)
        if not _KEYRING.is_file():
            raise SigmoteError(
                "Debian's signing keys are missing; "
                "run: sudo apt-get install debian-archive-keyring"
            )
        self._folder = folder / f"{suite}-{architecture}"
        for name in ("lists/partial", "parts", "cache", "packages"):
            (self._folder / name).mkdir(parents=True)
        (self._folder / "status").touch()
        (self._folder / "sources.list").write_text(
            f"deb [arch={architecture} target=Packages signed-by={_KEYRING}] "
            f"{mirror()} {suite} main\n"
        )
        # The machine's proxies still apply. Its hooks do not: they act on its own apt folders.
        (self._folder / "apt.conf").write_text(
            "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
            "#clear APT::Update::Pre-Invoke;\n#clear APT::Architectures;\n"
            f'APT::Architecture "{architecture}";\nAPT::Default-Release "";\n'
            f'Dir::Etc::SourceList "{self._folder}/sources.list";\n'
            f'Dir::Etc::SourceParts "{self._folder}/parts";\n'
            f'Dir::State::Lists "{self._folder}/lists";\n'
            f'Dir::State::status "{self._folder}/status";\n'
            f'Dir::Cache "{self._folder}/cache";\nDir::Cache::pkgcache "packages.bin";\n'
            'Acquire::Retries "3";\n'
        )
        self._apt("apt-get", "update", "-qq", "--error-on=any")

    def _apt(self, program: str, *words: str) -> str:
        command = [program, "-c", str(self._folder / "apt.conf"), *words]
        try:
            return toolchain.run(command, cwd=self._folder / "packages", env={"LC_ALL": "C"})
        except SigmoteError as error:
            raise SigmoteError(f"{error}\nPlease {_REMEDY}") from None

    def dependency(self, package: str, pattern: str) -> str:
        """What `package` depends on today: the names of kernels change with each point release."""
        found = re.search(
            f"Depends: ({pattern})$", self._apt("apt-cache", "depends", package), re.M
        )
        if not found:
            raise SigmoteError(f"Debian's {package} no longer depends on {pattern}")
        return found[1]

    def newest(self, prefix: str) -> str:
        """The package whose name starts with `prefix` and holds the highest version."""
        names = [n for n in self._apt("apt-cache", "pkgnames", prefix).split() if "dbg" not in n]
        if not names:
            raise SigmoteError(f"{self._folder.name} has no package {prefix}*; {_REMEDY}")
        return max(names, key=lambda name: [int(part) for part in re.findall(r"\d+", name)])

    def closure(self, *packages: str) -> list[str]:
        """The packages and all that they depend on, down to the C library."""
        plan = self._apt("apt-get", "install", "--simulate", "--no-install-recommends", *packages)
        return re.findall(r"^Inst (\S+)", plan, re.MULTILINE)

    def unpack(self, root: Path, *packages: str) -> None:
        self._apt("apt-get", "download", "-qq", *packages)
        for file in sorted((self._folder / "packages").glob("*.deb")):
            toolchain.run(["dpkg-deb", "-x", file, root])
            file.unlink()


def program(suite: str, package: str, name: str) -> list[str | Path]:
    """The command that runs a package's program on its own suite's loader and libraries."""

    def fetch(folder: Path) -> None:
        archive = Archive(folder / "apt", suite, host_architecture())
        archive.unpack(folder / "root", *archive.closure(package))
        shutil.rmtree(folder / "apt")

    root = toolchain.cached(f"{package}-{suite}", fetch) / "root"
    loader = next(root.glob("**/lib/*-linux-gnu*/ld-linux*.so.?"))
    libraries = ":".join(map(str, root.glob("**/lib/*-linux-gnu*")))
    return [loader, "--library-path", libraries, root / "usr/bin" / name]
