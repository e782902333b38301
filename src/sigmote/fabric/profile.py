"""The file that describes a Fabric network to its clients.

docs/operate/fabric.md has the format.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sigmote._core import textfile
from sigmote.errors import InputError

VERSION = 1
MAX_BYTES = 64 * 1024
MAX_NODES = 16

OPTIONS = ("channel", "chaincode", "msp_id", "certificates", "reader_key", "authority")
_NODE_TEXTS = ("url", "tls_ca", "server_name")


@dataclass(frozen=True)
class Node:
    url: str
    tls_ca: Path | None = None
    server_name: str | None = None


@dataclass(frozen=True)
class Profile:
    channel: str
    chaincode: str
    msp_id: str
    certificates: Path
    """A PEM file, or a folder of them, in which each key's certificate is looked for."""
    peers: tuple[Node, ...]
    orderers: tuple[Node, ...] = ()
    """With none, the peers' Gateway service is used."""
    endorsers: int = 0
    reader_key: Path | None = None
    authority: Path | None = None
    """A development network's CA, which certifies any key that has no certificate yet."""


def load(place: str | Path, overrides: Mapping[str, str] | None = None) -> Profile:
    """Paths in the file count from its folder; those in `overrides`, from the current one."""
    if url := re.fullmatch(r"file://(?:localhost)?(/.*)", str(place)):
        place = unquote(url[1])
    elif "://" in str(place):
        raise InputError(
            "for Fabric, `rpc=` names a profile file, not a node; `chains.start(ledger=fabric)` "
            "writes one, and docs/operate/fabric.md describes it"
        )
    path = Path(place)
    if not path.is_file():
        raise InputError(f"there is no Fabric profile {path}; start the network, or correct `rpc=`")
    text = textfile.read(path, MAX_BYTES)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}; correct that line") from None
    try:
        return _build(table, path.absolute().parent, overrides or {})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _build(table: dict[str, Any], folder: Path, overrides: Mapping[str, str]) -> Profile:
    if table.pop("version", VERSION) != VERSION:
        raise InputError(
            f"its version is not the number {VERSION}; correct it, or use a newer sigmote"
        )
    peers, orderers = (_nodes(table.pop(kind, []), kind, folder) for kind in ("peers", "orderers"))
    if not peers:
        raise InputError("it lists no peer; add a [[peers]] table with a url")
    endorsers = table.pop("endorsers", len(peers))
    if type(endorsers) is not int or not 1 <= endorsers <= len(peers):
        raise InputError(f"endorsers must be a number from 1 to {len(peers)}; correct it")
    texts = table | dict(overrides)
    _check(texts, OPTIONS, required=("channel", "msp_id", "certificates"))

    def path_of(name: str) -> Path:
        return (Path.cwd() if name in overrides else folder) / texts[name]

    return Profile(
        texts["channel"],
        texts.get("chaincode", "sigmote"),
        texts["msp_id"],
        path_of("certificates"),
        peers,
        orderers,
        endorsers,
        path_of("reader_key") if "reader_key" in texts else None,
        path_of("authority") if "authority" in texts else None,
    )


def _nodes(tables: object, kind: str, folder: Path) -> tuple[Node, ...]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{kind} is not a list of tables; write [[{kind}]] above each")
    if len(tables) > MAX_NODES:
        raise InputError(f"it lists {len(tables)} {kind}; keep {MAX_NODES} at most")
    return tuple(_node(table, folder) for table in tables)


def _node(table: dict[str, Any], folder: Path) -> Node:
    _check(table, _NODE_TEXTS, required=("url",))
    scheme, separator, rest = table["url"].strip().partition("://")
    scheme = {"grpc": "http", "grpcs": "https"}.get(scheme, scheme)
    return Node(
        f"{scheme}://{rest}" if separator else f"https://{scheme}",
        folder / table["tls_ca"] if "tls_ca" in table else None,
        table.get("server_name"),
    )


def _check(table: dict[str, Any], known: tuple[str, ...], required: tuple[str, ...]) -> None:
    for name, value in table.items():
        if name not in known:
            raise InputError(f"{name!r} is no setting here; choose from {', '.join(known)}")
        if not (isinstance(value, str) and value and value.isprintable()):
            raise InputError(f"{name} must be one line of text, in quotes; correct it")
    for name in required:
        if name not in table:
            raise InputError(f"{name} is missing; add it")
