"""trezor-crypto, which Kromes and Verdier sign with. It is fetched only as their baseline."""

import shutil
import sys
import tarfile
from pathlib import Path

from sigmote._core import toolchain
from sigmote.errors import SigmoteError

SOURCES = ("bignum", "ecdsa", "hmac", "memzero", "rand", "secp256k1", "sha2", "sha3")

_VERSION = "0.0.6"
_SHA256 = "0c707110addaf7a5b86b0bedb49f73f4cbee2d5b05734931968132e351ea37d6"
# pip runs a source package's setup.py even to download it, and this one is from 2019.
_SETUP_TOOLS = ("Cython==0.29.37", "setuptools==69.5.1", "wheel==0.43.0")
_CALL = "// compute k*G\n\t\tscalar_multiply(curve, &k, &R);"
_HOOK = "extern __typeof__(scalar_multiply) paper_multiply;\n\t\tpaper_multiply(curve, &k, &R);"


def folder() -> Path:
    """It holds `trezor/`, in which signing calls our `paper_multiply`."""
    return toolchain.cached(f"trezor-crypto-{_VERSION}", _fetch)


def _fetch(cache: Path) -> None:
    scratch = cache / "scratch"
    toolchain.run([sys.executable, "-m", "venv", scratch])
    pip = scratch / "bin/pip"
    toolchain.run([pip, "install", "--no-compile", *_SETUP_TOOLS])
    (scratch / "pin.txt").write_text(f"TrezorCrypto=={_VERSION} --hash=sha256:{_SHA256}\n")
    only_source = ("--no-deps", "--no-build-isolation", "--no-binary=TrezorCrypto")
    toolchain.run([pip, "download", *only_source, "-r", "pin.txt"], cwd=scratch)

    with tarfile.open(next(scratch.glob("*.tar.gz"))) as archive:
        for member in archive:
            path = cache.joinpath("trezor", *Path(member.name).parts[1:])
            if file := archive.extractfile(member):  # The pinned hash vouches for the names.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file.read())
    shutil.rmtree(scratch)
    signing = cache / "trezor/ecdsa.c"
    text = signing.read_text()
    if _CALL not in text:
        raise SigmoteError("trezor-crypto is not the version that we know")
    signing.write_text(text.replace(_CALL, _HOOK, 1))
