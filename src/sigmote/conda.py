"""Programs from conda-forge, without conda."""

import asyncio
import tempfile
from importlib.util import find_spec
from pathlib import Path

from sigmote.errors import SigmoteError


def install(prefix: Path, *specs: str) -> None:
    """Install packages such as "kubo ==0.40.1", and what they need, under `prefix`."""
    if find_spec("rattler") is None:
        raise SigmoteError(f"fetching {specs[0]} needs py-rattler; run `pip install py-rattler`")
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
