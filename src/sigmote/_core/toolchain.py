"""Heavy tools, built once from the package registries and kept in the user's cache."""

import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from sigmote.errors import SigmoteError

_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    if chosen := os.environ.get("SIGMOTE_CACHE"):
        return Path(chosen).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("sigmote")


def digest(files: Iterable[Path], *texts: str) -> str:
    """For the name of what is `cached` from these files and settings."""
    import hashlib

    whole = hashlib.sha256("\0".join(texts).encode())
    for file in sorted(files):
        whole.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
    return whole.hexdigest()[:12]


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The folder that `build` has filled. `name` holds the version, as in "geth-1.17.10"."""
    folder = cache_folder() / name
    done = folder / ".done"
    if done.exists():
        return folder
    from filelock import FileLock

    with FileLock(folder.parent / f"{name}.lock"):
        if not done.exists():
            _log.warning("Building %s in %s; this happens once.", name, folder)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            done.touch()
    return folder


def require(program: str, remedy: str) -> str:
    if found := shutil.which(program):
        return found
    raise SigmoteError(f"{program} is not installed; {remedy}")


def run(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> str:
    """Run one build step and return its standard output."""
    result = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    if result.returncode != 0:
        words = " ".join(map(str, command))
        raise SigmoteError(f"`{words}` failed:\n{(result.stdout + result.stderr)[-4000:]}")
    return result.stdout


def install_packages(folder: Path, versions: Mapping[str, str]) -> None:
    """Put exactly these Python packages in `folder`, for PYTHONPATH."""
    uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
    installer = [sys.executable, "-m", "pip", "install"]
    if uv:
        installer = [uv, "pip", "install", "--python", sys.executable, "--compile-bytecode"]
    pins = [f"{name}=={version}" for name, version in versions.items()]
    run([*installer, "--no-deps", "--target", folder, *pins], folder)
