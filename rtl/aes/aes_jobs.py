"""The AES unit's commands, and their answers from OpenSSL and pycryptodome."""

from dataclasses import dataclass
from random import randbytes

from Crypto.Cipher import AES
from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

MODES = ("ecb", "cbc", "ctr", "cmac", "ccm", "gcm", "xts")  # in the order of `mode_e`
TAGGED = ("cmac", "ccm", "gcm")
OK, BAD_MODE, BAD_LENGTH, BAD_TAG = range(4)


@dataclass
class Job:
    mode: str
    key: bytes
    plain: bytes
    iv: bytes = b""
    aad: bytes = b""
    tag_bytes: int = 16

    def command(self, decrypt=False):
        wide = len(self.key) == (64 if self.mode == "xts" else 32)
        small = MODES.index(self.mode) | decrypt << 3 | wide << 4 | self.tag_bytes << 5
        return small | len(self.aad) << 10 | len(self.plain) << 42

    def packets(self, *texts):
        iv = [] if self.mode in ("ecb", "cmac") else [self.iv]
        return [self.key, *iv, *([self.aad] if self.mode in ("ccm", "gcm") else []), *texts]

    def sealed(self):
        """The packets that encryption must give."""
        if self.mode == "cmac":
            mac = cmac.CMAC(algorithms.AES(self.key))
            mac.update(self.plain)
            return [mac.finalize()[: self.tag_bytes]]
        if self.mode == "ccm":
            both = aead.AESCCM(self.key, self.tag_bytes).encrypt(self.iv, self.plain, self.aad)
            return [both[: len(self.plain)], both[len(self.plain) :]]
        if self.mode == "gcm":  # OpenSSL's binding refuses a short IV.
            cipher = AES.new(self.key, AES.MODE_GCM, nonce=self.iv, mac_len=self.tag_bytes)
            return list(cipher.update(self.aad).encrypt_and_digest(self.plain))
        mode = getattr(modes, self.mode.upper())(*([self.iv] if self.iv else []))
        encryptor = Cipher(algorithms.AES(self.key), mode).encryptor()
        return [encryptor.update(self.plain) + encryptor.finalize()]

    async def encrypt(self, unit):
        return await unit.run(self.command(), self.packets(self.plain))

    async def decrypt(self, unit, sealed):
        message = [self.plain] if self.mode == "cmac" else []
        return await unit.run(self.command(decrypt=True), self.packets(*message, *sealed))

    async def check(self, unit, sealed=None):
        """Run both directions, and return the cycles of each."""
        sealed = sealed or self.sealed()
        there = await self.encrypt(unit)
        assert (there.status, there.packets) == (OK, sealed), self
        back = await self.decrypt(unit, sealed)
        assert (back.status, back.packets) == (OK, [self.plain][: self.mode != "cmac"]), self
        return there.cycles, back.cycles


def fresh(mode, bits, size, **more):
    key = randbytes(bits // (4 if mode == "xts" else 8))
    iv = randbytes({"ecb": 0, "cmac": 0, "ccm": 12, "gcm": 12}.get(mode, 16))
    return Job(**{"mode": mode, "key": key, "plain": randbytes(size), "iv": iv, **more})
