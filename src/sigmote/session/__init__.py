"""The front door: send rows, read them back, and audit them.

with sigmote.connect(key="device.json") as session:
    session.send("office.csv", timezone="Europe/Berlin")
    frame = session.read(since="2026-03-01").to_pandas()
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from datetime import timedelta
from io import IOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sigmote import keystore
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.session.call import Call, Listener, Source
from sigmote.settings import Stored, known, ledger

if TYPE_CHECKING:
    from sigmote.audit.device import Watcher
    from sigmote.proof import Verdict as Checked
    from sigmote.session.auditing import Verdict
    from sigmote.session.proofs import Exported
    from sigmote.session.reading import History, Time
    from sigmote.session.sending import Sent

__all__ = ["Listener", "Session", "connect"]

# What a program may give in place of a file's name.
_OBJECTS = {"key": Key, "decrypt_with": Key, "encrypt_to": bytes, "csv": IOBase, "html": IOBase}
_OBJECTS |= {"since": object, "until": object, "expect_every": timedelta}


def _checked(keywords: Mapping[str, Any], *commands: str) -> dict[str, Any]:
    flags = {name: flag for each in commands for name, flag in known.flags(each).items()}
    checked = {}
    for name, value in keywords.items():
        if name not in flags or name in ("json", "jsonl"):
            raise InputError(
                f"there is no setting `{name}` for {' or '.join(commands)}",
                f"the nearest is `{known.nearest(name, flags.keys() - {name})}`",
            )
        if name == "option" and isinstance(value, Mapping):
            value = [f"{key}={each}" for key, each in value.items()]
        if value is not None:
            objects = (_OBJECTS[name],) if name in _OBJECTS else ()
            checked[name] = known.convert(f"`{name}=`", value, flags[name], objects)
    return checked


class Session:
    """Made by `connect`. Each method takes the flags of its command as keywords."""

    def __init__(
        self,
        keywords: Mapping[str, Any],
        stored: Stored,
        listener: Listener,
        password: str | None = None,
        authorization: str | None = None,
    ) -> None:
        self._keywords = _checked(keywords, "send", "read", "audit", "proof export", "proof check")
        self._stored, self._listener = stored, listener
        self._password, self._authorization = password, authorization
        self._keys: dict[tuple[Path, int], Key] = {}
        self._stack: ExitStack = ExitStack()
        self._closed = False

    def send(self, source: Source = None, **settings: Any) -> Sent:
        """Store, sign and deliver a file, a list of files, rows or a table; else what is pending.

        It returns once every row is committed, and raises `Undelivered` otherwise. A row that the
        device has for its time is passed over. An iterator is a live stream, as a pipe is: each row
        goes as it comes.
        """
        from sigmote.session import sending

        return sending.send(self._call("send", settings), source)

    def read(
        self, since: Time = None, until: Time = None, *, check: bool = True, **settings: Any
    ) -> History:
        """The proven rows from `since` up to, but not including, `until`.

        If some of the history is not proven it raises `Unproven`. With `check=False` it returns
        those rows too, marked in their `proof`.
        """
        from sigmote.session import reading

        return reading.read(self._call("read", settings | {"since": since, "until": until}), check)

    def scan(self, *watchers: Watcher, **settings: Any) -> Verdict:
        """As `read`, in constant memory: `watchers` see each batch before the verdict is known.

        With `follow=True` they go on to see each new batch, until one of them raises.
        """
        from sigmote.session import scanning

        return scanning.scan(self._call("read", settings), *watchers)

    def audit(self, source: Source = None, *watchers: Watcher, **settings: Any) -> Verdict:
        """Prove a file, rows or a table against the ledger; without one, the devices' history."""
        from sigmote.session import auditing

        return auditing.prove(self._call("audit", settings), source, *watchers)

    def export_proof(self, output: str | Path | None = None, **settings: Any) -> Exported:
        """Write a proof of one `device`, from `since` up to `until`. A .html file is a page."""
        from sigmote.session import proofs

        return proofs.export_proof(self._call("proof export", settings | {"output": output}))

    def check_proof(self, proof: str | Path, source: Source = None, **settings: Any) -> Checked:
        """Check a proof, and a file, rows or a table against it. No node is asked."""
        from sigmote.session import proofs

        return proofs.check_proof(self._call("proof check", settings), Path(proof), source)

    def close(self) -> None:
        self._closed, self._password = True, None
        self._keys.clear()
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _call(self, command: str, keywords: Mapping[str, Any]) -> Call:
        if self._closed:
            raise InputError("the session is closed", "use it inside its `with`, or connect again")
        flags = self._stored.choose(command, self._keywords | _checked(keywords, command))
        settings = ledger.settings(flags, not flags.given("option"), self._authorization)
        return Call(flags, settings, self._listener, self._unlock)

    def _unlock(self, key: Path | Key) -> Key:
        """Once for each file, since that takes a second and may ask for a password."""
        if isinstance(key, Key):
            return key
        version = key.absolute(), key.stat().st_mtime_ns if key.exists() else 0
        if version not in self._keys:
            self._keys[version] = keystore.load(key, self._password)
        return self._keys[version]


def connect(
    *,
    demo: bool = False,
    password: str | None = None,
    authorization: str | None = None,
    listener: Listener | None = None,
    **settings: Any,
) -> Session:
    """A session with these `settings`, else those of the environment and of sigmote.toml.

    They are the flags of `send`, `read` and `audit`, such as `key`, `rpc` and `rows_per_tx`. A
    `demo` session has a chain, a registry and a key of its own, which end with it.
    """
    listener = listener or Listener()
    if not demo:
        return Session(settings, Stored.load(), listener, password, authorization)
    from sigmote.session.demo import Demo

    node = settings.pop("node", None)
    return Demo(settings, Stored(), listener, password, authorization).start(node)
