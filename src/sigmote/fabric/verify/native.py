"""What the C verifier reads and gives: runs of blocks, the rules of policies, and codes."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from sigmote._core.native import CData, check, ffi, lib
from sigmote.errors import InputError
from sigmote.fabric.verify.sources import Block

MAX_RULE_DEPTH: int = lib.SIGMOTE_BLOCK_MAX_RULE_DEPTH

_CODES = ffi.typeof("sigmote_tx_code").elements


def code_name(code: int) -> str:
    return str(_CODES.get(code, f"CODE_{code}")).removeprefix("SIGMOTE_TX_")


def raw(span: CData) -> bytes:
    return bytes(ffi.buffer(span.data, span.size)) if span.size else b""


def words(span: CData) -> str:
    return raw(span).decode(errors="replace")


class Verdict(IntEnum):
    UNMET = lib.SIGMOTE_BLOCK_UNMET
    UNSURE = lib.SIGMOTE_BLOCK_UNSURE
    MET = lib.SIGMOTE_BLOCK_MET


class Signature(IntEnum):
    """What a library has found."""

    GOOD = lib.SIGMOTE_SIGNATURE_GOOD
    WRONG = lib.SIGMOTE_SIGNATURE_WRONG
    HIGH_S = lib.SIGMOTE_SIGNATURE_HIGH_S
    UNCHECKED = lib.SIGMOTE_SIGNATURE_UNCHECKED


class Gate(IntEnum):
    SIGNED_BY = lib.SIGMOTE_RULE_SIGNED_BY
    OUT_OF = lib.SIGMOTE_RULE_OUT_OF
    IMPLICIT = lib.SIGMOTE_RULE_IMPLICIT


class Rule(NamedTuple):
    """A `sigmote_block_rule`."""

    kind: Gate
    value: int
    below: int = 0


class Run:
    def __init__(self) -> None:
        self.c: CData = ffi.gc(ffi.new("sigmote_block_run *"), lib.sigmote_block_run_free)
        self.sources: list[Block] = []
        self.size = 0

    def add(self, block: Block) -> None:
        form = lib.SIGMOTE_BLOCK_STORED if block.stored else lib.SIGMOTE_BLOCK_MESSAGE
        status = lib.sigmote_block_run_add(self.c, block.data, len(block.data), form)
        if status == lib.SIGMOTE_ERR_LIMIT:
            raise InputError(
                f"{block.place}: the block is oversized, with over {lib.SIGMOTE_BLOCK_MAX_SIGNERS} "
                f"orderers' signatures, {lib.SIGMOTE_BLOCK_MAX_KEYS:,} keys, or "
                f"{lib.SIGMOTE_BLOCK_MAX_PARTS:,} transactions, signatures and written chaincodes "
                "together; is the file damaged?"
            )
        if status == lib.SIGMOTE_ERR_MALFORMED:
            raise InputError(
                f"{block.place}: the block is truncated or damaged, or is no Fabric block; "
                "copy or fetch it again"
            )
        check(status, f"cannot read {block.place}")
        self.sources.append(block)
        self.size += len(block.data)

    def fill(self, blocks: Iterator[Block], size: int, transactions: int) -> bool:
        """False once there are no more."""
        lib.sigmote_block_run_clear(self.c)
        self.sources, self.size = [], 0
        for block in blocks:
            self.add(block)
            if self.size >= size or self.c.transaction_count >= transactions:
                return True
        return False

    def hash(self) -> None:
        status = lib.sigmote_block_run_hash(self.c, lib.sigmote_cpu_detect())
        check(status, "cannot hash the blocks")
