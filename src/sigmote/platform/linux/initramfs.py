"""The guest's root file system: BusyBox, the modules, the programs and a script that runs them."""

import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

_FOLDERS = ("bin", "dev", "lib", "proc", "sys", "tmp", "work")
_CONSOLE = (5, 1)


def write(path: Path, files: Mapping[str, bytes]) -> Path:
    """A cpio archive, the same for the same files. It is not packed, which spares the boot."""
    with path.open("wb") as archive:
        archive.writelines(_entries(files))
    return path


def _entries(files: Mapping[str, bytes]) -> Iterator[bytes]:
    nothing = (0, 0)
    members = [
        *((name, stat.S_IFDIR | 0o755, b"", nothing) for name in _FOLDERS),
        ("dev/console", stat.S_IFCHR | 0o600, b"", _CONSOLE),
        ("bin/sh", stat.S_IFLNK | 0o777, b"busybox", nothing),
        *((name, stat.S_IFREG | 0o755, data, nothing) for name, data in files.items()),
        ("TRAILER!!!", 0, b"", nothing),
    ]
    for inode, (name, mode, data, device) in enumerate(members, 1):
        fields = (inode, mode, 0, 0, 1, 0, len(data), 0, 0, *device, len(name) + 1, 0)
        header = f"070701{''.join(f'{field:08x}' for field in fields)}{name}\0".encode()
        yield from (header, bytes(-len(header) % 4), data, bytes(-len(data) % 4))
