"""Turns the Python names in the library's messages into flags and commands. See `errors`."""

import re
from collections.abc import Callable

from sigmote.errors import QUOTING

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
    "Session.audit": "audit {}",
    "Session.check_proof": "proof check {}",
    "Session.export_proof": "proof export",
    "Session.read": "read",
    "audit.of_file": "audit {}",
    "chains.start": "chain {}",
    "delivery.send": "send {}",
    "doctor.checks": "doctor",
    "identity.signing_request": "key request",
    "keystore.load": "key show",
    "keystore.save": "key new {}",
    "outbox.Outbox": "outbox {}",
}

# The members of a JSON result that hold messages. Any other may hold a user's text.
_MESSAGES = {
    "basis",
    "found",
    "nodes_not_compared",
    "problem",
    "to_trust",
    "reason",
    "remarks",
    "remedy",
}

SETTING = re.compile(r'`([a-z][a-z_]*=[^`"\n]*)`')
_CALL = re.compile(rf"\b({'|'.join(map(re.escape, COMMANDS))})\(([^`\n]*?)\)(?=[`\"]|$)")
_QUOTED = r"""(?<!\w)(?:"[^\n]*?"|'[^\n]*?')(?!\w)"""
_KEYWORD = re.compile(r"(?:^|, )([a-z][a-z_]*)=(?:True\b)?")


def _flag(keyword: re.Match[str]) -> str:
    return f" --{FLAGS.get(keyword[1], keyword[1]).replace('_', '-')} "


def _arguments(text: str) -> str:
    spaced = re.sub(r", (?=[A-Z_]+$)", " ", text)
    return _KEYWORD.sub(_flag, spaced).replace("  --", " --").strip()


def _command(call: re.Match[str]) -> str:
    return f"sigmote {COMMANDS[call[1]].format(_arguments(call[2]))}".rstrip()


def _unquoted(pattern: re.Pattern[str], say: Callable[[re.Match[str]], str], message: str) -> str:
    either = f"{pattern.pattern}|{_QUOTED}"
    return re.sub(either, lambda found: say(found) if found[1] else found[0], message)


def spoken(message: str) -> str:
    """As the command line says it: `rpc=URL` becomes --rpc URL. What it quotes stays."""
    commands = _unquoted(_CALL, _command, message)
    return _unquoted(SETTING, lambda found: _arguments(found[1]), commands)


def spoken_within(result: object, is_message: bool = False) -> object:
    """A result for JSON, with its messages `spoken`."""
    if isinstance(result, dict):
        names = () if result.get("kind") in QUOTING else _MESSAGES
        return {name: spoken_within(each, name in names) for name, each in result.items()}
    if isinstance(result, list | tuple):
        return [spoken_within(each, is_message) for each in result]
    return spoken(result) if is_message and isinstance(result, str) else result
