"""The other signers. Each is built in several ways, and its fastest stands."""

import itertools
import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import peers
from emulator import CORTEX_M4, XTENSA, Target, compile_files
from sigmote._core import toolchain
from suites.mcu._measure import PROGRAMS, Figures, measure

_LEVELS = ("-Os", "-O2", "-O3")
_COMBS = {2: (2, 5), 22: (11, 6), 86: (43, 6)}  # By table size: blocks and teeth
_MBEDTLS_CURVES = {"secp256k1": "SECP256K1", "p256": "SECP256R1"}
_MBEDTLS_FILES = (
    *("bignum", "bignum_core", "constant_time", "ecdsa", "ecp", "ecp_curves"),
    *("hmac_drbg", "md", "platform_util", "sha256"),
)


def _best(builds: Iterable[Figures]) -> Figures:
    return min(builds, key=lambda figures: figures.cost)


def _with_products_in_line() -> Path:
    """libsecp256k1 with muluh.h for each product of two words. Debian's gcc for Xtensa would
    otherwise call a function for each, which the ESP32's does not."""
    factor = r"\(a\[\d\]\*2\)|\w[\w.]*(?:->[\w.]+)?(?:\[\w\])?"

    def rewrite(folder: Path) -> None:
        shutil.copytree(peers.secp256k1_source(), folder / "source")
        for name in ("field_10x26", "scalar_8x32", "modinv32"):
            file = folder / f"source/src/{name}_impl.h"
            text = re.sub(r"\b(u\d \* R\d)", r"(uint64_t)\1", file.read_text())
            product = rf"\((u?int)64_t\)({factor}) \* ({factor})"
            file.write_text(re.sub(product, r"product_of_\1(\2, \3)", text))

    return toolchain.cached("libsecp256k1-0.8.0-muluh", rewrite) / "source"


@cache
def libsecp256k1(target: Target, table_kb: int = 22, function: str = "sign") -> Figures:
    source = _with_products_in_line() if target == XTENSA else peers.secp256k1_source()
    blocks, teeth = _COMBS[table_kb]
    files = [source / f"src/{name}.c" for name in ("secp256k1", "precomputed_ecmult_gen")]
    flags = [f"-I{source / 'include'}", f"-DCOMB_BLOCKS={blocks}", f"-DCOMB_TEETH={teeth}", "-w"]
    flags += ["-DENABLE_MODULE_RECOVERY", "-DUSE_EXTERNAL_DEFAULT_CALLBACKS"]
    name = f"libsecp256k1 0.8.0, {table_kb} KB table"
    if function == "verify":
        files.append(source / "src/precomputed_ecmult.c")
        name = "libsecp256k1 0.8.0, 1 MB table"  # Its default, and its largest
    if target == CORTEX_M4:
        files.append(source / "src/asm/field_10x26_arm.s")
        flags.append("-DUSE_EXTERNAL_ASM")
        name += ", assembly"
    if target == XTENSA:
        flags.append(f"-include{PROGRAMS / 'muluh.h'}")

    def build(level: str) -> Figures:
        sources = [*files, PROGRAMS / "libsecp256k1.c"]
        objects = compile_files(target.compiler, sources, [level, *flags])
        return measure(f"{name}, {level}", target, objects, f"secp256k1_{function}")

    return _best(map(build, _LEVELS))


@cache
def emill(function: str = "sign_with_nonce") -> Figures:
    """Its table is indexed by the secret, as it is by default; the FPU holds its spilled values."""
    source = peers.crate("p256-cortex-m4-sys", "0.1.0") / "P256-Cortex-M4"
    files = [source / "p256-cortex-m4.c", source / "p256-cortex-m4-asm-gcc.S", PROGRAMS / "emill.c"]
    unused = ["keygen", "ecdh", "raw_scalarmult_generic", "raw_scalarmult_base"]
    unused += [f"to_octet_string_{form}" for form in ("uncompressed", "compressed", "hybrid")]
    unused += ["decompress_point", "decode_point"]
    unused += ["sign" if function == "verify" else "verify"]
    flags = [f"-I{source}", *(f"-Dinclude_p256_{part}=0" for part in unused)]

    def build(level: str, abi: str) -> Figures:
        options = (*CORTEX_M4.compiler.flags, f"-mfloat-abi={abi}")
        target = replace(CORTEX_M4, compiler=replace(CORTEX_M4.compiler, flags=options))
        objects = compile_files(target.compiler, files, [level, *flags])
        name = f"Emill's P-256, {level}{', FPU' if abi == 'hard' else ''}"
        return measure(name, target, objects, f"p256_{function}")

    return _best(itertools.starmap(build, itertools.product(_LEVELS, ("soft", "hard"))))


@cache
def micro_ecc(target: Target) -> Figures:
    source = peers.crate("micro-ecc-sys", "0.3.2") / "micro-ecc"
    unused = ("secp160r1", "secp192r1", "secp224r1", "secp256r1")
    flags = [f"-I{source}", *(f"-DuECC_SUPPORTS_{curve}=0" for curve in unused), "-w"]
    flags += ["-DuECC_OPTIMIZATION_LEVEL=3", "-DuECC_SQUARE_FUNC=1", "-fomit-frame-pointer"]

    def build(level: str) -> Figures:
        objects = compile_files(target.compiler, [PROGRAMS / "micro_ecc.c"], [level, *flags])
        return measure(f"micro-ecc, {level}", target, objects, "secp256k1_sign_with_nonce")

    return _best(map(build, _LEVELS))


@cache
def mbedtls(target: Target, curve: str) -> Figures:
    source = peers.crate("mbedtls-rs-sys", "0.3.1") / "mbedtls"
    files = [*(source / f"library/{name}.c" for name in _MBEDTLS_FILES), PROGRAMS / "mbedtls.c"]
    group = f"MBEDTLS_ECP_DP_{_MBEDTLS_CURVES[curve]}"
    flags = [f"-I{source / 'include'}", f"-I{PROGRAMS}", f"-D{group}_ENABLED", f"-DCURVE={group}"]
    flags += ["-DMBEDTLS_CONFIG_FILE=<mbedtls_signer_config.h>", f"-DOPEN={curve}_open"]

    def build(level: str) -> Figures:
        objects = compile_files(target.compiler, files, [level, *flags])
        return measure(f"Mbed TLS 3.6.5, {level}", target, objects, f"{curve}_sign")

    return _best(map(build, _LEVELS))
