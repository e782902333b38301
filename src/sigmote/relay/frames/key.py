"""The relay's own key, under which devices check its acknowledgements."""

from pathlib import Path

from sigmote import keystore
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.relay.frames import sessions
from sigmote.relay.store import Store


def beside(database: Path) -> Path:
    return database.with_name(f"{database.name}.key")


def settle(store: Store, given: Key | None) -> Key:
    """`given`, or else the one beside the database, which is made at the first start."""
    path = beside(store.path)
    if given is None and not path.exists():
        if store.facts(sessions.FACT):
            raise InputError(
                f"{path} is missing, and devices know the relay by it; restore it from a backup, "
                "or give `relay_key=`"
            )
        keystore.save(path, Key.generate(), "")
    key = given or keystore.load(path, "")
    if key.curve != "secp256k1":
        raise InputError(f"the relay's key is {key.curve}; make a secp256k1 one")
    return key
