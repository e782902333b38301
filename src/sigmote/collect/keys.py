"""The devices are the key files of one folder: hall.json signs for "hall"."""

from pathlib import Path

from sigmote import keystore, passwords
from sigmote.errors import InputError
from sigmote.keystore import Key


class Keys:
    def __init__(self, folder: Path) -> None:
        """Unlocks one key, so that a wrong password shows at the start."""
        self.folder = folder
        if not (names := self.names()):
            raise InputError(
                f"there is no key file in {folder}",
                f"make them with `keystore.save({folder}/sensor.json, count=N)`, or give `keys=`",
            )
        self._ring = keystore.Ring(passwords.ask(f"the keys in {folder}"))
        self.first = self.unlock(names[0])

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("[!.]*.json"))

    def _path(self, device: str) -> Path:
        return self.folder / f"{device}.json"

    def require(self, device: str) -> None:
        """`device` is a stranger's text. A key that is added later is found without a restart."""
        if not device:
            raise InputError("a row names no device", "check the route's `device_column`")
        plain = device.isprintable() and "/" not in device and not device.startswith(".")
        if not (plain and len(device.encode()) < 200 and self._path(device).is_file()):
            raise InputError(
                f'there is no key for the device "{device[:60]}"',
                f"put one of that name in {self.folder}, or map the name with `devices`",
            )

    def unlock(self, device: str) -> Key:
        return self.unlock_file(self._path(device))

    def unlock_file(self, path: Path) -> Key:
        return self._ring.unlock(keystore.read(path), path)

    def public_keys(self) -> dict[str, bytes]:
        """Of the files that state theirs."""
        stated = (
            (n, keystore.stated_public_key(keystore.read(self._path(n)))) for n in self.names()
        )
        return {name: key for name, key in stated if key}
