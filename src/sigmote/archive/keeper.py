"""Looks after an archive's file: opens it, has it brought up to date, and mends it."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from sigmote.archive import cache, footing, manifest, mending
from sigmote.archive.manifest import Manifest
from sigmote.archive.store import Damage, Store, Unusable, locked
from sigmote.archive.update import Choose, Progress, Update
from sigmote.errors import InputError, SigmoteError
from sigmote.ledgers.base import Basis, Deployment
from sigmote.ledgers.reader import Passing, Reader
from sigmote.transport.web import Unreachable

_log = logging.getLogger(__name__)


def _described(deployment: Deployment) -> str:
    chain = f" on chain {deployment.chain_id}" if deployment.chain_id else ""
    return f"the {deployment.ledger} registry {deployment.contract}{chain}"


@dataclass
class Keeper:
    store: Store
    kept: bool
    """Whether the user named the file. Else it is the cache's."""
    progress: Progress
    ledger: Reader | None = None
    deployment: Deployment | None = None
    choose: Choose | None = None
    secret: bytes = field(default_factory=cache.secret, repr=False)
    pin: ExitStack = field(default_factory=ExitStack)

    def read(self) -> tuple[Manifest, Basis]:
        """Without a node."""
        try:
            state, is_ours = manifest.load(self.store, self.secret)
            if state and not is_ours:
                mending.check_batches(self.store, state, self.progress)
        except Damage as damage:
            raise self.damaged(damage) from None
        if not (state and state.block and state.settled):
            raise SigmoteError(
                f"the archive {self.store.path} is new, or its last update was cut short",
                "run the command once without `offline=`",
            )
        vouched = is_ours and state.vouched
        return state, Basis(state.block, (), (), state.snapshot.complete, True, vouched)

    def damaged(self, damage: Damage) -> SigmoteError:
        return SigmoteError(
            f"the archive {self.store.path} is damaged: {damage}",
            "restore a copy, or run the command without `offline=` to mend it from a node",
        )

    def update(self, damage: Damage | None = None) -> tuple[Manifest, Basis]:
        """`damage` is what a reader of the file has met."""
        waiting = partial(self.progress, "Waiting for another run to update the archive", None)
        with locked(self.store.path, waiting):
            self.store = self._reopened()
            state = None
            try:
                state, is_ours = self._load()
                if not is_ours:
                    foreign, state = state, None
                    return self._adopt(foreign)
                if damage:
                    mending.check_hashes(self.store, state)
                return state, self._run(self.store, state)
            except Damage as found:
                self.store.close()  # `state` may have run ahead of the file.
                return self._mend(found, sealed=state is not None)
            except BaseException:
                self.store.close()
                raise

    def _reopened(self) -> Store:
        """Another process may have replaced or removed the file."""
        self.store.close()
        return Store(self.store.path, create=True, durable=self.kept)

    def _fresh(self) -> Manifest:
        assert self.ledger and self.deployment
        return Manifest(self.deployment, self.ledger.curve)

    def _load(self) -> tuple[Manifest, bool]:
        state, is_ours = manifest.load(self.store, self.secret)
        state, wanted = state or self._fresh(), self._fresh().deployment
        found = state.deployment
        if not (found.origin and wanted.origin):  # Its blocks will tell.
            found = replace(found, origin=wanted.origin)
        if replace(found, ledger=wanted.ledger) == wanted:
            return state, is_ours
        if not self.kept:
            raise Damage("it is of another registry")
        if replace(found, ledger=wanted.ledger, origin=wanted.origin) == wanted:
            raise SigmoteError(
                f"the archive {self.store.path} is of an earlier registry at {found.contract}: the "
                "chain was started afresh or rolled back",
                "name another file, or read this one with `offline=`",
            )
        raise InputError(
            f"the archive {self.store.path} is of {_described(found)}, not of {_described(wanted)}",
            "name another file, or read this one with `offline=`",
        )

    def _run(self, store: Store, state: Manifest, spare: Store | None = None) -> Basis:
        assert self.ledger
        with suppress(SigmoteError):  # Whether the last block still stands is found anew.
            self.pin.close()
        name, progress = str(self.store.path), self.progress
        update = Update(self.ledger, store, state, self.secret, name, self.choose, progress, spare)
        return update.run(self.pin)

    def _adopt(self, state: Manifest) -> tuple[Manifest, Basis]:
        """Only a node can confirm another user's archive, and only by sending it all again."""
        assert self.ledger
        if not self.kept:
            return self._rebuild(None)
        base = footing.find(self.ledger, state, str(self.store.path))
        if base.shorter and state.block and self.ledger.block(state.block.number) is None:
            raise footing.behind(state.block, str(self.store.path))
        try:
            return self._rebuild(None, base.block.number if base.block else -1)
        except (Unreachable, Unusable, Passing):
            raise
        except SigmoteError:  # Each kind of node has its own way to say that it is pruned.
            mending.check_batches(self.store, state, self.progress)
        state.vouched = False
        basis = self._run(self.store, state)
        manifest.save(self.store, state, self.secret)
        return state, basis

    def _mend(self, damage: Damage, sealed: bool) -> tuple[Manifest, Basis]:
        path = self.store.path
        try:
            state = manifest.load(self.store, self.secret)[0] if sealed else None
        except Damage:
            state = None
        try:
            done = self._rebuild(state, aside=self.kept)
        except Unusable:
            raise
        except SigmoteError as error:
            raise SigmoteError(
                f"the archive {path} is damaged ({damage}) and cannot be mended: {error.cause}",
                error.remedy,
            ) from None
        aside = f" The damaged file is now {path}.damaged." if self.kept else ""
        _log.warning("The archive %s was damaged (%s), and is mended.%s", path, damage, aside)
        return done

    def _rebuild(
        self, sound: Manifest | None, evidence_to: int = -1, aside: bool = False
    ) -> tuple[Manifest, Basis]:
        """In a new file, which takes the old one's place only once it is whole."""
        old, path = self.store, self.store.path.resolve()
        draft = path.with_name(f".{path.name[:200]}.new")
        drafts = draft, draft.with_name(f"{draft.name}-journal")
        try:
            _remove(drafts)
            with closing(Store(draft, create=True, durable=self.kept)) as new:
                state = mending.salvage(old, new, sound) if sound else self._fresh()
                mending.copy_evidence(old, new, 2**63 - 1 if sound else evidence_to)
                basis = self._run(new, state, spare=old)
                manifest.save(new, state, self.secret)
            old.close()
            if aside:
                path.replace(f"{path}.damaged")
            _remove([Path(f"{path}-journal")])
            draft.replace(path)
        except OSError as error:
            raise Unusable(path, error) from None
        finally:
            _remove(drafts)
        return state, basis


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
