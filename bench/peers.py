"""Libraries that the suites measure against, each built or fetched once."""

import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT
from sigmote._core import toolchain
from sigmote.errors import SigmoteError

AWS_LC_CRATE = ("aws-lc-sys", "0.48.0")  # What aws-lc-rs 1.20.0 uses.
SECP256K1_CRATE = ("secp256k1-sys", "0.14.1")  # Holds libsecp256k1 0.8.0.
CRYPTO_MB_VERSION = "2026.2.0"
PYARROW = "pyarrow 27.0.0"


@dataclass(frozen=True)
class Library:
    include: Path
    archive: Path


def crate(name: str, version: str) -> Path:
    """The crate's source folder. Only cargo's download runs; nothing of the crate is built."""

    def download(folder: Path) -> None:
        cargo = toolchain.require("cargo", "install Rust, whose registry holds the peers' source")
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "Cargo.toml").write_text(
                '[package]\nname = "peer"\nversion = "0.0.0"\nedition = "2021"\n'
                f'[lib]\npath = "lib.rs"\n[dependencies]\n{name} = "={version}"\n'
            )
            found = toolchain.run([cargo, "metadata", "--format-version=1"], cwd=Path(scratch))
        package = next(p for p in json.loads(found)["packages"] if p["name"] == name)
        shutil.copytree(Path(package["manifest_path"]).parent, folder / "source")

    return toolchain.cached(f"crate-{name}-{version}", download) / "source"


def _cmake(source: Path, build: Path, target: str, *options: str) -> None:
    tools = ROOT / ".venv/bin"
    options += ("-GNinja", f"-DCMAKE_MAKE_PROGRAM={tools / 'ninja'}", "-DCMAKE_BUILD_TYPE=Release")
    toolchain.run([tools / "cmake", "-S", source, "-B", build, *options])
    toolchain.run([tools / "cmake", "--build", build, "--target", target])


def aws_lc() -> Library:
    """libcrypto, with its assembly."""
    source = crate(*AWS_LC_CRATE) / "aws-lc"

    def build(folder: Path) -> None:
        without = [f"-DBUILD_{part}=OFF" for part in ("TESTING", "LIBSSL", "TOOL")]
        _cmake(source, folder / "build", "crypto", "-DDISABLE_GO=ON", "-DDISABLE_PERL=ON", *without)
        shutil.copy(folder / "build/crypto/libcrypto.a", folder)
        shutil.copytree(source / "include", folder / "include")
        for generated in (folder / "build").glob("**/include/openssl"):
            shutil.copytree(generated, folder / "include/openssl", dirs_exist_ok=True)
        shutil.rmtree(folder / "build")

    folder = toolchain.cached("-".join(AWS_LC_CRATE), build)
    return Library(folder / "include", folder / "libcrypto.a")


def crypto_mb() -> list[Library]:
    """Intel's own build, which runs only with AVX-512 IFMA, and the OpenSSL that it links with."""

    def install(folder: Path) -> None:
        wheels = [f"ipp-crypto-{part}=={CRYPTO_MB_VERSION}" for part in ("static", "include")]
        installer = [str(ROOT / ".venv/bin/uv"), "pip", "install", "--python", sys.executable]
        toolchain.run([*installer, "--no-deps", "--prefix", folder, *wheels])

    folder = toolchain.cached(f"ipp-crypto-{CRYPTO_MB_VERSION}", install)
    openssl = Path(toolchain.run(["cc", "-print-file-name=libcrypto.so"]).strip())
    if not openssl.is_absolute():
        raise SigmoteError("crypto_mb needs OpenSSL's libcrypto; run `scripts/setup dev`")
    include = folder / "include/aggregator"
    return [Library(include, folder / "lib/libcrypto_mb.a"), Library(include, openssl)]


def pyarrow() -> Path:
    """A Python that has nothing else: pyarrow would import NumPy and pandas, and take longer."""

    def install(folder: Path) -> None:
        uv = str(ROOT / ".venv/bin/uv")
        toolchain.run([uv, "venv", "--python", sys.executable, folder / "venv"])
        wanted = ["--compile-bytecode", "--no-deps", PYARROW.replace(" ", "==")]
        toolchain.run([uv, "pip", "install", "--python", folder / "venv/bin/python", *wanted])

    name = f"{PYARROW.replace(' ', '-')}-{sys.implementation.cache_tag}"
    return toolchain.cached(name, install) / "venv/bin/python"


def secp256k1_source() -> Path:
    """libsecp256k1 under its own symbol names, which the crate prefixes."""

    def rename(folder: Path) -> None:
        shutil.copytree(crate(*SECP256K1_CRATE) / "depend/secp256k1", folder / "source")
        for file in (folder / "source").rglob("*.[chs]"):
            file.write_bytes(file.read_bytes().replace(b"rustsecp256k1_v0_14_", b"secp256k1_"))

    return toolchain.cached("libsecp256k1-0.8.0-source", rename) / "source"


def secp256k1(optimization: str = "-O2") -> Library:
    """libsecp256k1 with its largest signing table, its assembly, and code for this CPU."""
    source = secp256k1_source()
    names = ("secp256k1", "precomputed_ecmult", "precomputed_ecmult_gen")
    options = ("COMB_BLOCKS=43", "COMB_TEETH=6", "ENABLE_MODULE_RECOVERY", "USE_ASM_X86_64")

    def build(folder: Path) -> None:
        flags = [optimization, "-mbmi2", "-madx", "-mavx2", *(f"-D{name}" for name in options)]
        toolchain.run(["cc", "-c", *flags, *(source / f"src/{n}.c" for n in names)], cwd=folder)
        toolchain.run(["ar", "rcs", "libsecp256k1.a", *(f"{n}.o" for n in names)], cwd=folder)

    folder = toolchain.cached(f"libsecp256k1-0.8.0{optimization}", build)
    return Library(source / "include", folder / "libsecp256k1.a")


def sdk() -> Library:
    """Our own library from this checkout, as a release build makes it."""
    _cmake(ROOT, ROOT / "build/release", "sigmote")
    return Library(ROOT / "sdk/include", ROOT / "build/release/sdk/libsigmote.a")


def verify() -> list[Library]:
    """Our library for servers, and the SDK that it needs."""
    _cmake(ROOT, ROOT / "build/release", "sigmote_verify")
    archive = ROOT / "build/release/verify/libsigmote_verify.a"
    return [Library(ROOT / "verify/include", archive), sdk()]


def program(name: str, sources: Sequence[Path], libraries: Sequence[Library]) -> Path:
    """Compile a timing program into build/bench. It may include the SDK's private headers."""
    output = ROOT / "build/bench" / name
    output.parent.mkdir(parents=True, exist_ok=True)
    folders = [ROOT / "bench", ROOT / "sdk/src", *(library.include for library in libraries)]
    archives = [library.archive for library in libraries]
    includes = [f"-I{folder}" for folder in folders]
    toolchain.run(["cc", "-O2", *includes, *sources, *archives, "-pthread", "-o", output])
    return output
