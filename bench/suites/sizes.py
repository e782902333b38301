"""Code size on a Cortex-M4: each part of the SDK, and the whole client against its budget."""

from collections.abc import Sequence

import budget
from emulator import CORTEX_M4, link, sdk
from harness import ROOT, Result, Row
from sigmote._core import toolchain

PARTS = {
    "hex": ["codec/hex.c"],
    "json": ["codec/json_*.c"],
    "protobuf": ["codec/protobuf_*.c"],
    "rlp": ["codec/rlp.c"],
    "abi": ["codec/abi"],
    "aes": ["crypto/aes"],
    "outbox": ["store"],
    "client": ["client/client*.c", "client/form.c", "client/gather.c"],
    "frames": ["frames", "net/coap.c"],
    "http": ["net/http*.c", "net/text.c", "net/url.c"],
    "grpc": ["net/grpc"],
    "ethereum_transactions": ["ledger/ethereum/tx*.c", "ledger/ethereum/signature.c"],
    "eip712": ["ledger/ethereum/eip712*.c"],
    "fabric": ["ledger/fabric"],
    "sawtooth": ["ledger/sawtooth"],
    "ipfs": ["ledger/ipfs"],
}
HASHES = ("sha256", "sha512", "keccak256", "keccak_r40c160_80", "photon_80", "photon_256")


def _whole_objects(patterns: Sequence[str]) -> int:
    source = ROOT / "sdk/src"
    layers = [str(path.relative_to(source)) for each in patterns for path in source.glob(each)]
    table = toolchain.run(["arm-none-eabi-size", "-t", *sdk(CORTEX_M4, "tiny", layers=layers)])
    return int(table.splitlines()[-1].split()[0])


def _linked_hash(name: str) -> int:
    objects = sdk(CORTEX_M4, "tiny", layers=("base", "crypto/hash"), flags=["-DSIGMOTE_PORTABLE"])
    entries = [f"sigmote_hash_{each}" for each in ("init", "update", "final", name)]
    return link(CORTEX_M4, entries, objects).flash


def _whole(name: str, size: budget.Budget) -> Row:
    ram = {"static_ram": size.static_ram, "stack": size.stack, "ram": size.static_ram + size.stack}
    return Row(name, "bytes of flash", size.flash, details=ram)


def run(arguments: list[str]) -> Result:
    rows = [Row(f"code_{name}", "bytes", _whole_objects(files)) for name, files in PARTS.items()]
    rows += [Row(f"code_{name}", "bytes", _linked_hash(name)) for name in HASHES]
    rows += [_whole(f"client_{each}", budget.measure(each)) for each in ("tiny", "balanced")]
    return Result([*rows, _whole("frames_m0", budget.measure_frames())])
