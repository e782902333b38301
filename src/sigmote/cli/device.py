"""`sigmote device`: the registry's devices and its admin."""

import os
from collections.abc import Sequence
from decimal import Context, Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sigmote import ledgers
from sigmote.cli import connection, output
from sigmote.devices import Device, changes, ids, lists, when
from sigmote.devices.changes import Outcome
from sigmote.errors import InputError, SigmoteError
from sigmote.keystore import Key
from sigmote.ledgers import Ledger, Settings, local
from sigmote.ledgers.base import Governed, Paid, Readable
from sigmote.rows import format_time

if TYPE_CHECKING:
    from sigmote.archive import Archive

app = typer.Typer(
    help="Register devices and manage their keys.\n\nExample: sigmote device add device.json",
    no_args_is_help=True,
)

Id = Annotated[
    str | None,
    typer.Option("--id", help="The device's id: a name of up to 16 bytes, or 32 hex digits."),
]
Fund = Annotated[
    str | None,
    typer.Option(metavar="ETHER", help="Give each key this much. A development chain gives 5."),
]
_KEYS = "A key file, a public key, an enrolment record, or a file that lists them; - reads it."
_DEVICES = "An id, a key file, a public key, or a file that lists them."
_EXACT = Context(prec=100)


def _read(sources: Sequence[str], ledger: Ledger, need_keys: bool = True) -> list[lists.Entry]:
    return [entry for source in sources for entry in lists.read(source, ledger.curve, need_keys)]


def _named(file: str, ledger: Ledger) -> lists.Entry:
    entries = _read([file], ledger)
    if len(entries) != 1 or not os.path.isfile(file):  # noqa: PTH113 (a key is too long for Path)
        raise InputError("--named takes files of one key each; give a list an `id` column instead")
    return entries[0].named(ids.parse(Path(file).stem))


def wei(ether: str) -> int:
    try:
        amount = Decimal(ether.lower().removesuffix("ether").removesuffix("eth"))
        if 0 <= amount < 10**20 and (whole := amount.scaleb(18, _EXACT)) == int(whole):
            return int(whole)
    except InvalidOperation:
        pass
    raise InputError(f"{ether!r} is no amount; write it in ether, such as 0.05")


def _ether(amount: int) -> str:
    return f"{Decimal(amount).scaleb(-18, _EXACT).normalize(_EXACT):f}"


def funds(ledger: Ledger, admin: Key, asked: str | None) -> int:
    return local.default_funds(ledger, admin) if asked is None else wei(asked)


def to_json(outcomes: Sequence[Outcome]) -> list[dict[str, str]]:
    return [
        {
            "device": ids.show(each.device),
            "result": each.result,
            "address": ids.address(each.public_key),
            "public_key": "0x" + each.public_key.hex(),
        }
        for each in outcomes
    ]


def show(outcomes: Sequence[Outcome]) -> None:
    for each in to_json(outcomes):
        output.say(f"Device {each['device']} ({each['address']}): {each['result']}")


def warn_of_empty_accounts(ledger: Ledger, outcomes: Sequence[Outcome]) -> None:
    keys = [each.public_key for each in outcomes if each.result != "retired"]
    if keys and changes.cannot_pay(ledger, keys):
        output.note("A key without funds cannot send; see `sigmote device fund --to ETHER`.")


def refuse_retired(outcomes: Sequence[Outcome]) -> None:
    if retired := [ids.show(each.device) for each in outcomes if each.result == "retired"]:
        raise SigmoteError(
            f"the key given for {', '.join(retired[:5])} was replaced or revoked, and never serves "
            "again; give the device a new one with `sigmote device rotate`"
        )


def _report(outcomes: Sequence[Outcome], as_json: bool, then: str) -> None:
    if as_json:
        output.print_json({"devices": to_json(outcomes)})
    else:
        show(outcomes)
    refuse_retired(outcomes)
    if not as_json:
        output.say(then)


@app.command()
@connection.options(without=())
def add(
    settings: Settings,
    keys: Annotated[list[str] | None, typer.Argument(help=f"{_KEYS} Else --key.")] = None,
    device_id: Id = None,
    named: Annotated[
        bool, typer.Option("--named", help="Name each device after its key file.")
    ] = False,
    fund: Fund = None,
    as_json: output.Json = False,
) -> None:
    """Register devices. Those that are registered already are left alone, or topped up.

    Example: sigmote device add device.json --id greenhouse-1 --fund 0.05
    """
    if not (keys := keys or ([str(settings.key)] if settings.key else [])):
        raise InputError("no key is named; write `sigmote device add device.json`")
    with ledgers.connect(settings) as ledger:
        entries = [_named(key, ledger) for key in keys] if named else _read(keys, ledger)
        if device_id and len(entries) > 1:
            raise InputError("--id names one device; for many, give the list an `id` column")
        entries = [entry.named(ids.parse(device_id) if device_id else None) for entry in entries]
        admin = local.admin_key(settings, ledger.curve)
        with output.progress("Registering"):
            outcomes = changes.add(ledger, admin, entries, funds(ledger, admin, fund))
        warn_of_empty_accounts(ledger, outcomes)
    key = keys[0] if len(entries) == 1 and keys[0].endswith(".json") else "KEY_FILE"
    _report(outcomes, as_json, f"Next: sigmote send FILE --key {key}")


@app.command()
@connection.options(without=("key",))
def rotate(
    settings: Settings,
    first: Annotated[
        str,
        typer.Argument(metavar="DEVICE", help="Its id or present key; or a list of ids and keys."),
    ],
    new_key: Annotated[str | None, typer.Argument(metavar="KEY", help=_KEYS)] = None,
    fund: Fund = None,
    as_json: output.Json = False,
) -> None:
    """Give a device, revoked or not, a new key. Its id and streams go on.

    Example: sigmote device rotate greenhouse-1 new.json
    """
    with ledgers.connect(settings) as ledger:
        entries = _read([new_key or first], ledger)
        if new_key:
            devices = lists.select(ledger, [first])
            if len(devices) != 1 or len(entries) != 1:
                raise InputError("name one device and one key, or one list with an `id` column")
            entries = [entries[0].named(devices[0].id)]
        admin = local.admin_key(settings, ledger.curve)
        with output.progress("Rotating"):
            outcomes = changes.rotate(ledger, admin, entries, funds(ledger, admin, fund))
        warn_of_empty_accounts(ledger, outcomes)
    _report(outcomes, as_json, "Next: sigmote send --key NEW_KEY --outbox THE_OLD_OUTBOX")


@app.command()
@connection.options(without=("key",))
def revoke(
    settings: Settings,
    devices: Annotated[list[str], typer.Argument(help=_DEVICES)],
    as_json: output.Json = False,
) -> None:
    """Refuse a device's rows from now on. Its earlier rows still verify.

    Example: sigmote device revoke greenhouse-1
    """
    with ledgers.connect(settings) as ledger:
        entries = _read(devices, ledger, need_keys=False)
        admin = local.admin_key(settings, ledger.curve)
        with output.progress("Revoking"):
            outcomes = changes.revoke(ledger, admin, entries)
    _report(outcomes, as_json, "`sigmote device rotate` lets a device send again, with a new key.")


@app.command("list")
@connection.options(without=("key", "admin_key"))
def list_(
    settings: Settings,
    devices: Annotated[list[str] | None, typer.Argument(help=f"{_DEVICES} Else all.")] = None,
    as_json: output.Json = False,
) -> None:
    """Show the devices, their keys, their funds and when each last reported.

    Example: sigmote device list
    """
    from sigmote import archive

    chosen: list[Device] = []

    def choose(source: Readable) -> list[bytes]:
        chosen[:] = chosen or lists.select(source, devices or [])
        return [each.id for each in chosen]

    with (
        ledgers.connect(settings) as ledger,
        archive.opened(ledger, None, choose, output.progress) as held,
    ):
        rows: list[dict[str, Any]] = [
            each.to_json() | {"address": ids.address(each.public_key)} | _last(held, each)
            for each in chosen
        ]
        if isinstance(ledger, Paid):
            for row, balance in zip(
                rows, ledger.balances([d.public_key for d in chosen]), strict=True
            ):
                row["funds"] = _ether(balance)
    if as_json:
        output.print_json({"devices": rows})
    elif not rows:
        output.say("No device is registered. Next: sigmote device add device.json")
    for each, row in zip(chosen, () if as_json else rows, strict=False):
        key = each.keys[-1]
        since = f" since {moment}" if (moment := when(key.retired or key.added)) else ""
        output.say(f"{each.name}: {each.state}{since}", "bold")
        worth = f", {Decimal(row['funds']):.6g} ether" if "funds" in row else ""
        output.say(f"  key {len(each.keys)}: {row['address']}{worth}")
        output.say(f"  {_last_in_words(row)}")


def _last(held: "Archive", device: Device) -> dict[str, Any]:
    """The times of sealed rows are unknown, so a commit stands in for them."""
    extent = held.extent(device.id)
    row, commit = format_time(extent.last_ns), format_time(extent.committed_ns)
    return {
        "reported": bool(held.streams(device.id)),
        "last_reported": commit if extent.unread else row or commit,
        "last_row": row,
        "last_committed": commit,
    }


def _last_in_words(row: dict[str, Any]) -> str:
    if not (last := row["last_reported"]):
        return "has reported, at times unknown" if row["reported"] else "has never reported"
    commit = row["last_committed"]
    return f"last reported {last}" + (f", committed {commit}" if commit not in (None, last) else "")


@app.command("fund")
@connection.options(without=("key",))
def fund_(
    settings: Settings,
    to: Annotated[str, typer.Option(metavar="ETHER", help="The balance that each should have.")],
    devices: Annotated[list[str] | None, typer.Argument(help=f"{_DEVICES} Else all.")] = None,
    as_json: output.Json = False,
) -> None:
    """Top up active devices from the admin's account.

    Example: sigmote device fund --to 0.05
    """
    balance = wei(to)
    with ledgers.connect(settings) as ledger:
        keys = [
            each.public_key
            for each in lists.select(ledger, devices or [])
            if each.state == "active"
        ]
        admin = local.admin_key(settings, ledger.curve)
        with output.progress("Funding"):
            spent = _ether(changes.paid(ledger).fund(admin, keys, balance))
    if as_json:
        output.print_json({"devices": len(keys), "sent": spent})
    else:
        output.say(f"Sent {spent} ether; each active device named has at least {_ether(balance)}.")


@app.command("admin")
@connection.options(without=("key",))
def admin_(
    settings: Settings,
    offer: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Offer the role; `none` withdraws it.")
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Take the role that is offered to --admin-key.")
    ] = False,
    as_json: output.Json = False,
) -> None:
    """Show the registry's admin, or hand the role over: one offers, the other accepts.

    Example: sigmote device admin --accept --admin-key successor.json
    """
    if offer and accept:
        raise InputError("--offer and --accept take different keys; run them one after the other")
    with ledgers.connect(settings) as ledger:
        if not isinstance(ledger, Governed):
            raise InputError(
                f"on {settings.ledger} the network decides who is admin; change it there"
            )
        if offer:
            ledger.offer_admin(
                local.admin_key(settings, ledger.curve), None if offer == "none" else offer
            )
        if accept:
            ledger.accept_admin(local.admin_key(settings, ledger.curve))
        admin, offered = ledger.admins()
    if as_json:
        output.print_json({"admin": admin, "offered": offered})
        return
    output.say(f"The admin is {admin}.")
    if offered:
        output.say(
            f"Next, with the key of {offered}: sigmote device admin --accept --admin-key FILE"
        )
