"""Walks a ledger: each block against the one before it, under the configuration of its day."""

from collections.abc import Callable, Iterable
from typing import Self

from sigmote import ecdsa
from sigmote._core.native import CData, check, lib, text
from sigmote.errors import InputError
from sigmote.fabric.verify import runs
from sigmote.fabric.verify.config import Config
from sigmote.fabric.verify.engine import Engine
from sigmote.fabric.verify.judge import MAX_NAME, Judge, raw, verify_on, words
from sigmote.fabric.verify.lifecycle import Chaincodes
from sigmote.fabric.verify.native import Run, code_name
from sigmote.fabric.verify.report import MAX_REASON, Finding, Report
from sigmote.fabric.verify.sources import Block
from sigmote.fabric.verify.state import State

Fault = tuple[str, str]
"""A block's code and reason."""

_MAY_HAVE_COMMITTED = (lib.SIGMOTE_TX_VALID, lib.SIGMOTE_TX_NOT_VALIDATED)


class Checker:
    """`trust` is the hash that the first block must have. `state` is that of an earlier check,
    whose last block may come again. Checkers that share a `verifier` share its tables."""

    def __init__(
        self,
        *,
        trust: bytes | None = None,
        state: State | None = None,
        engine: Engine | None = None,
        verifier: CData = None,
        threads: int | None = None,
    ) -> None:
        self._trust, self._engine = trust, engine
        self._threads = threads or lib.sigmote_verifier_defaults().threads
        self._verifier = verifier or ecdsa.new_verifier("p256", self._threads)
        self._judge: Judge | None = None
        self._is_resuming = state is not None
        self.report = state.report if state else Report()
        self._chaincodes = state.chaincodes if state else Chaincodes()
        if state:
            if trust and trust.hex() != self.report.first_hash:
                raise InputError(
                    f"the saved check began at the hash {self.report.first_hash}, not at the "
                    "trusted one; correct `trust=`, or start again with another state file"
                )
            self.report.pinned |= bool(trust)
            self._adopt(Config(state.config))

    @property
    def state(self) -> State | None:
        """Whole only between runs."""
        if self._judge is None:
            return None
        return State(self.report, self._judge.config.envelope, self._chaincodes)

    def check(
        self, blocks: Iterable[Block], after_run: Callable[[], None] = lambda: None
    ) -> Report:
        for run in runs.hashed(blocks, self._threads):
            first, count = 0, run.c.block_count
            if count and self._is_resuming:
                first = self._rejoin(run.c.blocks[0])
            elif count and self._judge is None:
                if not self._begin(run):
                    return self.report
                first = 1
            for index in range(first, count):
                if run.c.blocks[index].changes_rules or index + 1 == count:
                    self._stretch(run.c, first, index + 1)
                    first = index + 1
            after_run()
        if self._is_resuming:
            raise InputError(
                f"the saved check ended at block {self.report.last_block}, which these blocks do "
                "not reach; give later blocks, or start again with another state file"
            )
        if not self.report.blocks:
            raise InputError("there are no blocks here; check the files, and `first=`")
        return self.report

    def _adopt(self, config: Config) -> None:
        judge = Judge(self.report.channel, config, self._chaincodes)
        self.close()
        self._judge = judge
        if not config.has_lifecycle:
            self._chaincodes.gap = "it may have been defined under the lifecycle of Fabric 1"

    def _rejoin(self, block: CData) -> int:
        """How many blocks to pass over."""
        report, self._is_resuming = self.report, False
        is_repeat = block.number == report.last_block
        link = bytes(block.hash) if is_repeat else raw(block.previous_hash)
        if link.hex() != report.last_hash:
            raise InputError(
                f"block {block.number} does not continue the saved check, which ended at block "
                f"{report.last_block}; give the same ledger, or start again with another state file"
            )
        return int(is_repeat)

    def _settle(self, run: CData, first: int, end: int) -> Judge:
        assert self._judge
        self._judge.step(lib.sigmote_block_identify, run, first, end)
        if self._engine:
            verify_on(self._engine, self._judge, run, first, end)
        else:
            check(lib.sigmote_block_verify(self._verifier, run, first, end), "cannot verify")
        self._judge.step(lib.sigmote_block_decide, run, first, end)
        return self._judge

    def _begin(self, run: Run) -> bool:
        """The first block's configuration is taken on trust. False if nothing can follow it."""
        block, report = run.c.blocks[0], self.report
        report.first_block, report.first_hash = block.number, bytes(block.hash).hex()
        fault: Fault | None = None
        if self._trust and self._trust != bytes(block.hash):
            fault = "UNTRUSTED", f"its hash is {report.first_hash}, not the trusted one"
        elif block.fault:
            fault = "BAD_BLOCK", text(block.fault)
        elif block.number == 0 and block.previous_hash.size:
            fault = "BROKEN_CHAIN", "it is block 0, yet names a block before it"
        if fault:
            self._count(block, fault)
            report.unchecked_transactions += block.transaction_count
            return False
        if not block.is_config:
            raise InputError(
                f"{run.sources[0].place}: block {block.number} holds no configuration, so its "
                "signers are unknown; also give the blocks back to a configuration block "
                "(`peer channel fetch config` gets the latest)"
            )
        tx = run.c.transactions[0]
        report.channel, report.pinned = words(tx.channel), bool(self._trust)
        if block.number:
            self._chaincodes.gap = "it was defined before the first block; start from block 0"
        try:
            self._adopt(Config(raw(tx.data)))
        except InputError as error:
            raise InputError(
                f"the configuration in block {block.number} cannot be used: {error}; "
                "start from another configuration block"
            ) from None
        judge = self._settle(run.c, 0, 1)
        fault = self._anchor_fault(judge, run.c, block)
        states = (run.c.signatures[i].state for i in range(block.end_signature))
        block.checked_signatures = sum(state == lib.SIGMOTE_SIGNATURE_GOOD for state in states)
        self._count(block, fault)
        report.valid += not fault
        report.unchecked_transactions += bool(fault)
        return True

    def _anchor_fault(self, judge: Judge, run: CData, block: CData) -> Fault | None:
        """Its orderers answered to the configuration before it, which is not at hand."""
        states = {run.signatures[i].state for i in range(block.signature_count)}
        all_hold = states == {lib.SIGMOTE_SIGNATURE_GOOD}
        if (block.number == 0 and not states) or (self._trust and all_hold):
            return None
        fault = self._ordering_fault(judge, run, block)
        if fault and all_hold:
            return fault[0], f"{fault[1]}; if this block changed the orderers, pin it with `trust=`"
        return fault

    @staticmethod
    def _ordering_fault(judge: Judge, run: CData, block: CData) -> Fault | None:
        if block.ordered == lib.SIGMOTE_BLOCK_MET and block.signatures_hold:
            return None
        signers = judge.signers(run, block.first_signature, block.signature_count)
        if not block.signatures_hold:
            return "BAD_ORDERER_SIGNATURE", f"an orderer's signature is bad ({signers})"
        if block.ordered == lib.SIGMOTE_BLOCK_UNMET:
            return "BAD_ORDERER_SIGNATURE", f"the policy for blocks is not met ({signers})"
        return "UNCHECKED", f"the orderers' signatures are not checked ({signers})"

    def _block_fault(self, judge: Judge, run: CData, block: CData) -> Fault | None:
        last = self.report.last_block
        if block.number != last + 1:
            return "BROKEN_CHAIN", f"it follows block {last}, so blocks are missing or repeated"
        if raw(block.previous_hash).hex() != self.report.last_hash:
            return "BROKEN_CHAIN", f"its previous hash is not the hash of block {last}"
        if block.fault:
            return "BAD_BLOCK", text(block.fault)
        return self._ordering_fault(judge, run, block)

    def _count(self, block: CData, fault: Fault | None) -> None:
        report = self.report
        report.last_block, report.last_hash = block.number, bytes(block.hash).hex()
        report.blocks += 1
        report.transactions += block.transaction_count
        report.signatures += block.checked_signatures
        if fault:
            report.add(Finding(block.number, None, None, fault[0], fault[1][:MAX_REASON]))

    def _stretch(self, run: CData, first: int, end: int) -> None:
        """Blocks under the same rules, which only the last may change."""
        judge = self._settle(run, first, end)
        for block in (run.blocks[index] for index in range(first, end)):
            fault = self._block_fault(judge, run, block)
            self._count(block, fault)
            if fault:
                self.report.unchecked_transactions += block.valid_count
            else:
                self.report.valid += block.valid_count
            if block.valid_count < block.transaction_count:
                self._list(judge, run, block)
            # A block after a gap or a bad header is named, but its own signatures may hold.
            is_ordered = block.ordered != lib.SIGMOTE_BLOCK_UNMET and not block.fault
            if block.is_config and is_ordered:
                self._reconfigure(judge, run.transactions[block.first_transaction], block, fault)
            elif block.changes_rules and not block.is_config:
                self._define(run, block, is_ordered)
                judge.forget_policies()

    def _list(self, judge: Judge, run: CData, block: CData) -> None:
        for index in range(block.transaction_count):
            tx = run.transactions[block.first_transaction + index]
            if tx.code != lib.SIGMOTE_TX_VALID:
                self._add(block, index, tx, tx.code, judge.explain(run, tx))

    def _add(self, block: CData, index: int, tx: CData, code: int, reason: str) -> None:
        flag = None if tx.peer_flag == lib.SIGMOTE_TX_NOT_VALIDATED else code_name(tx.peer_flag)
        name = words(tx.id)[:MAX_NAME]
        self.report.add(
            Finding(block.number, index, name, code_name(code), reason[:MAX_REASON], flag)
        )

    def _reconfigure(self, judge: Judge, tx: CData, block: CData, fault: Fault | None) -> None:
        if tx.code not in (
            lib.SIGMOTE_TX_VALID,
            lib.SIGMOTE_TX_UNCHECKED,
            lib.SIGMOTE_TX_FLAG_MISMATCH,
        ):
            return
        try:
            config = Config(raw(tx.data))
            if config.sequence <= judge.config.sequence:
                raise InputError(f"its sequence number does not follow {judge.config.sequence}")
            self._adopt(config)
        except InputError as error:
            if tx.code == lib.SIGMOTE_TX_VALID:
                self.report.valid -= not fault
                self.report.unchecked_transactions -= bool(fault)
                reason = f"its configuration cannot be used: {error}"
                self._add(block, 0, tx, lib.SIGMOTE_TX_INVALID_CONFIG_TRANSACTION, reason)

    def _define(self, run: CData, block: CData, is_ordered: bool) -> None:
        for index in range(block.transaction_count):
            tx = run.transactions[block.first_transaction + index]
            passes = tx.code in (lib.SIGMOTE_TX_VALID, lib.SIGMOTE_TX_UNCHECKED)
            if tx.writes_lifecycle and passes and tx.peer_flag in _MAY_HAVE_COMMITTED:
                is_checked = is_ordered and tx.code == lib.SIGMOTE_TX_VALID
                try:
                    is_flagged = tx.peer_flag == lib.SIGMOTE_TX_VALID
                    self._chaincodes.commit(raw(tx.results), is_checked, is_flagged)
                except InputError:
                    self._chaincodes.lose_track(
                        f"a definition in block {block.number} is unreadable"
                    )

    def close(self) -> None:
        if self._judge:
            self._judge.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
