"""The hash unit's commands, and their answers from hashlib and pycryptodome."""

import hashlib
import hmac

from Crypto.Hash import keccak

# In the order of `alg_e`, each with its block size.
BLOCKS = {
    "sha224": 64,
    "sha256": 64,
    "sha384": 128,
    "sha512": 128,
    "sha3_224": 144,
    "sha3_256": 136,
    "sha3_384": 104,
    "sha3_512": 72,
    "keccak256": 136,
}
HMAC, RESTORE, SAVE = 16, 32, 64
OK, BAD_ALG, BAD_LENGTH = range(3)


def code(name):
    return list(BLOCKS).index(name)


def present(dut):
    """The algorithms that the parameters have left in."""
    wanted = {64: True, 128: dut.Sha512.value}
    return [name for name, block in BLOCKS.items() if wanted.get(block, dut.Sha3.value)]


def expected(name, message, key=None):
    if name != "keccak256":
        return hmac.digest(key, message, name) if key is not None else _digest(name, message)
    if key is None:
        return keccak.new(data=message, digest_bits=256).digest()
    key = (key if len(key) <= BLOCKS[name] else expected(name, key)).ljust(BLOCKS[name], b"\0")
    inner = expected(name, bytes(x ^ 0x36 for x in key) + message)
    return expected(name, bytes(x ^ 0x5C for x in key) + inner)


def _digest(name, message):
    return hashlib.new(name, message).digest()


async def run(unit, name, message, key=None, state=None, save=False):
    flags = HMAC * (key is not None) + RESTORE * (state is not None) + SAVE * save
    return await unit.run(code(name) + flags, [x for x in (key, state, message) if x is not None])


async def check(unit, name, message, key=None):
    outcome = await run(unit, name, message, key)
    case = f"{name} of {len(message)} bytes, key {key and len(key)}"
    assert (outcome.status, outcome.packets) == (OK, [expected(name, message, key)]), case
    return outcome.cycles
