"""Writes settings into sigmote.toml, and leaves the rest of the file as its owner wrote it."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from sigmote._core import textfile
from sigmote.cli import output
from sigmote.ledgers import Settings
from sigmote.ledgers.base import PATHS
from sigmote.settings import FORMAT_VERSION, MAX_BYTES, file


def _values(settings: Settings) -> dict[str, Any]:
    values = {
        "ledger": settings.ledger,
        "rpc": list(settings.rpc),
        "chain_id": settings.chain_id,
        "contract": settings.contract,
        "option": [f"{name}={value}" for name, value in settings.options.items()],
        **{name: str(path) for name in PATHS if (path := getattr(settings, name))},
    }
    if any("@" in url or "?" in url for url in settings.rpc):
        output.note("--rpc may hold a secret, so it is not written down; set SIGMOTE_RPC.")
        del values["rpc"]
    return {name: value for name, value in values.items() if value}


def record(settings: Settings) -> Path:
    """A value that is replaced stays on its line as a comment."""
    import tomlkit

    path = file()
    text = textfile.read(path, MAX_BYTES) if path.exists() else f"version = {FORMAT_VERSION}\n"
    document: Any = tomlkit.parse(text.replace("\r\n", "\n"))
    for name, value in _values(settings).items():
        name = next((key for key in document if key.replace("-", "_") == name), name)
        old = document.item(name) if name in document else None
        if old is not None and (isinstance(old, dict) or value in (old.unwrap(), [old.unwrap()])):
            continue
        document[name] = value
        if old is not None:
            was = " ".join(tomlkit.item(old.unwrap()).as_string().split())
            own = old.trivia.comment.partition("# was ")[0].strip()
            document.item(name).comment(f"{own} # was {was}".strip())
    _replace(path.resolve(), tomlkit.dumps(document))
    return path


def _replace(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".sigmote-") as folder:
        draft = Path(folder, path.name)
        draft.write_text(text, encoding="utf-8")
        if path.exists():
            shutil.copymode(path, draft)
        else:
            draft.chmod(0o600)  # A provider's URL may have an access token in its path.
        draft.replace(path)
