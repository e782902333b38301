"""Signatures and transactions on one core, beside the fastest libraries for each."""

import hashlib
import itertools
import os
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import peers
from harness import Result, Row, interleave, one_core
from sigmote import ecdsa, ethereum
from sigmote._core import toolchain
from sigmote._core.native import lib, text
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.nodes.geth import VERSION as GETH_VERSION

HERE = Path(__file__).parent
KEY = hashlib.sha256(b"a key for benchmarks").digest()
DIGEST = hashlib.sha256(b"21.5").digest()
CALL_DATA = bytes.fromhex("a1b2c3d4") + (2150).to_bytes(32)  # A selector and one reading

Side = Callable[[], tuple[float, bytes]]
"""One round: the microseconds of a call, and what it gave."""


def _geth() -> Path:
    source = HERE / "geth.go"

    def build(folder: Path) -> None:
        go = toolchain.require("go", "install Go 1.25 or later, which builds go-ethereum")
        shutil.copy(source, folder)
        toolchain.run([go, "mod", "init", "peer"], folder)
        toolchain.run([go, "get", f"github.com/ethereum/go-ethereum@v{GETH_VERSION}"], folder)
        # With cgo it signs through libsecp256k1, which is its fastest way.
        toolchain.run([go, "build", "-mod=mod", "-o", "peer"], folder, {"CGO_ENABLED": "1"})

    version = hashlib.sha256(source.read_bytes()).hexdigest()[:8]
    return toolchain.cached(f"geth-{GETH_VERSION}-signer-{version}", build) / "peer"


def _program(path: Path, operation: str, data: bytes) -> tuple[float, bytes]:
    figure, result = toolchain.run([path, operation, KEY.hex(), DIGEST.hex(), data.hex()]).split()
    return float(figure), bytes.fromhex(result)


def _python(sign: Callable[[dict[str, Any]], bytes], calls: int) -> tuple[float, bytes]:
    fields = {"chainId": 1337, "gas": 100_000, "value": 0, "data": CALL_DATA, "to": DIGEST[:20]}
    fees = {"maxFeePerGas": 30_000_000_000, "maxPriorityFeePerGas": 1_000_000_000}
    transactions = [{**fields, **fees, "nonce": nonce} for nonce in reversed(range(calls))]
    start = time.thread_time()
    results = [sign(transaction) for transaction in transactions]
    return (time.thread_time() - start) * 1e6 / calls, bytes(results[-1])


def _eth_account() -> Callable[[dict[str, Any]], bytes]:
    """With its key parsed once, which spares it a public key for each transaction."""
    os.environ["ECC_BACKEND_CLASS"] = "eth_keys.backends.CoinCurveECCBackend"
    from eth_account import Account
    from eth_keys.datatypes import PrivateKey

    key = PrivateKey(KEY)
    return lambda transaction: Account.sign_transaction(transaction, key).raw_transaction


def _python_verify(
    verify: Callable[[bytes, bytes], bool], encode: Callable[[bytes], bytes]
) -> Side:
    digests = [hashlib.sha256(bytes([number])).digest() for number in range(50)]
    cases = [(digest, encode(ecdsa.sign("secp256k1", KEY, digest))) for digest in digests]

    def side() -> tuple[float, bytes]:
        start = time.thread_time()
        valid = all(itertools.starmap(verify, cases))
        return (time.thread_time() - start) * 1e6 / len(cases), bytes([valid])

    return side


def _python_verify_row(name: str) -> Row:
    """coincurve has its key parsed already."""
    import coincurve

    point = ecdsa.public_key("secp256k1", KEY)
    key = coincurve.PublicKey(point)
    ours = _python_verify(partial(ecdsa.verify, "secp256k1", point), bytes)
    theirs = _python_verify(lambda digest, der: key.verify(der, digest, None), ecdsa.to_der)
    return _row(name, ours, "coincurve", [theirs], b"\x01".__eq__)


def _row(
    name: str, ours: Side, peer_name: str, theirs: list[Side], is_right: Callable[[bytes], bool]
) -> Row:
    """`theirs` holds the peer at each of its settings, and the best counts."""

    def checked(who: str, side: Side) -> float:
        figure, result = side()
        if not is_right(result):
            raise SigmoteError(f"{name}: {who} gave the wrong result {result.hex()}")
        return figure

    sides = {f"peer {i}": partial(checked, peer_name, side) for i, side in enumerate(theirs)}
    best = interleave({"ours": partial(checked, "sigmote", ours), **sides})
    backend = text(lib.sigmote_curve_backend(ecdsa.CURVES["p256"]))
    return Row(
        name, "us", best.pop("ours"), min(best.values()), peer_name, details={"backend": backend}
    )


def run(arguments: list[str]) -> Result:
    """The rows whose names hold one of the words in `arguments`, or all."""
    sdk = peers.sdk()
    ours = peers.program("host_ours", [HERE / "ours.c"], [sdk])
    aws_lc = [peers.program("host_aws_lc", [HERE / "aws_lc.c"], [peers.aws_lc()])]
    libsecp256k1 = [
        peers.program(f"host_secp{level}", [HERE / "libsecp256k1.c"], [peers.secp256k1(level), sdk])
        for level in ("-O2", "-O3")
    ]

    def native(
        peer: str, programs: list[Path], data: bytes, is_right: Callable[[bytes], bool], name: str
    ) -> Row:
        first, *others = (partial(_program, path, name, data) for path in (ours, *programs))
        return _row(name, first, peer, list(others), is_right)

    def valid_p256(result: bytes) -> bool:
        return ecdsa.verify("p256", ecdsa.public_key("p256", KEY), DIGEST, result[:64])

    signed = {curve: ecdsa.sign_recoverable(curve, KEY, DIGEST) for curve in ecdsa.CURVES}
    python_ours = partial(_python, lambda tx: ethereum.sign_transaction(tx, KEY), 100)
    python_peer = partial(_python, _eth_account(), 10)
    same_transaction, accepted = python_peer()[1].__eq__, b"\x01".__eq__
    secp_name, aws_name = "libsecp256k1 0.8.0", f"AWS-LC of {' '.join(peers.AWS_LC_CRATE)}"
    geth_name, account_name = f"go-ethereum {GETH_VERSION}", "eth-account with coincurve"
    k1, is_signer = signed["secp256k1"], ecdsa.public_key("secp256k1", KEY).__eq__
    rows: dict[str, Callable[[str], Row]] = {
        "secp256k1_sign": partial(native, secp_name, libsecp256k1, b"", k1.__eq__),
        "p256_sign": partial(native, aws_name, aws_lc, b"", valid_p256),
        "eip1559_transaction": lambda name: native(
            geth_name, [_geth()], CALL_DATA, same_transaction, name
        ),
        "python_transaction": lambda name: _row(
            name, python_ours, account_name, [python_peer], same_transaction
        ),
        "secp256k1_verify": partial(native, secp_name, libsecp256k1, k1, accepted),
        "secp256k1_recover": partial(native, secp_name, libsecp256k1, k1, is_signer),
        "p256_verify": partial(native, aws_name, aws_lc, signed["p256"], accepted),
        "python_verify": _python_verify_row,
    }
    names = [name for name in rows if any(word in name for word in arguments or [""])]
    if not names:
        raise InputError(f"no row matches {' '.join(arguments)}; leave the words out to see all")
    with one_core():
        return Result([rows[name](name) for name in names])
