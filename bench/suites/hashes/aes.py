"""AES beside OpenSSL. A figure is the time for one message, under a key already expanded."""

import subprocess
from collections.abc import Callable, Iterator

import peers
from harness import Row

from ._sides import Side, build, compare
from .digests import _openssl

# Operation, and bytes in a message.
CASES = [
    *((f"aes128_{mode}", 16384) for mode in ("ecb", "cbc", "ctr", "cmac", "ccm", "gcm", "xts")),
    ("aes128_cbc_decrypt", 16384),
    ("aes256_gcm", 16384),
    ("aes128_gcm", 128),
]
PORTABLE = [("aes128_ctr", 1024), ("aes128_gcm", 1024)]


def rows(wanted: Callable[[str], bool]) -> Iterator[Row]:
    cases = [(f"{name}_{size}", name, "", size) for name, size in CASES]
    cases += [(f"{name}_{size}_portable", name, "_portable", size) for name, size in PORTABLE]
    if not (cases := [case for case in cases if wanted(case[0])]):
        return
    ours, openssl = build("aes_ours", [peers.sdk()]), build("aes_openssl", [_openssl()])
    for row, name, suffix, size in cases:
        theirs = subprocess.check_output([openssl, name, str(size)], input="", text=True)
        expected = bytes.fromhex(theirs)
        peer = {"OpenSSL (AES-NI)" if suffix else "OpenSSL": Side(openssl, name, expected)}
        yield compare(row, size, Side(ours, name + suffix, expected), peer)
