"""The SDK's hashes, with the habits of `hashlib`.

>>> new("keccak256", b"").hexdigest()[:8]
'c5d24601'
"""

import itertools
import re
from collections.abc import Iterable
from typing import Self, TypeAlias

from sigmote._core.native import CData, ffi, lib, text
from sigmote.errors import InputError

__all__ = ["NAMES", "Hash", "algorithms_available", "keccak256", "many", "new", "sha256", "sha512"]

Bytes: TypeAlias = bytes | bytearray | memoryview

MAX_LENGTH = 1 << 28
"""The most bytes that an extendable hash gives."""

_ALGORITHMS = {
    text(algorithm.name): algorithm
    for algorithm in itertools.takewhile(bool, map(lib.sigmote_hash_at, itertools.count()))
}
NAMES = tuple(_ALGORITHMS)
algorithms_available = frozenset(NAMES)


def _squashed(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


_SPELLINGS = {_squashed(name): name for name in NAMES}


def _resolve(name: str) -> tuple[str, CData, int]:
    """The usual spelling of `name`, its algorithm, and its digest size."""
    if known := _SPELLINGS.get(_squashed(name)):
        return known, _ALGORITHMS[known], _ALGORITHMS[known].digest_size
    # A small Keccak takes any whole number of bytes after its rate and capacity.
    if small := re.fullmatch(r"(keccak-r\d+c\d+-)([1-9][0-9]{0,4})", name.lower()):
        for known, algorithm in _ALGORITHMS.items():
            if known.startswith(small[1]) and int(small[2]) % 8 == 0:
                return small[0], algorithm, int(small[2]) // 8
    raise InputError(f"there is no hash named {name!r}; use one of {', '.join(NAMES)}")


def _allowed(cpu: int | None) -> int:
    present: int = lib.sigmote_cpu_detect()
    return present if cpu is None else cpu & present


class Hash:
    """A running hash. Unlike those of `hashlib`, one object is for one thread at a time."""

    def __init__(self, name: str, cpu: int | None = None) -> None:
        self.name, algorithm, self.digest_size = _resolve(name)
        self.block_size: int = algorithm.block_size
        self.extendable: bool = algorithm.extendable
        self._state = ffi.new("sigmote_hash *")
        lib.sigmote_hash_init(self._state, algorithm, _allowed(cpu))

    def __repr__(self) -> str:
        return f"<sigmote {self.name} hash>"

    def update(self, data: Bytes) -> None:
        view = ffi.from_buffer(data)
        lib.sigmote_hash_update(self._state, view, len(view))

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _state=ffi.new("sigmote_hash *", self._state[0]))
        return twin

    __copy__ = copy

    def digest(self, length: int | None = None) -> bytes:
        """The digest so far. SHAKE and the small Keccaks take a `length` in bytes."""
        size = self.digest_size if length is None else length
        if size != self.digest_size and not self.extendable:
            raise InputError(
                f"{self.name} gives {self.digest_size} bytes only; use shake256 for other lengths"
            )
        if not 0 <= size <= MAX_LENGTH:
            raise InputError(f"a digest cannot be {size} bytes long; ask for 0 to {MAX_LENGTH}")
        out = ffi.new("uint8_t[]", size)
        lib.sigmote_hash_squeeze(ffi.new("sigmote_hash *", self._state[0]), out, size)
        return bytes(ffi.buffer(out))

    def hexdigest(self, length: int | None = None) -> str:
        return self.digest(length).hex()


def new(name: str, data: Bytes = b"", *, cpu: int | None = None) -> Hash:
    """Start a hash. `cpu` keeps it to those `SIGMOTE_CPU_*` bits; 0 is the portable code."""
    running = Hash(name, cpu)
    running.update(data)
    return running


def many(name: str, messages: Iterable[Bytes], *, cpu: int | None = None) -> list[bytes]:
    """Each message's digest. SHA-256 and Keccak-256 take several messages at a time."""
    name = _resolve(name)[0]
    if name not in ("sha256", "keccak256"):
        return [new(name, message, cpu=cpu).digest() for message in messages]
    views = [ffi.from_buffer("uint8_t[]", message) for message in messages]
    listed = ffi.new("sigmote_hash_message[]", [(view, len(view)) for view in views])
    out = ffi.new("uint8_t[]", 32 * len(views))
    getattr(lib, f"sigmote_{name}_many")(_allowed(cpu), out, listed, len(views))
    digests = bytes(ffi.buffer(out))
    return [digests[at : at + 32] for at in range(0, len(digests), 32)]


def sha256(data: Bytes = b"") -> Hash:
    return new("sha256", data)


def sha512(data: Bytes = b"") -> Hash:
    return new("sha512", data)


def keccak256(data: Bytes = b"") -> Hash:
    return new("keccak256", data)
