"""From the values of settings to what reaches a ledger."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sigmote._core import textfile
from sigmote.errors import InputError
from sigmote.ledgers import LEDGERS, Settings
from sigmote.ledgers.base import PATHS
from sigmote.settings import known


def settings(
    values: Mapping[str, Any], stored_options: bool, authorization: str | None = None
) -> Settings:
    """A deployment leaves an earlier ledger's options in the file, so stored ones may be any's."""
    name = (values.get("ledger") or "").strip().lower() or Settings.ledger
    if values.get("relay") and name in LEDGERS and LEDGERS[name] != LEDGERS["ethereum"]:
        raise InputError(f"there is no relay for {name}", "leave `relay=` out")
    paths: dict[str, Any] = {n: values[n] for n in PATHS if isinstance(values.get(n), Path)}
    return Settings(
        ledger=name,
        rpc=tuple(url.strip() for url in values.get("rpc") or ()),
        chain_id=values.get("chain_id"),
        contract=values.get("contract"),
        authorization=_authorization(authorization, values.get("authorization_file")),
        options=dict(_option(each, name, stored_options) for each in values.get("option") or ()),
        relay=tuple(url.strip() for url in values.get("relay") or ()),
        allow_http=tuple(values.get("allow_http") or ()),
        **paths,
    )


def _option(pair: str, ledger: str, stored: bool) -> tuple[str, str]:
    from sigmote.fabric.profile import OPTIONS

    options: dict[str, Iterable[str]] = {"fabric": OPTIONS, "sawtooth": ("batcher_key",)}
    owners = {name: owner for owner, names in options.items() for name in names}
    name, equals, value = pair.partition("=")
    if (name := name.strip().replace("-", "_")) not in owners:
        near = known.nearest(name, options.get(ledger, owners))
        raise InputError(
            f"there is no `option=` {name[:40]!r}", f"the nearest is {near}, of {owners[near]}"
        )
    if owners[name] != ledger and not stored:
        raise InputError(f"`option=` {name} is for {owners[name]}, not {ledger}", "leave it out")
    if not equals:
        raise InputError(f"`option=` {pair!r} has no value", "write NAME=VALUE")
    return name, value.strip()


def _authorization(value: str | None, path: Path | None) -> str | None:
    if value is None:
        value = textfile.read(path, 1 << 14) if path else os.getenv("SIGMOTE_AUTHORIZATION", "")
    value = value.strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError("the authorization must be one line of ASCII, such as: Bearer TOKEN")
    return value or None


def outbox_path(outbox: Path | None, key: Path | None) -> Path:
    if outbox:
        return outbox
    if key is None:
        raise InputError("no outbox was named", "pass its file, or the `key=` that it lies beside")
    return key.with_suffix(".outbox")
