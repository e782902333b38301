"""Known answers in the form that programs/crypto_api.c reads."""

import hashlib
import hmac
import random
import struct
from dataclasses import dataclass, replace

from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from support.cavp import records

unhex = bytes.fromhex
SHA = [f"{sha}{bits}" for sha in ("sha", "sha3-") for bits in (224, 256, 384, 512)]
ALIGNMENTS = 16
MOST_SPLITS = 600
_CIPHER_FILES = ("aes/*[xyt]???.rsp", "aes/*MMT*.rsp", "ctr/CTR.rsp")


@dataclass(frozen=True)
class Vector:
    type: str
    name: str
    given: bytes
    expected: bytes
    key: bytes = b""
    iv: bytes = b""
    decrypt: bool = False
    must_fail: bool = False
    tag_size: int = 0
    aad_size: int = 0


def pack(vectors, driver, thorough):
    """The guest's input, and its count of requests. Each `thorough`th vector is cut everywhere."""
    parts, requests = [], 0
    for number, v in enumerate(vectors):
        stride = 1 if len(v.given) < MOST_SPLITS else 37
        turns = max(len(v.given) // stride + 1, ALIGNMENTS) if number % thorough == 0 else 1
        how = (v.decrypt, v.must_fail, v.tag_size, v.aad_size, number, turns, stride)
        names = f"{v.type}\0".encode(), f"{v.name}-sigmote-{driver}\0".encode()
        for field in (struct.pack("<7I", *how), *names, v.key, v.iv, v.given, v.expected):
            parts += [struct.pack("<I", len(field)), field]
        requests += turns
    return b"".join(parts), requests


def _cipher(mode, key, iv, plain, sealed):
    forward = Vector("skcipher", f"{mode}(aes)", plain, sealed, key, iv)
    return [forward, replace(forward, given=sealed, expected=plain, decrypt=True)]


def _aead(mode, key, nonce, aad, plain, sealed, tag_size):
    """`plain` is None for a forgery, of which only zeros may be left."""
    iv = nonce if mode == "gcm" else (bytes([14 - len(nonce)]) + nonce).ljust(16, b"\0")
    left = bytes(len(sealed) - tag_size) if plain is None else plain
    back = Vector("aead", f"{mode}(aes)", aad + sealed, aad + left, key, iv, True, plain is None)
    back = replace(back, tag_size=tag_size, aad_size=len(aad))
    forward = replace(back, given=back.expected, expected=back.given, decrypt=False)
    return [back] if plain is None else [back, forward]


def made_by_openssl():
    """Some of every kind, for a checkout without NIST's files."""
    draw = random.Random(1).randbytes
    for name in SHA:
        for size in (0, 150, 9000):
            data, key, known = draw(size), draw(size % 400 + 20), name.replace("-", "_")
            yield Vector("hash", name, data, hashlib.new(known, data).digest())
            yield Vector("hash", f"hmac({name})", data, hmac.digest(key, data, known), key)
    for key_size in (16, 24, 32):
        key, iv, data = draw(key_size), draw(8) + b"\xff" * 8, draw(4160)
        for mode, chain in {"ecb": modes.ECB(), "cbc": modes.CBC(iv), "ctr": modes.CTR(iv)}.items():
            plain = data[:77] if mode == "ctr" else data
            sealed = Cipher(algorithms.AES(key), chain).encryptor().update(plain)
            yield from _cipher(mode, key, iv * (mode != "ecb"), plain, sealed)
        for mode, kind in {"gcm": aead.AESGCM, "ccm": aead.AESCCM}.items():
            sealed = kind(key).encrypt(iv[:12], data[:50], data[:21])
            yield from _aead(mode, key, iv[:12], data[:21], data[:50], sealed, 16)


def nist(shared):
    folder = shared / "vectors"
    for name in (*SHA, "keccak256"):
        upper = name.upper().replace("KECCAK", "Keccak-")
        files = [*folder.glob(f"nist/sha2/{upper}*Msg.rsp"), *folder.glob(f"keccak/*_{upper}.txt")]
        for case in (case for file in sorted(files) for case in records(file)):
            if "MD" in case and int(case["Len"]) % 8 == 0:
                message = unhex(case["Msg"])[: int(case["Len"]) // 8]
                yield Vector("hash", name, message, unhex(case["MD"]))
    for case in records(folder / "nist/hmac/HMAC.rsp"):
        key, message, tag = (unhex(case[field]) for field in ("Key", "Msg", "Mac"))
        yield Vector("hash", f"hmac(sha{int(case['L']) * 8})", message, tag, key)
    yield from _nist_ciphers(folder / "nist")
    yield from _nist_aeads(folder / "nist")


def _cases(folder, pattern):
    return [case for file in sorted(folder.glob(pattern)) for case in records(file)]


def _nist_ciphers(folder):
    for case in (each for pattern in _CIPHER_FILES for each in _cases(folder, pattern)):
        iv = case.get("IV") or case.get("COUNTER") or ""
        mode = "cbc" if "IV" in case else "ctr" if iv else "ecb"
        texts = unhex(case["PLAINTEXT"]), unhex(case["CIPHERTEXT"])
        yield from _cipher(mode, unhex(case["KEY"]), unhex(iv), *texts)
    for case in _cases(folder, "xts/tweak-hex/*.rsp"):
        if int(case["DataUnitLen"]) % 8 == 0:
            yield from _cipher("xts", *(unhex(case[field]) for field in ("Key", "i", "PT", "CT")))


def _nist_aeads(folder):
    for case in _cases(folder, "gcm/*.rsp"):
        if case["IVlen"] == "96":  # The Crypto API's GCM has no other size.
            plain, tag = None if "FAIL" in case else unhex(case["PT"]), unhex(case["Tag"])
            given = (unhex(case[field]) for field in ("Key", "IV", "AAD"))
            yield from _aead("gcm", *given, plain, unhex(case["CT"]) + tag, len(tag))
    for file in sorted(folder.glob("ccm/*.rsp")):
        known = {}
        for line in [*file.read_text().replace(", ", "\n").splitlines(), ""]:
            name, _, value = (part.strip() for part in line.strip("[] ").partition("="))
            if value:
                known[name] = value
            elif not name and "CT" in known:
                failed, sealed = known.pop("Result", "") == "Fail", unhex(known.pop("CT"))
                aad = unhex(known["Adata"])[: int(known["Alen"])]
                plain = None if failed else unhex(known["Payload"])[: int(known["Plen"])]
                key, nonce = unhex(known["Key"]), unhex(known["Nonce"])
                yield from _aead("ccm", key, nonce, aad, plain, sealed, int(known["Tlen"]))
