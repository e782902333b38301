"""The harness counts what a person would count, and its trace notices a leak."""

import hashlib
import itertools
import subprocess

import pytest

from emulator import CORTEX_M0, CORTEX_M4, RV32, TARGETS, XTENSA, Machine, compile_files, link, sdk

COUNTED = """
    .syntax unified
    .thumb
    .global counted
    .thumb_func
counted:
    push {r4, r5, lr}     @ 4
    movs r1, #3           @ 1
1:  ldr r2, [r0]          @ 2, three times
    ldr r3, [r0, #4]      @ 1
    ldrd r4, r5, [r0]     @ 3
    mla r2, r3, r4, r2    @ 2
    subs r1, #1           @ 1
    bne 1b                @ 1, and 2 more twice
    mov r0, r2            @ 1
    pop {r4, r5, pc}      @ 4 + 2
"""
CONDITIONAL = """
    .syntax unified
    .thumb
    .global conditional
    .thumb_func
conditional:
    cmp r0, r0
    itt eq
    ldreq r0, [r0]
    addeq r0, #1
    cmp r0, #0
    b 1f
1:  adds r0, #1
    bx lr
"""
COUNTED_ON_M0 = """
    .syntax unified
    .thumb
    .global counted
    .thumb_func
counted:
    push {r4, lr}         @ 3
    movs r1, #2           @ 1
1:  ldm r0!, {r2, r3}     @ 3, twice
    ldrh r4, [r0]         @ 2
    muls r2, r3, r2       @ 1
    subs r1, #1           @ 1
    bne 1b                @ 1, and 1 more once
    bl 2f                 @ 3
    pop {r4, pc}          @ 5
2:  movs r0, r2           @ 1
    bx lr                 @ 2
"""
HIGH_PRODUCTS = """
unsigned high(unsigned a, unsigned b) {
    unsigned first, second;
    __asm__("muluh %0, %1, %2" : "=r"(first) : "r"(a), "r"(b));
    __asm__("mulsh %0, %1, %2" : "=r"(second) : "r"(a), "r"(b));
    return first ^ second;
}
"""
LEAKS = """
int indexes(const volatile char *table, int secret) { return table[secret]; }
int branches(const volatile char *table, int secret) {
    while (secret--) __asm__ volatile("nop");
    return table[0];
}
int masks(const volatile char *table, int secret) { return table[0] & secret; }
"""
OTHERS = ("rv32", "cortex-m0", "aarch64", "xtensa", "xtensa-windowed")
EACH = [CORTEX_M4, *(pytest.param(TARGETS[name], marks=pytest.mark.system) for name in OTHERS)]


def machine(target, file, text, entries):
    file.write_text(text)
    return Machine(link(target, entries, compile_files(target.compiler, [file], ["-O2"])), True)


def test_counts(tmp_path):
    counted = machine(CORTEX_M4, tmp_path / "counted.S", COUNTED, ["counted"])
    run = counted.call("counted", bytes([5, 0, 0, 0, 7, 0, 0, 0]))
    assert (run.value, run.instructions, run.cycles, run.stack) == (40, 22, 46, 12)
    assert run.by_function() == {"counted": 46}


def test_counts_on_a_cortex_m0_plus(tmp_path):
    counted = machine(CORTEX_M0, tmp_path / "counted.S", COUNTED_ON_M0, ["counted"])
    run = counted.call("counted", b"".join(word.to_bytes(4, "little") for word in (1, 2, 5, 7, 0)))
    assert (run.value, run.instructions, run.cycles, run.stack) == (35, 16, 32, 8)


@pytest.mark.system
def test_a_trapped_product_is_right_and_counts_once(tmp_path):
    high = machine(XTENSA, tmp_path / "high.c", HIGH_PRODUCTS, ["high"])
    for a, b in itertools.product((0, 1, -1, -(2**31), 2**31 - 1, 0x1234ABCD, -0x10001), repeat=2):
        run = high.call("high", a % 2**32, b % 2**32)
        expected = ((a % 2**32) * (b % 2**32) ^ a * b) >> 32 & 0xFFFFFFFF
        assert (run.value, run.instructions, run.stack) == (expected, 4, 0)


def test_tracing_does_not_disturb_an_it_block(tmp_path):
    traced = machine(CORTEX_M4, tmp_path / "conditional.S", CONDITIONAL, ["conditional"])
    assert traced.call("conditional", bytes([5, 0, 0, 0])).value == 7


@pytest.mark.parametrize("target", EACH, ids=lambda target: target.name)
def test_a_trace_shows_a_branch_or_an_index(target, tmp_path):
    traces = {"indexes": 2, "branches": 2, "masks": 1}
    leaks = machine(target, tmp_path / "leaks.c", LEAKS, list(traces))
    for name, count in traces.items():
        assert len({leaks.call(name, bytes(8), secret).trace for secret in (2, 3)}) == count


@pytest.mark.system
@pytest.mark.parametrize("target", [CORTEX_M4, RV32], ids=lambda target: target.name)
def test_calls_the_sdk(target):
    image, digest = link(target, ["sigmote_sha256"], sdk(target, "tiny")), bytearray(32)
    Machine(image).call("sigmote_sha256", digest, b"abc", 3)
    assert digest == hashlib.sha256(b"abc").digest()
    sizes = subprocess.check_output(["arm-none-eabi-size", image.path], text=True).splitlines()[1]
    text, data, zeroed = map(int, sizes.split()[:3])
    assert (image.flash, image.static_ram) == (text + data, data + zeroed)
