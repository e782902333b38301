"""`sigmote deploy`: put a registry on a ledger, and note where it is."""

import os
from dataclasses import replace
from typing import Annotated

import typer

from sigmote import chains, ledgers
from sigmote.chains import record
from sigmote.cli import connection, device, output, recording
from sigmote.devices import changes, ids, lists
from sigmote.errors import SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers import Ledger, Settings, local
from sigmote.ledgers.base import Governed, NoRegistry

app = typer.Typer()


@app.command()
@connection.options(without=())
def deploy(
    context: typer.Context,
    settings: Settings,
    device_id: device.Id = None,
    fund: device.Fund = None,
    new: Annotated[
        bool, typer.Option("--new", help="Deploy even if the settings name a working registry.")
    ] = False,
    as_json: output.Json = False,
) -> None:
    """Deploy the registry and write its place into sigmote.toml. --key registers a device too.

    Beside a running `sigmote chain` it needs no flags.

    Example: sigmote deploy --key device.json
    """
    settings = _prefer_running_chain(context, settings)
    with ledgers.connect(settings) as ledger:
        entries = lists.read(str(settings.key), ledger.curve) if settings.key else []
        entries = [entry.named(ids.parse(device_id) if device_id else None) for entry in entries]
        admin = local.admin_key(settings, ledger.curve)
        funds = device.funds(ledger, admin, fund)
        fresh = new or not _has_registry(ledger, settings)
        if fresh:
            settings = ledger.deploy(admin)
        actual = ledger.admins()[0] if isinstance(ledger, Governed) and not fresh else admin.address
        public = actual == Key(ledger.curve, chains.DEVELOPMENT_KEY.secret).address
        if actual != admin.address and (settings.admin_key or entries):
            who = f"{actual}, the development key that everyone knows" if public else actual
            raise SigmoteError(
                f"the admin of the registry {settings.contract} is {who}, not {admin.address}; "
                "--new deploys your own, and `sigmote device admin` hands this one over"
            )
        _announce(settings, actual, public, fresh, as_json)
        path = recording.record(settings)
        outcomes = changes.add(ledger, admin, entries, funds) if entries else []
        if as_json:
            place = {name: getattr(settings, name) for name in ("ledger", "chain_id", "contract")}
            facts = {"deployed": fresh, "admin": actual, "settings": str(path)}
            output.print_json(place | facts | {"devices": device.to_json(outcomes)})
        else:
            output.say(f"Noted in {path}, so the next commands here need no flags.")
            device.show(outcomes)
        device.warn_of_empty_accounts(ledger, outcomes)
    if os.environ.get("SIGMOTE_CONTRACT", settings.contract) != settings.contract:
        output.note("SIGMOTE_CONTRACT still names the old registry; unset it.")
    device.refuse_retired(outcomes)
    if not as_json:
        add = "device add device.json (`sigmote key new device.json` makes the key)"
        output.say(f"Next: sigmote {'send FILE' if outcomes else add}")


def _prefer_running_chain(context: typer.Context, settings: Settings) -> Settings:
    """A chain that was started anew has a new port, which sigmote.toml does not know yet."""
    if connection.given(context, "rpc") or not local.is_local(settings):
        return settings
    if not (running := record.running()):
        return settings
    turned = local.settings_for(running, settings)
    return replace(turned, contract=None) if turned.ledger != settings.ledger else turned


def _has_registry(ledger: Ledger, settings: Settings) -> bool:
    if not settings.contract:
        return False
    try:
        ledger.keys()
    except NoRegistry:
        return False
    return True


def _announce(settings: Settings, admin: str, public: bool, fresh: bool, as_json: bool) -> None:
    """Before the file is written, so that the address is not lost if that fails."""
    say = output.note if as_json else output.say
    chain = f"{settings.ledger} chain {settings.chain_id}" if settings.chain_id else settings.ledger
    if fresh:
        say(f"Deployed the registry {settings.contract} on {chain}.")
    else:
        say(f"The registry {settings.contract} is on {chain} already; --new deploys another.")
    if public:
        remedy = "--new --admin-key FILE deploys your own"
        say(f"Its admin is the development key, which everyone knows; {remedy}.")
    elif not fresh:
        say(f"Its admin is {admin}.")
