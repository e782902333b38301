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
    bool,
    typer.Option(
        "--light", help="Unlock quickly and in little memory, which speeds up guessing too."
    ),
]


@app.command()
def new(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="The files to make. None may exist.")
    ],
    count: Annotated[
        int | None,
        typer.Option(
            help="Make this many keys: s.json gives s-001.json and so on.", min=1, max=100_000
        ),
    ] = None,
    curve: _Curve = "secp256k1",
    password_file: PasswordFile = None,
    kdf: _Kdf = "scrypt",
    light: _Light = False,
    json: output.Json = False,
) -> None:
    """Make a random key, or many that unlock together.

    Example: sigmote key new device.json
    """
    if not count and len(files) == 1:
        _save(files[0], keystore.Key.generate(curve), password_file, kdf, light, json)
        return
    if count:
        numbers = [f"{n:0{max(3, len(str(count)))}}" for n in range(1, count + 1)]
        files = [file.parent / f"{file.stem}-{n}{file.suffix}" for file in files for n in numbers]
    keys = {file: keystore.Key.generate(curve) for file in files}
    ring = keystore.Ring(_new_password(list(keys), password_file))
    with output.progress("Making keys"):
        ring.save(keys.items(), kdf=kdf, light=light)
    if json:
        made = (_facts(file, curve, key.address, key.public_key) for file, key in keys.items())
        output.print_json({"keys": list(made)})
    else:
        output.say(f"Made {len(keys):,} keys, from {files[0]} to {files[-1]}.")
        output.say(f"Next: sigmote device add --named {files[0].parent / '*.json'}")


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
    keystore.save(file, key, _new_password([file], password_file), kdf=kdf, light=light)
    _describe(file, key.curve, key.address, key.public_key, json)


def _new_password(files: list[Path], password_file: Path | None) -> str:
    for file in files:
        keystore.refuse_existing(file)
    name = str(files[0]) if len(files) == 1 else f"a set of {len(files):,} keys"
    if not (password := passwords.ask(name, password_file, new=True)):
        output.note("The password is empty: whoever can read the file has the key.")
    return password


def _facts(file: Path, curve: str, address: str, public_key: bytes | None) -> dict[str, object]:
    return {
        "file": str(file),
        "curve": curve,
        "address": address,
        "public_key": public_key and f"0x{public_key.hex()}",
    }


def _describe(file: Path, curve: str, address: str, public_key: bytes | None, json: bool) -> None:
    facts = _facts(file, curve, address, public_key)
    if json:
        output.print_json(facts)
        return
    for name, value in facts.items():
        output.say(f"{name.replace('_', ' '):<12}{value or 'locked; see it with --unlock'}")
