"""Where archives live unless one is named, and the secret that seals all of a user's."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from sigmote._core.homes import HOMES
from sigmote._core.toolchain import cache_folder
from sigmote.archive.store import VERSION, locked
from sigmote.errors import SigmoteError
from sigmote.ledgers.base import Deployment, Settings

_SECRET_SIZE = 32
_KEPT = 4
_KEPT_S = 86400


def folder() -> Path:
    chosen = os.environ.get("SIGMOTE_ARCHIVE_CACHE")
    return Path(chosen).absolute() if chosen else cache_folder() / "archives"


def is_usable() -> bool:
    with suppress(OSError):
        folder().mkdir(0o700, parents=True, exist_ok=True)
    return os.access(folder(), os.W_OK | os.X_OK)


def secret() -> bytes:
    """Where none can be kept, it lasts for one run, and each run checks an archive anew."""
    path, new = folder() / "secret", secrets.token_bytes(_SECRET_SIZE)
    with suppress(OSError):
        if len(found := path.read_bytes()) == _SECRET_SIZE:
            return found
    with suppress(OSError, SigmoteError):
        if is_usable():
            with locked(path):
                if path.exists() and len(found := path.read_bytes()) == _SECRET_SIZE:
                    return found
                path.touch(0o600)
                path.write_bytes(new)
    return new


def kind(ledger: str) -> str:
    """The ledgers that one class serves count as one."""
    home = HOMES.get(ledger)
    return next((name for name, each in HOMES.items() if home and each.ledger == home.ledger), "")


def digits(contract: str) -> str:
    return contract.strip().lower().removeprefix("0x")


def path_of(deployment: Deployment) -> Path:
    if not deployment.origin and (found := at_address(deployment)):
        return found[0]  # The node may have dropped the block that would tell.
    address = f"{kind(deployment.ledger)}-{digits(deployment.contract)}-{deployment.chain_id or 0}"
    return folder() / f"{address}-{digits(deployment.origin)[:24] or 0}.v{VERSION}"


def at_address(settings: Settings | Deployment) -> list[Path]:
    """Of each deployment that has been there, the one last used first."""
    wanted = [kind(settings.ledger), digits(settings.contract or "")]
    wanted += [str(settings.chain_id)] if settings.chain_id and wanted[0] == "ethereum" else []
    used = {}
    for path in folder().glob(f"*.v{VERSION}"):
        with suppress(OSError):
            if path.name.split("-")[: len(wanted)] == wanted:
                used[path] = path.stat().st_mtime_ns
    return sorted(used, key=used.__getitem__, reverse=True)


def touch(deployment: Deployment) -> None:
    """Marks its archive as the last used, and removes those of development chains long gone."""
    with suppress(OSError):
        os.utime(path_of(deployment), ns=(time.time_ns(),) * 2)
        for path in at_address(deployment)[_KEPT:]:
            if path.stat().st_mtime < time.time() - _KEPT_S:
                path.unlink()
