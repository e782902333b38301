"""The SDK's hashes, with the habits of `hashlib`.

>>> new("keccak256", b"").hexdigest()[:8]
'c5d24601'
"""

import itertools
import re
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple, Self, TypeAlias

from sigmote import _calls
from sigmote._core.native import CData, allowed_cpu, ffi, lib, text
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


class _Kind(NamedTuple):
    name: str
    digest_size: int
    block_size: int
    extendable: bool


class Hash(_calls.HashState):
    """A running hash. Unlike those of `hashlib`, one object is for one thread at a time."""

    __slots__ = ()

    def __init__(self, name: str, cpu: int | None = None) -> None:
        name, algorithm, size = _resolve(name)
        kind = _Kind(name, size, algorithm.block_size, algorithm.extendable)
        self._start(kind, NAMES.index(text(algorithm.name)), allowed_cpu(cpu))

    name = property(attrgetter("_kind.name"))
    digest_size = property(attrgetter("_kind.digest_size"))
    block_size = property(attrgetter("_kind.block_size"))
    extendable = property(attrgetter("_kind.extendable"))

    def __repr__(self) -> str:
        return f"<sigmote {self.name} hash>"

    def update(self, data: Bytes) -> None:
        self._update(data)

    def copy(self) -> Self:
        return self._extended(b"")

    __copy__ = copy

    def digest(self, length: int | None = None) -> bytes:
        """The digest so far. SHAKE and the small Keccaks take a `length` in bytes."""
        if length is None:
            return self._squeezed(self._kind[1])
        if length != self.digest_size and not self.extendable:
            raise InputError(
                f"{self.name} gives {self.digest_size} bytes only; use shake256 for other lengths"
            )
        if not 0 <= length <= MAX_LENGTH:
            raise InputError(f"a digest cannot be {length} bytes long; ask for 0 to {MAX_LENGTH}")
        return self._squeezed(length)

    def hexdigest(self, length: int | None = None) -> str:
        return self.digest(length).hex()


_started = lru_cache(256)(Hash)
_SHA256, _SHA512, _KECCAK256 = map(Hash, ("sha256", "sha512", "keccak256"))


def new(name: str, data: Bytes = b"", *, cpu: int | None = None) -> Hash:
    """Start a hash. `cpu` keeps it to those `SIGMOTE_CPU_*` bits; 0 is the portable code."""
    return _started(name, cpu)._extended(data)


def many(name: str, messages: Iterable[Bytes], *, cpu: int | None = None) -> list[bytes]:
    """Each message's digest. SHA-256 and Keccak-256 take several messages at a time."""
    name = _resolve(name)[0]
    if name not in ("sha256", "keccak256"):
        return [new(name, message, cpu=cpu).digest() for message in messages]
    views = [ffi.from_buffer("uint8_t[]", message) for message in messages]
    listed = ffi.new("sigmote_hash_message[]", [(view, len(view)) for view in views])
    out = ffi.new("uint8_t[]", 32 * len(views))
    getattr(lib, f"sigmote_{name}_many")(allowed_cpu(cpu), out, listed, len(views))
    digests = bytes(ffi.buffer(out))
    return [digests[at : at + 32] for at in range(0, len(digests), 32)]


def sha256(data: Bytes = b"") -> Hash:
    return _SHA256._extended(data)


def sha512(data: Bytes = b"") -> Hash:
    return _SHA512._extended(data)


def keccak256(data: Bytes = b"") -> Hash:
    return _KECCAK256._extended(data)
