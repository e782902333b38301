"""Walks a ledger: each block against the one before it, under the configuration of its day."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, dropwhile
from pathlib import Path
from typing import Self

from sigmote import ecdsa
from sigmote._core.native import CData, lib, text
from sigmote.errors import InputError
from sigmote.fabric.verify import runs
from sigmote.fabric.verify.config import Config
from sigmote.fabric.verify.database import Database
from sigmote.fabric.verify.engine import Engine
from sigmote.fabric.verify.handover import verify_on
from sigmote.fabric.verify.judge import MAX_NAME, Fault, Judge
from sigmote.fabric.verify.lifecycle import Chaincodes
from sigmote.fabric.verify.native import Run, Verdict, code_name, raw, words
from sigmote.fabric.verify.report import BEYOND_A_GAP, MAX_REASON, Finding, Report
from sigmote.fabric.verify.sources import Block, number_of
from sigmote.fabric.verify.state import State, open_file, save
from sigmote.fabric.verify.world import World

_MAY_HAVE_COMMITTED = (lib.SIGMOTE_TX_VALID, lib.SIGMOTE_TX_NO_FLAG)


class Checker:
    """`trust` is the hash that the first block must have. `state` is the file that `save` writes
    and a later check resumes from, with the blocks from `needs_from` on. Checkers that share a
    `verifier` share its tables."""

    def __init__(
        self,
        *,
        trust: bytes | None = None,
        state: Path | None = None,
        engine: Engine | None = None,
        verifier: CData = None,
        threads: int | None = None,
    ) -> None:
        self._trust, self._verify = trust, partial(verify_on, engine) if engine else None
        self._threads = threads or lib.sigmote_verifier_defaults().threads
        self._verifier = verifier or ecdsa.new_verifier("p256", self._threads)
        self._judge: Judge | None = None
        self._is_within_run = False
        self.report, self._chaincodes = Report(), Chaincodes()
        database, self._saved = open_file(state) if state else (Database(), None)
        self._world = World(database)
        self._due: Report | None = None
        """That of an earlier check, whose last block this one has yet to meet."""
        if self._saved and trust and trust.hex() != self._saved.report.first_hash:
            self.close()
            raise InputError(
                f"the saved check began at the hash {self._saved.report.first_hash}, not at the "
                "trusted one; correct `trust=`, or start again with another state file"
            )

    @property
    def needs_from(self) -> int | None:
        """None if there is nothing to resume."""
        if self._saved is None:
            return None
        report = self._saved.report
        return report.first_block if self._saved.lacks_keys else report.last_block

    def save(self) -> None:
        """Call it in `after_run`, or after `check`. A run that was cut short is not saved."""
        world = self._world
        if self._judge and world.database.path and not (self._due or self._is_within_run):
            world.flush()
            progress = self.report, self._judge.config.envelope, self._chaincodes
            save(world.database, State(*progress, world.c.is_whole, world.c.has_key_policies))

    def check(
        self, blocks: Iterable[Block], after_run: Callable[[], None] = lambda: None
    ) -> Report:
        if saved := self._saved:
            self._saved, blocks = None, self._resume(saved, iter(blocks))
        for run in runs.hashed(blocks, self._threads):
            first, count, self._is_within_run = 0, run.c.block_count, True
            if count and self._due is self.report:
                first = self._rejoin(run.c.blocks[0])
            elif count and self._judge is None:
                if not self._begin(run):
                    return self.report
                first = 1
            for index in range(first, count):
                if run.c.blocks[index].changes_rules or index + 1 == count:
                    self._stretch(run.c, first, index + 1)
                    first = index + 1
            self.report.never_checked = [] if self._world.c.is_whole else list(BEYOND_A_GAP)
            self._is_within_run = False
            after_run()
        if self._due:
            raise InputError(
                f"the saved check ended at block {self._due.last_block}, which these blocks do "
                "not reach; give later blocks, or start again with another state file"
            )
        if not self.report.blocks:
            raise InputError("there are no blocks here; check the files, and `first=`")
        return self.report

    def _resume(self, saved: State, blocks: Iterator[Block]) -> Iterable[Block]:
        """A state without ids and keys is made again, if its blocks are still there."""
        self._due = report = saved.report
        report.pinned |= bool(self._trust)
        if saved.lacks_keys and (first := next(blocks, None)):
            blocks = chain([first], blocks)
            if number_of(first) == report.first_block:
                self._trust = bytes.fromhex(report.first_hash) if report.pinned else None
                return blocks
            blocks = dropwhile(lambda block: number_of(block) < report.last_block, blocks)
        self.report, self._chaincodes = report, saved.chaincodes
        last = report.last_block + 1, bytes.fromhex(report.last_hash)
        self._world.resume(*last, saved.is_whole, saved.has_key_policies)
        self._adopt(Config(saved.config))
        return blocks

    def _adopt(self, config: Config) -> None:
        judge = Judge(self.report.channel, config, self._chaincodes, self._world, self._verifier)
        if self._judge:
            self._judge.close()
        self._judge = judge
        if not config.has_lifecycle:
            self._chaincodes.gap = "it may have been defined under the lifecycle of Fabric 1"

    def _meet(self, due: Report, number: int, link: bytes) -> None:
        if link.hex() != due.last_hash:
            raise InputError(
                f"block {number} does not continue the saved check, which ended at block "
                f"{due.last_block}; give the same ledger, or start again with another state file"
            )
        self._due = None

    def _rejoin(self, block: CData) -> int:
        """How many blocks to pass over."""
        is_repeat = block.number == self.report.last_block
        link = bytes(block.hash) if is_repeat else raw(block.previous_hash)
        self._meet(self.report, block.number, link)
        return int(is_repeat)

    def _settle(self, run: CData, first: int, end: int) -> Judge:
        assert self._judge
        if self._judge.is_full:
            self._adopt(Config(self._judge.config.envelope))
        self._judge.settle(run, first, end, self._verify)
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
        if tx.peer_flag in _MAY_HAVE_COMMITTED:
            report.valid += not fault
            report.unchecked_transactions += bool(fault)
        else:
            reason = "no peer flags a configuration as invalid"
            self._add(block, 0, tx, lib.SIGMOTE_TX_FLAG_MISMATCH, reason)
        return True

    def _anchor_fault(self, judge: Judge, run: CData, block: CData) -> Fault | None:
        """Its orderers answered to the configuration before it, which is not at hand."""
        states = {run.signatures[i].state for i in range(block.signature_count)}
        all_hold = states == {lib.SIGMOTE_SIGNATURE_GOOD}
        if (block.number == 0 and not states) or (self._trust and all_hold):
            return None
        fault = judge.ordering_fault(run, block)
        if fault and all_hold:
            return fault[0], f"{fault[1]}; if this block changed the orderers, pin it with `trust=`"
        return fault

    def _block_fault(self, judge: Judge, run: CData, block: CData) -> Fault | None:
        last = self.report.last_block
        if block.number != last + 1:
            return "BROKEN_CHAIN", f"it follows block {last}, so blocks are missing or repeated"
        if raw(block.previous_hash).hex() != self.report.last_hash:
            return "BROKEN_CHAIN", f"its previous hash is not the hash of block {last}"
        if block.fault:
            return "BAD_BLOCK", text(block.fault)
        return judge.ordering_fault(run, block)

    def _count(self, block: CData, fault: Fault | None) -> None:
        report = self.report
        report.last_block, report.last_hash = block.number, bytes(block.hash).hex()
        if self._due and block.number == self._due.last_block:
            self._meet(self._due, block.number, bytes(block.hash))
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
            # A block after a gap or a bad header is named, but its own signatures may hold.
            is_ordered = block.ordered != Verdict.UNMET and not block.fault
            if block.is_config and is_ordered and self._reconfigure(judge, run, block):
                continue
            if fault:
                self.report.unchecked_transactions += block.valid_count
            else:
                self.report.valid += block.valid_count
            if block.valid_count < block.transaction_count:
                self._list(judge, run, block)
            if block.changes_rules and not block.is_config:
                self._define(run, block, is_ordered)
                judge.forget_policies()

    def _list(self, judge: Judge, run: CData, block: CData) -> None:
        for index in range(block.transaction_count):
            tx = run.transactions[block.first_transaction + index]
            if tx.code != lib.SIGMOTE_TX_VALID:
                self._add(block, index, tx, tx.code, judge.explain(run, tx))

    def _add(self, block: CData, index: int, tx: CData, code: int, reason: str) -> None:
        flag = None if tx.peer_flag == lib.SIGMOTE_TX_NO_FLAG else code_name(tx.peer_flag)
        differs = flag is not None and code not in (tx.peer_flag, lib.SIGMOTE_TX_UNCHECKED)
        name = words(tx.id)[:MAX_NAME]
        self.report.add(
            Finding(block.number, index, name, code_name(code), reason[:MAX_REASON], flag),
            differs and (tx.peer_flag == lib.SIGMOTE_TX_VALID or not tx.is_in_doubt),
        )

    def _reconfigure(self, judge: Judge, run: CData, block: CData) -> bool:
        """Whether it has reported on the transaction."""
        tx = run.transactions[block.first_transaction]
        if tx.took_effect == Verdict.UNMET:
            return False
        try:
            config = Config(raw(tx.data))
            if config.sequence > judge.config.sequence + 1 and not self._world.c.is_whole:
                doubt: str | None = "the configuration before it is missing"
            else:
                doubt = judge.check_change(config)
            self._adopt(config)
        except InputError as error:
            reason = f"its configuration cannot be used: {error}"
            self._add(block, 0, tx, lib.SIGMOTE_TX_INVALID_CONFIG_TRANSACTION, reason)
            return True
        if doubt and tx.code == lib.SIGMOTE_TX_VALID:
            self._add(block, 0, tx, lib.SIGMOTE_TX_UNCHECKED, doubt)
            return True
        return False

    def _define(self, run: CData, block: CData, is_ordered: bool) -> None:
        """Where blocks are missing, the peer's flag tells which definition to expect."""
        is_whole = self._world.c.is_whole
        for index in range(block.transaction_count):
            tx = run.transactions[block.first_transaction + index]
            is_sure = tx.took_effect == Verdict.MET
            is_likely = is_whole or tx.peer_flag in _MAY_HAVE_COMMITTED
            if tx.writes_lifecycle and (
                is_sure or (tx.took_effect == Verdict.UNSURE and is_likely)
            ):
                is_checked = is_ordered and (is_sure or (tx.is_endorsed and not is_whole))
                has_committed = is_sure or tx.peer_flag == lib.SIGMOTE_TX_VALID
                try:
                    self._chaincodes.commit(raw(tx.results), is_checked, has_committed)
                except InputError:
                    self._chaincodes.lose_track(
                        f"a definition in block {block.number} is unreadable"
                    )

    def close(self) -> None:
        if self._judge:
            self._judge.close()
        self._world.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
