"""The SDK's provider, on the RTL."""

import ctypes as c

import pytest

from sigmote._core import toolchain
from sigmote.hw.ecc import cases
from sigmote.hw.signer.host import STATUS
from support import ecc_jobs

OK, PENDING, ARGUMENT, VERSION, NOT_STARTED = 0, 1, 10, 16, 20
KEY, ENTROPY, PROVIDER, TAG, TIMEOUT = 30, 32, 33, 34, 72
READ = c.CFUNCTYPE(c.c_uint32, c.c_void_p, c.c_uint32)
WRITE = c.CFUNCTYPE(None, c.c_void_p, c.c_uint32, c.c_uint32)
WAIT = c.CFUNCTYPE(c.c_int, c.c_void_p)


class Port(c.Structure):
    _fields_ = (("context", c.c_void_p), ("read", READ), ("write", WRITE), ("wait", WAIT))


@pytest.fixture(scope="module")
def library(root, tmp_path_factory):
    made = tmp_path_factory.mktemp("driver") / "signer.so"
    sdk, driver = root / "sdk", root / "sdk/providers/signer"
    includes = [f"-I{folder}" for folder in (sdk / "include", sdk / "src", driver / "include")]
    sources = [driver / "signer.c", root / "build/python/sdk/libsigmote.a"]
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    toolchain.run(["cc", *flags, "-Wl,-u,sigmote_sign_digest", *includes, *sources, "-o", made])
    return c.CDLL(str(made))


class Firmware:
    def __init__(self, library, host, wait=None):
        def read(_, offset):
            host.wait(100_000 * (offset == STATUS))
            return host.read(offset)

        def write(_, offset, value):
            host.ask("write", offset, value)

        self.c, self.signer = library, c.create_string_buffer(256)
        self.port = Port(None, READ(read), WRITE(write), WAIT(wait) if wait else WAIT())
        assert library.sigmote_signer_init(self.signer, self.port) == OK

    def seal(self, curve, secret):
        sealed = c.create_string_buffer(b"x" * 100, 100)
        status = self.c.sigmote_signer_import(self.signer, sealed, curve, secret.to_bytes(32))
        return status, sealed.raw

    def key(self, sealed):
        key = c.create_string_buffer(512)
        return self.c.sigmote_signer_key_init(key, self.signer, sealed), key

    def poll(self, key, digest):
        out = c.create_string_buffer(65)
        return self.c.sigmote_sign_digest(key, out, digest.to_bytes(32)), out.raw

    def sign(self, key, digest):
        while (answer := self.poll(key, digest))[0] == PENDING:
            pass
        return answer


def is_right(answer, curve, secret, digest):
    status, raw = answer
    r, s = int.from_bytes(raw[:32]), int.from_bytes(raw[32:64])
    verdict = cases.verification(curve, ecc_jobs.public(curve, secret), digest, r, s)
    recovery = cases.signature(curve, secret, digest, r, s).recovery
    return (status, verdict.answer, raw[64]) == (OK, (1,), recovery)


def test_two_keys_take_turns_and_outlive_power_cuts(library, host):
    firmware = Firmware(library, host)
    first, second = (firmware.key(firmware.seal(curve, 4 + curve)[1])[1] for curve in (1, 2))
    assert first.raw[4:69] == b"\4" + b"".join(x.to_bytes(32) for x in ecc_jobs.public(0, 5))
    assert firmware.poll(second, 1) == (PENDING, bytes(65))
    assert is_right(firmware.sign(second, 2), 1, 6, 2)
    assert firmware.poll(second, 3)[0] == PENDING
    assert is_right(firmware.sign(first, 3), 0, 5, 3)
    host.cut_power()
    assert firmware.poll(first, 4)[0] == PENDING
    host.cut_power()
    assert is_right(firmware.sign(first, 4), 0, 5, 4)


def test_failures_are_named_and_leave_the_key_usable(library, host):
    answers = []
    firmware = Firmware(library, host, lambda _: answers.pop() if answers else OK)
    assert firmware.seal(1, 0) == (KEY, bytes(100))
    assert firmware.seal(3, 5) == (ARGUMENT, bytes(100))
    sealed = c.create_string_buffer(100)
    assert library.sigmote_signer_generate(c.create_string_buffer(256), sealed, 1) == NOT_STARTED
    assert library.sigmote_signer_generate(firmware.signer, sealed, 1) == OK
    assert firmware.key(b"\2" + sealed.raw[1:])[0] == VERSION
    assert firmware.key(b"\1\2" + sealed.raw[2:])[0] == TAG
    status, key = firmware.key(firmware.seal(1, 5)[1])
    assert status == OK
    answers.append(TIMEOUT)
    assert firmware.poll(key, 7) == (TIMEOUT, bytes(65))
    host.ask("source", 1)
    assert firmware.poll(key, 7) == (ENTROPY, bytes(65))
    host.ask("source", 0)
    assert is_right(firmware.poll(key, 7), 0, 5, 7)
    firmware.port.read = READ(lambda *_: 0)
    assert library.sigmote_signer_init(firmware.signer, firmware.port) == PROVIDER
