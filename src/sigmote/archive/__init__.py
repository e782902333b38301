"""A local copy of what a ledger holds for one registry. See docs/operate/archive.md."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from sigmote.archive import cache
from sigmote.archive.keeper import Keeper
from sigmote.archive.period import Period
from sigmote.archive.reading import Archive, Extent
from sigmote.archive.store import Store, check_kind
from sigmote.archive.update import Choose, Progress, silent
from sigmote.archive.views import Slice
from sigmote.errors import InputError
from sigmote.ledgers.base import Ledger, Settings
from sigmote.ledgers.reader import Reader

__all__ = ["Archive", "Extent", "Period", "Slice", "offline", "opened"]


@contextmanager
def opened(
    ledger: Ledger,
    path: Path | None = None,
    choose: Choose | None = None,
    progress: Progress | None = None,
) -> Iterator[Archive]:
    """Brought up to date, with `ledger` pinned at its block. At the end it is an error if the
    ledger has undone that block.

    Without `path` it is the cache's, which fetches only the devices that `choose` names.
    """
    assert isinstance(ledger, Reader)
    if kept := path is not None:
        check_kind(path)
    deployment = ledger.deployment()
    with ExitStack() as stack:
        if path is None and cache.is_usable():
            path = cache.path_of(deployment)
        elif path is None:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "archive"
        store = Store(path, create=False)
        choose = None if kept else choose
        keeper = Keeper(store, kept, progress or silent, ledger, deployment, choose)
        stack.callback(ledger.resume, None)
        stack.callback(lambda: keeper.store.close())
        stack.enter_context(keeper.pin)
        archive = Archive(keeper, ledger.settings, *keeper.update())
        if not kept:
            cache.touch(deployment)
        yield archive


@contextmanager
def offline(
    settings: Settings, path: Path | None = None, progress: Progress | None = None
) -> Iterator[Archive]:
    """As it stands, without a node. Without `path` it is the cache's for `settings`; with one,
    `settings` need name no registry."""
    if kept := path is not None:
        check_kind(path)
        if not path.exists():
            raise InputError(f"there is no archive {path}", "correct `archive=`")
    path = path or _cached(settings)
    store = Store(path, create=False)
    try:
        keeper = Keeper(store, kept, progress or silent)
        state, basis = keeper.read()
        found = state.deployment
        other_chain = settings.chain_id and found.chain_id not in (None, settings.chain_id)
        if other_chain or cache.digits(found.contract) != cache.digits(
            settings.contract or found.contract
        ):
            chain = f" on chain {found.chain_id}" if found.chain_id else ""
            raise InputError(
                f"the archive {path} is of the registry {found.contract}{chain}",
                "correct `archive=`, or leave out `contract=` and `chain_id=`",
            )
        settings = replace(
            settings, ledger=found.ledger, chain_id=found.chain_id, contract=found.contract, rpc=()
        )
        yield Archive(keeper, settings, state, basis)
    finally:
        store.close()


def _cached(settings: Settings) -> Path:
    if not settings.contract:
        raise InputError("`offline=` needs an archive", "give `archive=FILE`, or `contract=`")
    if not (found := cache.at_address(settings)):
        raise InputError(
            f"the cache has no archive of the registry {settings.contract}",
            "give `archive=FILE`, or run the command once without `offline=`",
        )
    if len({path.name.split("-")[2] for path in found}) > 1:
        raise InputError("the cache has that registry on several chains", "give `chain_id=`")
    return found[0]
