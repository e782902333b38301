"""A modelled entropy source, and what the generator must make of its samples."""

import random
from collections.abc import Iterator

import cocotb
from cocotb.triggers import RisingEdge
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from sigmote.hw.streams import Unit

OK, BAD_LENGTH, UNHEALTHY, STARVED = range(4)
RESEED = 1 << 13
START_UP = 1024


def biased() -> Iterator[int]:
    while True:
        yield random.getrandbits(8) | random.getrandbits(8) & random.getrandbits(8)


class Generator:
    """The unit with a source on its port, and the standards' algorithms beside it."""

    def __init__(self, dut):
        self.dut, self.unit = dut, Unit(dut)
        self.gaps = 0.0
        self.change(biased())
        self.forget()

    def change(self, source):
        self._source, self._sample = source, None

    def forget(self):
        self.taken, self.used = bytearray(), START_UP
        self.key, self.v, self.requests = bytes(32), 0, 0

    async def start(self):
        self.dut.entropy_valid_i.value = 0
        await self.unit.start()
        cocotb.start_soon(self._feed())
        return self

    async def _feed(self):
        dut = self.dut
        while True:
            if self._sample is None and random.random() >= self.gaps:
                self._sample = next(self._source, None)
            sample = self._sample
            dut.entropy_valid_i.value, dut.entropy_i.value = sample is not None, sample or 0
            await RisingEdge(dut.clk_i)
            if sample is not None and dut.entropy_enable_o.value:
                self.taken.append(sample)
                self._sample = None

    def _stream(self, blocks):
        counter = ((self.v + 1) % 2**128).to_bytes(16, "big")
        self.v += blocks
        encryptor = Cipher(algorithms.AES(self.key), modes.CTR(counter)).encryptor()
        return encryptor.update(bytes(16 * blocks))

    def _update(self, seed):
        mixed = bytes(x ^ y for x, y in zip(self._stream(3), seed, strict=True))
        self.key, self.v = mixed[:32], int.from_bytes(mixed[32:], "big")

    def _seed(self, samples):
        size, seed = 16 * int(self.dut.ConditioningBlocks.value), b""
        for _ in range(3):
            raw, samples = samples[: size or 16], samples[size or 16 :]
            encryptor = Cipher(algorithms.AES(bytes(32)), modes.CBC(bytes(16))).encryptor()
            seed += encryptor.update(raw)[-16:] if size else raw
        self._update(seed)
        self.requests = int(self.dut.ReseedInterval.value)
        return samples

    async def check(self, beats, reseed=False):
        outcome = await self.unit.run(beats + RESEED * reseed)
        samples, self.used = bytes(self.taken[self.used :]), len(self.taken)
        for _ in range((self.requests == 0) + reseed):
            samples = self._seed(samples)
        assert not samples, "the unit took samples that it did not use"
        expected = self._stream(beats)
        self._update(bytes(48))
        self.requests -= 1
        assert (outcome.status, outcome.packets) == (OK, [expected])
        return outcome
