"""The papers' accelerators, a register at a time."""

import hashlib
import re

import pytest

from sigmote.platform import accelerators, sources
from support.remote import remote, rv32

_DEFINES = r"#define SIGMOTE_BLOCK_(\w+) (\w+)"
_HEADER = (sources() / "include/sigmote_platform.h").read_text()
R = {name: int(value, 0) for name, value in re.findall(_DEFINES, _HEADER)}
START, INIT, IRQ = (R[f"CONTROL_{name}"] for name in ("START", "INIT", "IRQ"))


def test_python_numbers_the_functions_as_the_header_does():
    names = [name.upper().replace("-", "_") for name in accelerators.BLOCK_BYTES]
    assert [R[name] for name in names] == list(range(R["FUNCTION_COUNT"]))


@pytest.mark.system
def test_a_state_can_be_set_and_an_interrupt_comes_after_the_wake_up_time():
    message = bytes(range(100))
    padded = message + b"\x80" + bytes(19) + (800).to_bytes(8)
    unit = {"preset": "kromes-sha256-1", "latency_ns": 1e6}
    with remote(rv32(unit=unit).changed({"cpu.wake_us": 500})) as guest:
        guest.poke(guest.base + R["BUFFER"], padded[:64])
        begun = guest.now_ns()
        guest.write(R["CONTROL"], START | INIT | IRQ)
        assert guest.read(R["STATUS"]) == R["STATUS_BUSY"]
        guest.sleep()
        assert 1_500_000 < guest.now_ns() - begun < 1_505_000
        state = guest.peek(guest.base + R["STATE"], 32)

        guest.write(R["CONTROL"], START | INIT)  # Someone else's message.
        guest.until_set(guest.base + R["STATUS"], R["STATUS_DONE"])
        guest.poke(guest.base + R["STATE"], state)
        guest.poke(guest.base + R["BUFFER"], padded[64:])
        guest.write(R["CONTROL"], START)
        guest.until_set(guest.base + R["STATUS"], R["STATUS_DONE"])
        assert guest.peek(guest.base + R["STATE"], 32) == hashlib.sha256(message).digest()
    assert guest.result.interrupts == 1
    assert guest.result.busy_ns == {"unit": 3_000_000}


@pytest.mark.system
def test_what_it_cannot_do_is_an_error():
    unit = {"preset": "leonardi-aes", "functions": ["aes-ecb", "ecpm"], "buffer_blocks": 3}
    with remote(rv32(unit=unit)) as guest:
        assert guest.read(R["DEPTH"]) == 3
        for function, blocks, key_bytes, failed in (
            (R["AES_ECB"], 3, 24, False),
            (R["AES_ECB"], 4, 16, True),
            (R["AES_ECB"], 0, 16, True),
            (R["AES_ECB"], 1, 17, True),
            (R["SHA256"], 1, 16, True),
            (1 << 31, 1, 16, True),
            (R["ECPM"], 1, 16, True),  # The buffer holds no point of the curve.
        ):
            guest.write(R["FUNCTION"], function)
            guest.write(R["BLOCKS"], blocks)
            guest.write(R["KEY_BYTES"], key_bytes)
            guest.write(R["CONTROL"], START)
            guest.until_set(guest.base + R["STATUS"], R["STATUS_DONE"])
            assert bool(guest.read(R["STATUS"]) & R["STATUS_ERROR"]) == failed
