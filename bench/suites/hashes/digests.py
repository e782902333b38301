"""SHA-2, Keccak and PHOTON. A figure is the time for one message, from start to digest."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from Crypto.Hash import keccak

import peers
from harness import Row, machine
from sigmote import hashes
from sigmote._core import toolchain

from ._sides import PROGRAMS, Side, build, compare, message

KECCAK_ASM = "0.1.9"
# Row, our operation, hash, bytes in a message.
CASES = [
    *(
        (f"{name}_{size}", name, name, size)
        for name in ("sha256", "sha512", "keccak256")
        for size in (128, 16384)
    ),
    ("keccak256_many", "keccak256_many", "keccak256", 128),
    ("sha256_many", "sha256_many", "sha256", 128),
]
PHOTON_BYTES = 128


def _keccak_asm() -> peers.Library:
    """The crate itself, which picks its assembly for this CPU when it is built."""

    def compile_crate(folder: Path) -> None:
        cargo = toolchain.require("cargo", "install Rust, which builds the peer keccak-asm")
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "Cargo.toml").write_text(
                '[package]\nname = "peer"\nversion = "0.0.0"\nedition = "2021"\n'
                '[lib]\npath = "keccak_asm.rs"\ncrate-type = ["staticlib"]\n'
                '[profile.release]\nlto = true\npanic = "abort"\n'
                f'[dependencies]\nkeccak-asm = "={KECCAK_ASM}"\nsha3-asm = "={KECCAK_ASM}"\n'
            )
            shutil.copy(PROGRAMS / "keccak_asm.rs", scratch)
            native = {"RUSTFLAGS": "-Ctarget-cpu=native", "CARGO_TARGET_DIR": scratch}
            toolchain.run([cargo, "build", "--release"], cwd=Path(scratch), env=native)
            shutil.copy(Path(scratch, "release/libpeer.a"), folder)

    this_cpu = hashlib.sha256(repr(machine()).encode()).hexdigest()[:8]
    folder = toolchain.cached(f"keccak-asm-{KECCAK_ASM}-{this_cpu}", compile_crate)
    return peers.Library(folder, folder / "libpeer.a")


def _openssl() -> peers.Library:
    library = toolchain.run(["cc", "-print-file-name=libcrypto.so"]).strip()
    return peers.Library(Path("/usr/include"), Path(library))


def _digest(name: str, size: int) -> bytes:
    if name == "keccak256":
        return keccak.new(data=message(size), digest_bits=256).digest()
    return hashlib.new(name, message(size)).digest()


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    ours = build("ours", [peers.sdk()])
    if cases := [case for case in CASES if wanted(case[0])]:
        aws_lc = build("libcrypto", [peers.aws_lc()], "aws_lc")
        openssl = build("libcrypto", [_openssl()], "openssl")
        keccak_asm = build("keccak_asm", [_keccak_asm()])
        for row, operation, name, size in cases:
            digest = _digest(name, size)
            others = {"AWS-LC": Side(aws_lc, name, digest)}
            if name == "keccak256":
                others[f"keccak-asm {KECCAK_ASM}"] = Side(keccak_asm, name, digest)
                # OpenSSL 3.0 has no Keccak-256. SHA3-256 is the same work but for one padding byte.
                others["OpenSSL (SHA3-256)"] = Side(openssl, "sha3_256", _digest("sha3_256", size))
            else:
                others["OpenSSL"] = Side(openssl, name, digest)
            yield compare(row, size, Side(ours, operation, digest), others)
    if wanted("photon256"):
        digest = hashes.new("photon-256", message(PHOTON_BYTES)).digest()
        tuned, portable = (Side(ours, name, digest) for name in ("photon256", "photon256_portable"))
        plain = Side(build("photon_plain", []), "photon256", digest)
        yield compare("photon256", PHOTON_BYTES, tuned, {"our portable C": portable})
        yield compare("photon256_portable", PHOTON_BYTES, portable, {"our plain form": plain})
