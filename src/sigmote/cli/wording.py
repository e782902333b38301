"""Turns the Python names in the library's messages into flags and commands. See `errors`."""

import re

# The settings whose flag is not simply their name with dashes.
FLAGS = {
    "authorization": "authorization-file",
    "first": "from",
    "form": "format",
    "funds": "fund",
    "last": "to",
}

# The command that does what each function does. {} stands for the call's arguments.
COMMANDS = {
    "Governed.offer_admin": "device admin --offer",
    "Key.generate": "key new {}",
    "Key.parse": "key import",
    "Ledger.add": "device add {}",
    "Ledger.deploy": "deploy",
    "Ledger.keys": "device list",
    "Ledger.rotate": "device rotate {}",
    "Outbox.pending": "outbox {} --rows",
    "Outbox.set_aside": "outbox --help",
    "audit.of_file": "audit {}",
    "chains.start": "chain {}",
    "delivery.send": "send {}",
    "doctor.checks": "doctor",
    "identity.signing_request": "key request",
    "keystore.load": "key show",
    "keystore.save": "key new {}",
    "outbox.Outbox": "outbox {}",
}

SETTING = re.compile(r'`([a-z][a-z_]*=[^`"\n]*)`')
_CALL = re.compile(rf"\b({'|'.join(map(re.escape, COMMANDS))})\(([^`\n]*?)\)(?=[`\"]|$)")
_KEYWORD = re.compile(r"(?:^|, )([a-z][a-z_]*)=(?:True\b)?")


def _flag(keyword: re.Match[str]) -> str:
    return f" --{FLAGS.get(keyword[1], keyword[1]).replace('_', '-')} "


def _arguments(text: str) -> str:
    spaced = re.sub(r", (?=[A-Z_]+$)", " ", text)
    return _KEYWORD.sub(_flag, spaced).replace("  --", " --").strip()


def _command(call: re.Match[str]) -> str:
    return f"sigmote {COMMANDS[call[1]].format(_arguments(call[2]))}".rstrip()


def spoken(message: str) -> str:
    """As the command line says it: `rpc=URL` becomes --rpc URL."""
    return SETTING.sub(lambda found: _arguments(found[1]), _CALL.sub(_command, message))
