"""`sigmote key`: make, import and show key files."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from sigmote import keystore, passwords
from sigmote._core import textfile
from sigmote.cli import enrol, key_request, output
from sigmote.errors import InputError

app = typer.Typer(
    help="Make, import and show key files.\n\nExample: sigmote key new device.json",
    no_args_is_help=True,
)

PasswordFile = Annotated[
    Path | None,
    typer.Option(
        help="A file whose first line is the password. Else SIGMOTE_PASSWORD or a prompt."
    ),
]
_NewFile = Annotated[Path, typer.Argument(help="The keystore file to make. It must not exist.")]
_Curve = Annotated[
    Literal["secp256k1", "p256"],
    typer.Option(help="secp256k1 for Ethereum and Sawtooth, p256 for Fabric."),
]
_Kdf = Annotated[Literal["scrypt", "pbkdf2"], typer.Option(help="How the password is stretched.")]
_Light = Annotated[
    bool, typer.Option("--light", help="Unlock quickly in little memory; easier to guess at.")
]


@app.command()
def new(
    file: _NewFile,
    curve: _Curve = "secp256k1",
    password_file: PasswordFile = None,
    kdf: _Kdf = "scrypt",
    light: _Light = False,
    json: output.Json = False,
) -> None:
    """Make a random key.

    Example: sigmote key new device.json
    """
    _save(file, keystore.Key.generate(curve), password_file, kdf, light, json)


@app.command("import")
def import_(
    file: _NewFile,
    source: Annotated[
        Path,
        typer.Option("--from", help="A file with the secret, in hex or PEM; - is standard input."),
    ] = Path("-"),
    curve: Annotated[
        Literal["secp256k1", "p256"],
        typer.Option(help="The curve of a hex key; PEM names its own."),
    ] = "secp256k1",
    password_file: PasswordFile = None,
    kdf: _Kdf = "scrypt",
    light: _Light = False,
    json: output.Json = False,
) -> None:
    """Put a secret that you already have into a keystore file.

    Example: sigmote key import admin.json --from secret.hex
    """
    if any(re.fullmatch(r"(0x)?[0-9a-fA-F]{64}", str(name)) for name in (file, source)):
        raise InputError("a secret is never an argument; put it in a file and name that in --from")
    if str(source) == "-" and sys.stdin.isatty():
        text = typer.prompt("Secret, in hex", hide_input=True, err=True)
    else:
        text = textfile.read(source, keystore.MAX_BYTES)
    _save(file, keystore.Key.parse(text, curve), password_file, kdf, light, json)


@app.command()
def show(
    file: Annotated[Path, typer.Argument(help="A keystore file.")],
    unlock: Annotated[
        bool, typer.Option("--unlock", help="Ask for the password if none is given.")
    ] = False,
    password_file: PasswordFile = None,
    json: output.Json = False,
) -> None:
    """Show a key's address and public key. Given its password, check the file too.

    Example: sigmote key show device.json
    """
    document = keystore.read(file)
    address = keystore.stated_address(document)
    password = passwords.given(password_file)
    if unlock or password is not None or address is None:
        key = keystore.load(file, password)
        _describe(file, key.curve, key.address, key.public_key, json)
    else:
        curve, public_key = keystore.stated_curve(document), keystore.stated_public_key(document)
        _describe(file, curve, address, public_key, json)


app.command()(enrol.enrol)
app.command()(key_request.request)


def _save(
    file: Path, key: keystore.Key, password_file: Path | None, kdf: str, light: bool, json: bool
) -> None:
    keystore.refuse_existing(file)
    password = passwords.ask(str(file), password_file, new=True)
    keystore.save(file, key, password, kdf=kdf, light=light)
    if not password:
        output.note("The password is empty: whoever can read the file has the key.")
    _describe(file, key.curve, key.address, key.public_key, json)


def _describe(file: Path, curve: str, address: str, public_key: bytes | None, json: bool) -> None:
    facts = {
        "file": str(file),
        "curve": curve,
        "address": address,
        "public_key": public_key and f"0x{public_key.hex()}",
    }
    if json:
        output.print_json(facts)
        return
    for name, value in facts.items():
        output.say(f"{name.replace('_', ' '):<12}{value or 'locked; see it with --unlock'}")
