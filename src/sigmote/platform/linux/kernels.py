"""Debian's kernel, headers, BusyBox and libraries for each processor, unpacked into the cache."""

import lzma
import re
import shutil
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

from sigmote._core import debian, toolchain
from sigmote.errors import InputError, SigmoteError


@dataclass(frozen=True)
class Target:
    soc: str
    suite: str
    architecture: str  # Debian's name
    flavour: str
    series: str
    kbuild_suite: str  # Kbuild's tools run on the host, so they must suit an old C library.
    arch: str  # The kernel's name
    triple: str
    cflags: tuple[str, ...]
    console: str
    libraries: tuple[str, ...]


TARGETS = {
    "cortex-a9": Target(
        soc="cortex-a9",
        suite="bookworm",
        architecture="armhf",
        flavour="armmp",
        series="6.1",
        kbuild_suite="bookworm",
        arch="arm",
        triple="arm-linux-gnueabihf",
        cflags=("-mcpu=cortex-a9",),
        console="ttyAMA0",
        libraries=("libkcapi-dev", "libssl-dev"),
    ),
    "rv64": Target(
        soc="rv64",
        suite="trixie",
        architecture="riscv64",
        flavour="riscv64",
        series="6.12",
        kbuild_suite="bookworm-backports",
        arch="riscv",
        triple="riscv64-linux-gnu",
        cflags=(),
        console="ttyS0",
        libraries=("libkcapi-dev", "libssl-dev", "libzstd-dev", "zlib1g-dev"),
    ),
}

# The Crypto API's sockets, and the kernel's software for each algorithm that we offload.
_MODULES = (
    *("crypto_user", "algif_hash", "algif_skcipher", "algif_aead", "crypto_null"),
    *("sha512_generic", "sha3_generic", "ecb", "ctr", "xts", "cmac", "ccm", "ghash-generic", "gcm"),
)
_ARM_MEMORY = 0x60000000
_XZ_HEADER = b"\xfd7zXZ\x00\x00\x01" + struct.pack("<I", zlib.crc32(b"\x00\x01"))


@dataclass(frozen=True)
class Kernel:
    target: Target
    folder: Path

    @property
    def image(self) -> Path:
        return self.folder / "kernel"

    @property
    def release(self) -> str:
        return (self.folder / "release").read_text()

    @property
    def headers(self) -> Path:
        return self.folder / f"usr/src/linux-headers-{self.release}"

    @property
    def modules(self) -> list[Path]:
        """In an order in which they load."""
        return sorted((self.folder / "modules").iterdir())


def target(soc: str) -> Target:
    if soc not in TARGETS:
        raise InputError(f"Linux does not run on {soc}; choose {' or '.join(TARGETS)}")
    return TARGETS[soc]


def kernel(soc: str) -> Kernel:
    chosen = target(soc)
    name = f"linux-{chosen.series}-{chosen.architecture}-1"
    return Kernel(chosen, toolchain.cached(name, lambda folder: _fetch(chosen, folder)))


def _fetch(chosen: Target, folder: Path) -> None:
    scratch = folder / "scratch"
    guest = debian.Archive(scratch, chosen.suite, chosen.architecture)
    headers = guest.dependency(f"linux-headers-{chosen.flavour}", r"linux-headers-\S+")
    common = guest.dependency(headers, r"linux-headers-\S+-common")
    release = headers.removeprefix("linux-headers-")
    guest.unpack(scratch / "image", f"linux-image-{release}", "busybox-static")
    guest.unpack(folder, headers, common, *chosen.libraries)
    host = debian.Archive(scratch / "host", chosen.kbuild_suite, debian.host_architecture())
    kbuild = host.newest(f"linux-kbuild-{chosen.series}")
    host.unpack(folder, kbuild)

    (folder / "release").write_text(release)
    for tree in (folder / "usr/src" / headers, folder / "usr/src" / common):
        for name in ("scripts", "tools"):
            (tree / name).unlink(missing_ok=True)
            (tree / name).symlink_to(f"../../lib/{kbuild}/{name}")
    (folder / "usr/src" / headers / "Makefile").write_text(
        f"include {folder}/usr/src/{common}/Makefile\n"
    )
    packed = next((scratch / "image/boot").glob("vmlinu*")).read_bytes()
    (folder / "kernel").write_bytes(_unpack_arm(packed) if chosen.arch == "arm" else packed)
    shutil.copy(next((scratch / "image").glob("**/bin/busybox")), folder)
    _keep_modules(scratch / "image", folder / "modules")
    shutil.rmtree(scratch)
    shutil.rmtree(folder / "usr/share")


def _unpack_arm(zimage: bytes) -> bytes:
    """A uImage of the bare kernel, which spares each boot an emulated run of xz."""
    (table,) = struct.unpack_from("<I", zimage, 0x38)
    tag, text_offset = struct.unpack_from("<4x4s8xI", zimage, table)
    start = zimage.find(_XZ_HEADER)
    if tag != b"KLSZ" or start < 0:
        return zimage
    image = lzma.LZMADecompressor().decompress(zimage[start:])
    address = _ARM_MEMORY + text_offset
    linux, arm, a_kernel, uncompressed = 5, 2, 2, 0
    fields = (0, len(image), address, address, zlib.crc32(image))
    rest = struct.pack(">5I4B32s", *fields, linux, arm, a_kernel, uncompressed, b"Linux")
    magic = b"\x27\x05\x19\x56"
    return magic + struct.pack(">I", zlib.crc32(magic + bytes(4) + rest)) + rest + image


def _keep_modules(root: Path, folder: Path) -> None:
    files = {file.name.split(".")[0]: file for file in root.rglob("*.ko*")}
    built_in = next(root.rglob("modules.builtin")).read_text()
    kept: dict[str, bytes] = {}

    def keep(name: str) -> None:
        if name in kept or f"/{name}.ko" in built_in:
            return
        if name not in files:
            raise SigmoteError(f"Debian's kernel no longer has the module {name}")
        data = files[name].read_bytes()
        data = lzma.decompress(data) if files[name].suffix == ".xz" else data
        for needs in re.findall(rb"\0depends=([^\0]+)", data):
            for other in needs.decode().split(","):
                keep(other)
        kept[name] = data

    for name in _MODULES:
        keep(name)
    folder.mkdir()
    for position, (name, data) in enumerate(kept.items()):
        (folder / f"{position:02}-{name}.ko").write_bytes(data)
