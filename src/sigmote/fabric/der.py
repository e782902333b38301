"""Certificates as peers read them, which is less strictly than `cryptography` does."""

import base64
import re
from collections.abc import Iterator

from cryptography import x509

_SET, _NESTED = 0x31, (0x30, 0x31)
_PEM = re.compile(rb"^-----BEGIN [^\n-]*-----\s*?\n([A-Za-z0-9+/=\s]*)^-----END ", re.MULTILINE)


def der_of(pem: bytes) -> bytes:
    if not (found := _PEM.search(pem)):
        raise ValueError("no PEM block")
    return base64.b64decode(found[1])


def tagged(tag: int, content: bytes) -> bytes:
    size = len(content).to_bytes(4).lstrip(b"\0")
    length = bytes([len(content)]) if len(content) < 0x80 else bytes([0x80 + len(size)]) + size
    return bytes([tag]) + length + content


def elements(der: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The head and the content of each."""
    while der:
        head = 2 + max(der[1] - 0x80, 0)
        end = head + (int.from_bytes(der[2:head]) if head > 2 else der[1])
        yield der[:head], der[head:end]
        der = der[end:]


def _in_order(der: bytes, depth: int = 4, is_set: bool = False) -> bytes:
    """Sorts the sets in its names, and moves nothing else. Fabric CA wrote a member's units in any
    order until Go 1.15, which peers accept and `cryptography` does not."""
    parts = [
        head
        + (_in_order(body, depth - 1, head[0] == _SET) if depth and head[0] in _NESTED else body)
        for head, body in elements(der)
    ]
    return b"".join(sorted(parts) if is_set else parts)


def load(der: bytes) -> x509.Certificate:
    try:
        return x509.load_der_x509_certificate(der)
    except ValueError:
        return x509.load_der_x509_certificate(_in_order(der))
