"""Programs from conda-forge, without conda."""

import asyncio
import tempfile
from pathlib import Path

from sigmote._core import extras
from sigmote.errors import SigmoteError


def install(prefix: Path, *specs: str, extra: str = "ipfs") -> None:
    """Install packages such as "kubo ==0.40.1", and what they need, under `prefix`.

    `extra` is the one to ask for if the installer is missing.
    """
    extras.require(extra, f"fetching {specs[0].split()[0]}")
    try:
        with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
            asyncio.run(_install(prefix, specs, Path(downloads)))
    except Exception as error:  # rattler's errors share no base class
        raise SigmoteError(f"cannot fetch {specs[0]}: {error}; check the network") from None


async def _install(prefix: Path, specs: tuple[str, ...], downloads: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)
