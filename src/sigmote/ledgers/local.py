"""What is different when the ledger is a development chain on this machine."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sigmote import chains, keystore
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.ledgers.base import PATHS, Ledger, Paid, Settings
from sigmote.transport import cleartext

_DEVELOPMENT_FUNDS = 5 * 10**18  # anvil's account holds 10,000 ether.


def settings_for(chain: Mapping[str, Any], base: Settings) -> Settings:
    """`base`, turned to the chain that `sigmote.chains.record.describe` describes."""
    own = dict(chain["settings"])
    paths: dict[str, Any] = {name: Path(own.pop(name)) for name in PATHS if name in own}
    return replace(
        base,
        ledger=chain["ledger"],
        rpc=tuple(chain["urls"]),
        chain_id=chain["chain_id"],
        contract=own.pop("contract", base.contract),
        options={**base.options, **own},
        **paths,
    )


def _is_loopback(url: str) -> bool:
    try:
        return cleartext.is_loopback(urlsplit(url if "://" in url else f"//{url}").hostname or "")
    except ValueError:
        return False


def is_local(settings: Settings) -> bool:
    return all(map(_is_loopback, settings.rpc))


def admin_key(settings: Settings, curve: str) -> Key:
    """The key of `--admin-key`. On this machine, the well-known development key stands in."""
    if settings.admin_key:
        return keystore.load(settings.admin_key)
    if not is_local(settings):
        raise InputError("this needs the admin's key; give `admin_key=FILE`")
    return Key(curve, chains.DEVELOPMENT_KEY.secret)


def is_well_known(key: Key) -> bool:
    return key.secret == chains.DEVELOPMENT_KEY.secret


def default_funds(ledger: Ledger, admin: Key) -> int:
    """Play money is handed out unasked; real money never is."""
    needed = is_well_known(admin) and isinstance(ledger, Paid) and ledger.gas_price()
    return _DEVELOPMENT_FUNDS if needed else 0
